"""Private. sugar-plus, our own method.

It may import `nn`, `graph` and `compute`, and no other family of methods.
"""
