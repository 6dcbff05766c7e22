"""Planning: reads and checks a spec, and expands its sweeps, searches and seeds into trials.

Within `experiment` it may import `protocol`.
"""
