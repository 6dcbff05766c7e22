"""Private. The scikit-learn API, which `sugar_cli` exports, the model file and `sugar fit`.

It may import `methods`, `data`, `tables` and `core`.
"""
