"""Private. The few types that every layer shares: data sets, supervision, errors and their wording.

It imports no other package.
"""
