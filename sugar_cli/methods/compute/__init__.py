"""Private. Matrix products of small batches, compiled with numba.

It imports nothing else of `methods`.
"""
