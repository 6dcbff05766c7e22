"""How near the figures of `sugar fit` come to the truth: `python -m benchmarks.figures`."""
