"""A user's table: from a file or a DataFrame to typed columns, and from results back to a file.

`files` yields a table's cells, and `cells` turns those into `Values`, which keep the raw text.
`reader` joins the two steps. Labels and pairs are read here too. It imports only `core`.
"""
