"""Private. EmbedNN: a classifier that is trained together with a loss on pairs of rows.

It may import the shared parts of `methods`, but no other family of methods.
"""
