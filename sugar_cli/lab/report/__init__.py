"""`sugar plot`: tables, figures and verdicts, from stored results and published values.

`results` reads stored trials and computes intervals, and `declared` lays out any experiment's
table. `verdicts` has the rules by which `claims` are judged. The other subpackages hold what is
particular to one paper or benchmark, which `outputs` lists by name. `writer` writes the files.
"""
