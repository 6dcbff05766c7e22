"""Private. One spec's run: its results folder, its progress and its summary.

It may import every package but `cli` and `report`.
"""
