"""Private. The figures, tables and claims of the SUGAR paper, and our audit of it.

It may import the shared modules of `report`.
"""
