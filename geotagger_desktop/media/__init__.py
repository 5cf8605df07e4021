"""Decodes images, video frames and GPS tracks.

`decoding` returns upright sRGB pixels, using `raw`, `video` and `color`. Call it in a worker process, because a decoder
may crash. `tracks` parses track files.
"""
