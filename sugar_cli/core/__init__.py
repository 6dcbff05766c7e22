"""What every layer shares: data sets, supervision, errors and their wording, and threads.

It imports no other package.
"""
