"""Private. The methods that the two papers compare with.

It may import `nn`, `graph` and `compute`, and no other family of methods.
"""
