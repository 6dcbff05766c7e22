"""Private. A user's table: reading its file, and its columns, labels and pairs.

It may import `core`.
"""
