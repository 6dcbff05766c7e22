"""A user's job: one table, its labels, and the model of them."""
