"""A committee of quick classifiers, weighted by their predictions of held-out labels.

It guesses the classes of unlabelled rows for sugar-plus, and is most of sugar-blend. Model files
hold the members' fields by name, and must predict as they did. So neither those fields, nor any
formula or constant that a member's or a vote's `__call__` uses, may change.
"""
