"""The learning methods. They take arrays and random generators, and return arrays.

They read no files and print nothing, and may import only `core`. `base` and `table_method` say what
a method is, `registry` gives methods their names, and `default` picks one for a table. The four
families (`sugar`, `embednn`, `plus` and `baselines`) never import each other. What they share is in
`committee`, `nn`, `graph`, `compute`, `pairs`, `traits` and `cost`.
"""
