"""Private. What the neural methods share: networks, optimisers, batches and training loops.

It may import `compute` and the definitions of a method (`base`, `table_method`, `cost`), but no
family of methods.
"""
