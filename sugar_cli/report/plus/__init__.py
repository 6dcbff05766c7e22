"""The figures and tables of the experiment `beyond`: sugar-plus beside the papers' methods.

It may import the shared modules of `report`, and the other two parts to compare with them.
"""
