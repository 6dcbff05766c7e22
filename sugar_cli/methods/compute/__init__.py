"""Fast matrix products and loops over batches, compiled with numba.

The papers' methods, with their small batches, call `products` for dense rows and `sparse_kernels`
for sparse ones. sugar-plus calls `layers`, `row_kernels`, `norm_kernels` and `step_kernel`. This
package imports nothing else from `methods`.
"""
