"""One reader for each kind of file, and one for DataFrames. Each is a `Source` of cells."""
