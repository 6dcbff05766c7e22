"""Private. From results and published values to tables, figures and verdicts. It never trains.

`results` reads stored trials and computes intervals. `verdicts` has the rules and `claims` lists
the claims. `sugar`, `embednn` and `plus` hold each method's tables and figures, which `outputs`
lists by name. `drawing` and `page` write the files, and `docs` fills this project's own docs.

It may import every package but `cli` and `experiment`.
"""
