"""Feature vectors of images.

`descriptors` lists the descriptors, `extraction` computes them for files, and `vector_store` stores them. `gist`,
`mpeg7` and `sift` are pure functions of an image. `encoder` computes embeddings: `checkpoint` reads the weights,
`image_model` builds the graph from `layers` or `quantization`, and `compilation` compiles it for this machine.
"""
