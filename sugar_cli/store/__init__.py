"""The files of a results folder: trial records, the stage cache, selections and trials.csv.

It may import `methods`, `data`, `tables` and `core`.
"""
