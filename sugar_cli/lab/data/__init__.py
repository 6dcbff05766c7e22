"""The data sets of experiments: what there is, fetching it, and reading it.

`catalogue` lists the papers' sets. `fetch` downloads or rebuilds them, and `cache` stores their
arrays. `uci` and `texts` list the benchmarks' sets, and `user_tables` reads a spec's own.
"""
