"""What cells mean: the kind of each column, and how numbers, dates and gaps are spelled."""
