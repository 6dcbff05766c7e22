"""Running trials: the scheduler, and the local and Dask workers that train each stage.

Within `lab` it may import `plan` and `protocol`.
"""
