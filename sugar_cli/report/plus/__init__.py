"""Private. The figures and tables of sugar-plus.

It may import the shared modules of `report`, and the other two parts to compare with them.
"""
