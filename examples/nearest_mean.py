import numpy as np


class NearestMean:
    """The nearest class mean, in the leading principal components of all the training rows."""

    def __init__(self, components=20):
        self.components = components

    def fit(self, x, y, x_unlabelled):
        covariance = np.cov(np.vstack([x, x_unlabelled]), rowvar=False)
        self.axes = np.linalg.eigh(covariance).eigenvectors[:, -self.components :]
        self.classes = np.unique(y)
        self.means = np.stack([x[y == c].mean(axis=0) for c in self.classes]) @ self.axes
        return self

    def predict(self, x):
        closeness = x @ self.axes @ self.means.T - 0.5 * (self.means**2).sum(axis=1)
        return self.classes[closeness.argmax(axis=1)]
