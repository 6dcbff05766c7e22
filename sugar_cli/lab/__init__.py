"""The papers' job: specs go in, and records and figures come out.

`plan` turns a spec into trials, `protocol` gives each trial its rows, `execute` runs them, and
`store` keeps their results. `data` fetches the data sets, and `report` draws what was stored.
"""
