"""Private. Fast matrix products for small batches, compiled with numba.

Other packages call `products` for dense rows and `sparse_kernels` for sparse ones. This package
imports nothing else from `methods`.
"""
