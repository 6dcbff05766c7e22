"""Planning: reads and checks a spec, and expands its sweeps, searches and seeds into trials.

`spec` is the grammar, and `planner` turns a spec into cells, one for each reported number.
`cell_run` gives a cell's `trials` in turn. `pipelines` finds the stages of a method, be it built
in or the user's own. Within `lab` it may import `protocol`, `store` and `data`.
"""
