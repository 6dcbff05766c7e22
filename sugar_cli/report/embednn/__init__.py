"""The figures, tables and claims of semi-supervised embedding (EmbedNN).

It may import the shared modules of `report`.
"""
