"""`make bench`: times sugar against its peers, PyTorch and scikit-learn, and an earlier release.

It may import any part of `sugar_cli`, and nothing in `sugar_cli` imports it.
"""
