"""Private. The SUGAR paper's models: the main and auxiliary networks, their bridge, and stacks.

It may import `nn`, `graph` and `compute`, and no other family of methods.
"""
