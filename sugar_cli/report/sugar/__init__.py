"""The figures, tables and claims of the SUGAR paper, and our ablations of it.

It may import the shared modules of `report`.
"""
