"""Reading an experiment's stored results, and the confidence intervals around them.

Of `report`, it may import only `paper`.
"""
