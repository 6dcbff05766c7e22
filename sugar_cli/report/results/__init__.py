"""Private. Reading an experiment's stored results, and the intervals around them.

Of `report`, it may import only `paper`.
"""
