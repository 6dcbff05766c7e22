"""Private. From a spec to its trials: names, searches, stored selections and own methods.

Within `experiment` it may import `protocol`.
"""
