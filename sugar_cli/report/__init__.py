"""Private. From results and published values to tables, figures and verdicts. It never trains.

It may import every package but `cli` and `experiment`.
"""
