"""Private. What a run leaves on disk: trial records, the stage cache and trials.csv.

It may import `methods`, `data`, `tables` and `core`.
"""
