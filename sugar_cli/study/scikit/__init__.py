"""The scikit-learn estimators, and how they read their arguments."""
