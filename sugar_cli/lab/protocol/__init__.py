"""Evaluation protocols: which rows and labels a trial gets, and how its model is scored.

`base` defines a protocol, and there is one for each kind of data: `fixed_split`, `transductive`,
`user_table` and `table_benchmark`. `pair_benchmark` turns any of them into one with pairs in place
of labels. `source` finds the protocol for a data set's name, and `settings` has a spec's options.
"""
