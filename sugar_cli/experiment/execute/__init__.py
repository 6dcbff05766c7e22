"""Private. Running trials: tasks, the scheduler, local workers and Dask.

Within `experiment` it may import `plan` and `protocol`.
"""
