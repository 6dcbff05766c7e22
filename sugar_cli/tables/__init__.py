"""A user's table, from its file to the numbers that a method trains on.

A row passes through three steps: `files` yields its cells, `cells` turns those into `Values`, and
an `Encoding`, learned from training rows, turns values into scaled features. `reader` joins the
first two steps. Labels and pairs are read here too.
"""
