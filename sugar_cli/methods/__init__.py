"""Private. The maths: arrays and random generators in, arrays out. No files and no printing.

It may import `core`. The four families (`sugar`, `embednn`, `plus` and `baselines`) do not import
each other, and `registry` gives their methods names.
"""
