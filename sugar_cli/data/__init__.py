"""Private. The catalogue of data sets, their download, file formats and rebuilding."""
