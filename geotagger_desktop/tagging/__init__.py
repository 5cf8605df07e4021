"""Tag suggestion from a photo's position and image features. Callers supply the packs, the photos and the settings.

Four sources turn a batch of `TaggingInput`s into `TagCandidate`s: `content_classifier` (vocabulary labels),
`place_tagger` (the address, `nearby_places` and `landmark_recognizer`), `geo_prior` (tags that are common at the
position, by `tag_propagation`) and `knn_classifier` (the user's keywords, from `training_examples`). `bursts` first
pools the embeddings of burst frames. `trip_frequency` lowers the rank of labels that are on much of a trip.
`scorer` fuses the candidates, names them through `taxonomy`, discounts them by `feedback` and selects the probable
ones. `keyword_list` parses and formats Lightroom's keyword lists.
"""
