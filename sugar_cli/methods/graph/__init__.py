"""Nearest-neighbour search, graphs and their edge weights, and principal components."""
