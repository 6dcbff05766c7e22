"""Private. Nearest neighbours, the affinities between them, and principal components.

It may import `nn` and `compute`, and no family of methods.
"""
