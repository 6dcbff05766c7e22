"""Private. What the neural methods share: networks, optimisers, batches and training loops.

It may import `compute`, and no family of methods.
"""
