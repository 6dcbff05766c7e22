"""`make bench`: times sugar's training code against PyTorch and scikit-learn, its peers.

It may import any part of `sugar_cli`, and nothing in `sugar_cli` imports it.
"""
