"""What a trial may see: its rows, labels, folds and pairs.

It imports nothing else of `experiment`.
"""
