"""Pretrained encoders, which turn a text or a picture into a vector: its embedding.

`choosing.with_encoders` names the encoder of each column, and the reader `Embedded` gives the
vectors. They come from `vectors.py`, which runs an encoder only on what `cache.py` lacks.
"""
