"""`make docs`: the tables and verdicts in the README and docs/, made from results/reference."""
