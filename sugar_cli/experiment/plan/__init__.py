"""Private. From a spec to its trials: its grammar, cells, searches and own methods.

Within `experiment` it may import `protocol`.
"""
