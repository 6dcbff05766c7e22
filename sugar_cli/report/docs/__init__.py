"""Private. The result tables and verdicts in this project's own README and docs.

They are generated from results/reference by `make docs`. It may import all of `report`.
"""
