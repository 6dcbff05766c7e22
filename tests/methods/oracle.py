"""The paper's objectives and Algorithm 1, as printed, in float64. Nothing here is shared with
the package."""

import numpy as np

SMOOTHING = 1e-8


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def polar(matrix):
    """Eq. 13, (PPᵀ)^(−½) P, or its mirror image for a tall matrix."""
    if len(matrix) > matrix.shape[1]:
        return polar(matrix.T).T
    values, vectors = np.linalg.eigh(matrix @ matrix.T)
    return (vectors / np.sqrt(values)) @ vectors.T @ matrix


def omega(labels):
    """Eq. 6, for every ordered pair of different rows."""
    m = len(labels)
    pairs = [(i, j) for i in range(m) for j in range(m) if i != j]
    similar = [(i, j) for i, j in pairs if labels[i] == labels[j]]
    dissimilar = [(i, j) for i, j in pairs if labels[i] != labels[j]]
    out = np.zeros((m, m))
    for pair in similar:
        out[pair] = 1 / len(similar)
    for pair in dissimilar:
        out[pair] = -1 / len(dissimilar)
    return out


def hashing_gradient(p, w, x, pair_weights, alpha, epsilon):
    """∂J₁/∂P, with the centred rows as the columns of x. `pair_weights` is Ω, or Ω/m²."""
    return (alpha - 1) * p @ x @ pair_weights @ x.T + epsilon * (p - w)


def main_gradients(w, b, c, p, x, alpha, epsilon, l1):
    """∂J₂/∂(W, b, b′) with the cross-entropy, with the rows as the columns of x."""
    z = sigmoid(w @ x + b[:, None])
    outer = alpha * (sigmoid(w.T @ z + c[:, None]) - x) / x.shape[1]
    inner = (w @ outer) * z * (1 - z)
    penalties = epsilon * (w - p) + l1 * w / np.sqrt(w**2 + SMOOTHING)
    return inner @ x.T + z @ outer.T + penalties, inner.sum(axis=1), outer.sum(axis=1)


def algorithm_1(w, x, labels, batches, *, rate, alpha, epsilon, l1, divide_by_m2=True):
    """W, b and P after one step for each (labelled rows, rows) of `batches`."""
    w, x = np.array(w, np.float64), np.array(x, np.float64)
    p, b, c, mean = polar(w), np.zeros(len(w)), np.zeros(w.shape[1]), x.mean(axis=0)
    for labelled, rows in batches:
        pair_weights = omega(labels[labelled]) / (len(labelled) ** 2 if divide_by_m2 else 1)
        centred = (x[labelled] - mean).T
        p = polar(p - rate * hashing_gradient(p, w, centred, pair_weights, alpha, epsilon))
        gradients = main_gradients(w, b, c, p, x[rows].T, alpha, epsilon, l1)
        w, b, c = (old - rate * slope for old, slope in zip((w, b, c), gradients, strict=True))
    return w, b, p


def finite_differences(objective, array, step=1e-6):
    """The gradient of `objective()` with respect to `array`, a float64 array that it reads."""
    gradient = np.empty(array.shape)
    for index in np.ndindex(array.shape):
        middle = array[index]
        array[index] = middle + step
        above = objective()
        array[index] = middle - step
        gradient[index] = (above - objective()) / (2 * step)
        array[index] = middle
    return gradient
