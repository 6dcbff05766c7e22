"""The data sets of experiments: what there is, fetching it, and reading it.

`catalogue` lists the papers' sets. `fetch` downloads or rebuilds them, and `cache` stores their
arrays. `uci` lists the benchmark's tables, and `user_tables` reads those that a spec names.
"""
