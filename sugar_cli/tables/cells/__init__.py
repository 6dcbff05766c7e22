"""Private. What cells mean: the kind of each column, and how numbers, dates and gaps are spelled.

It may import `core`, `tables.files` and `tables.values`.
"""
