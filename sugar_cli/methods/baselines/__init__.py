"""Private. The methods that the two papers compare with: SVMs, RBMs, graph methods and others.

It may import the shared parts of `methods`, but no other family of methods.
"""
