"""The learning curves and tables that compare strategies for choosing the rows to label."""
