"""The tables and the figure of the benchmark on thirty real tables.

It may import the shared modules of `report`.
"""
