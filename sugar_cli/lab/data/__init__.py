"""The benchmark data sets: their catalogue, download, file formats and rebuilding."""
