"""Private. One reader for each kind of file, and one for DataFrames. Each is a `Source` of cells.

It may import `core`. What a cell means is decided in `tables.cells`.
"""
