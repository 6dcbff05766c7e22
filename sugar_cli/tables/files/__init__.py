"""File formats: a `Source` of cells for each one and for DataFrames, and the writers of tables."""
