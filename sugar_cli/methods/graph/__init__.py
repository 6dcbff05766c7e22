"""Private. Nearest-neighbour search, graphs and their edge weights, and principal components.

It may import `nn`, `compute` and the definitions of a method, but no family of methods.
"""
