"""Private. EmbedNN: a classifier that is trained together with a loss on pairs of rows.

It may import `nn`, `graph` and `compute`, and no other family of methods.
"""
