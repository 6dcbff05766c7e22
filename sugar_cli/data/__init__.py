"""Private. The benchmark data sets: their catalogue, download, file formats and rebuilding.

It may import `tables` and `core`.
"""
