"""Private. The scikit-learn API, which `sugar_cli` exports, and the model file."""
