"""CatBoost and RealMLP as own methods, for tables-extra.yaml. Each is imported as it is fitted."""

import numpy as np


class _WithProbabilities:
    """Numbers the labelled classes from 0 for a `model`, since some class may have no label."""

    semi_supervised = False

    def __init__(self, random_state=0):
        self.random_state = random_state

    def fit(self, x, y):
        self.classes_, numbered = np.unique(y, return_inverse=True)
        self.fitted_ = self.model().fit(x, numbered)
        return self

    def predict_proba(self, x):
        return self.fitted_.predict_proba(x)

    def predict(self, x):
        return self.classes_[self.predict_proba(x).argmax(axis=1)]


class CatBoost(_WithProbabilities):
    """With fewer trees and borders than its defaults, which take minutes with many classes."""

    def model(self):
        from catboost import CatBoostClassifier

        return CatBoostClassifier(
            iterations=400,
            border_count=32,
            random_seed=self.random_state,
            thread_count=1,
            verbose=False,
            allow_writing_files=False,
        )


class RealMLP(_WithProbabilities):
    """On its tuned defaults, RealMLP-TD. It keeps a fifth of the labels to choose its epoch."""

    def model(self):
        from pytabkit import RealMLP_TD_Classifier

        return RealMLP_TD_Classifier(random_state=self.random_state, device="cpu", n_threads=1)
