"""Private. The SUGAR paper's models: the main and auxiliary networks, their bridge, and stacks.

It may import the shared parts of `methods`, but no other family of methods.
"""
