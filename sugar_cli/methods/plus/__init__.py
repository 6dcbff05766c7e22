"""Private. sugar-plus, our own semi-supervised method.

It may import the shared parts of `methods`, but no other family of methods.
"""
