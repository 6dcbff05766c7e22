"""The tables and the figure of the benchmark on thirty real tables."""
