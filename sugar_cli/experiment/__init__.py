"""Running experiments: from a YAML spec to trial records and trials.csv.

`plan` expands a spec into trials, `protocol` gives each trial its data, and `execute` runs them.

It may import every package but `cli` and `report`.
"""
