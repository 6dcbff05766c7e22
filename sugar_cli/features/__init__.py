"""From a table's columns to the features that a method trains on.

Each kind of column has a `Reader`, and an `Encoding` holds the readers of one table. To add a kind,
write a reader in a file of its own and list it in `registry.py`. It imports `tables` and `core`.
"""
