"""The auxiliary network: supervised hashing with PPᵀ = I (Section 2.3).

A step of Algorithm 1 is P′ = P + c·AΩX, for m centred rows X and A = PXᵀ, followed by the
projection (P′P′ᵀ)^(−½) P′ of Eq. 13. Taken literally that is a K × K eigenproblem. But

    P′P′ᵀ = I + A M Aᵀ    with M = 2cΩ + c²ΩXXᵀΩ,

whose inverse root is I + A F Aᵀ for an m × m matrix F. So step and projection together are

    P += A [(I + F AᵀA) cΩX + F AᵀP],

three thin products and O(KDm) in all.
"""

import math

import numpy as np
from scipy.linalg import lapack

from sugar_cli.core.arrays import Floats
from sugar_cli.core.errors import DivergedError
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.compute.products import combine, project, update
from sugar_cli.methods.nn.batches import blocks

LONGEST_SERIES_STEP = 0.02


def hashing_step(projection: Floats, x: Floats, weighted_omega: Floats) -> None:
    """One ascent step on ½ tr(P Xᵀ cΩ X Pᵀ), then the projection, both in place.

    `weighted_omega` is cΩ, in float64.
    """
    codes = project(x, projection)  # Aᵀ
    precise_codes = codes.astype(np.float64)
    code_gram = precise_codes @ precise_codes.T
    growth = weighted_omega @ project(x, x) @ weighted_omega + 2 * weighted_omega
    correction = _inverse_root_factor(growth, code_gram)
    on_rows = weighted_omega + correction @ code_gram @ weighted_omega
    factors = np.concatenate((on_rows, correction), axis=1, dtype=np.float32)
    change = combine(factors, np.concatenate((x, combine(codes, projection))))
    update(projection, codes, change)


def _inverse_root_factor(middle: Floats, gram: Floats) -> Floats:
    """F with (I + A M Aᵀ)^(−½) = I + A F Aᵀ, given M and G = AᵀA.

    After a short step, the binomial series F = (−½ + ⅜MG − …) M needs only a few terms.
    """
    step = middle @ gram
    size = math.sqrt(np.vdot(step, step))
    if not size < LONGEST_SERIES_STEP:
        return _factor_from_eigenvalues(middle, gram)
    factor = term = -0.5 * middle
    for power in range(1, series_terms(size)):
        term = step @ term * (-(2 * power + 1) / (2 * power + 2))
        factor = factor + term
    return factor


def series_terms(size: float) -> int:
    """How many leave a relative error below that of float32, when ‖MG‖ is `size`."""
    return math.ceil(math.log(1e-8) / math.log(max(size, 1e-8)))


def _factor_from_eigenvalues(middle: Floats, gram: Floats) -> Floats:
    """The same F after a step of any length.

    With G = LLᵀ, LᵀML = V diag(t) Vᵀ and r = √(1 + t), F = −½M + MLV diag(g) (MLV)ᵀ,
    where g = (r + 2) / (2r(r + 1)²). Nothing is inverted, so repeated rows do no harm.
    """
    # The small ridge lets the Cholesky factorisation succeed when A has dependent columns.
    ridge = 1e-12 * gram.trace() + 1e-30
    root, _ = lapack.dpotrf(gram + ridge * np.identity(len(gram)), lower=True)
    middle_root = middle @ root
    values, vectors, failed = lapack.dsyev(root.T @ middle_root)
    if failed or not values[0] > -1:
        raise DivergedError("The hashing step diverged: try a lower learning rate.")
    r = np.sqrt(1 + values)
    basis = middle_root @ vectors
    return (basis * ((r + 2) / (2 * r * (r + 1) ** 2))) @ basis.T - 0.5 * middle


def hashing_objective(
    projection: Floats, x: Floats, centre: Floats, supervision: Supervision
) -> float:
    """Eq. 8 over all labelled and given pairs: ½(mean similar − mean dissimilar code product).

    The labelled pairs are summed class by class, which avoids a rows × rows matrix.
    """
    class_sums = np.zeros((supervision.class_count, len(projection)))
    own_products = 0.0
    for block in blocks(len(supervision.rows)):
        codes = (x[supervision.rows[block]] - centre) @ projection.T
        np.add.at(class_sums, supervision.labels[block], codes.astype(np.float64))
        own_products += np.square(codes).sum(dtype=np.float64)
    within, overall = np.square(class_sums).sum(), np.square(class_sums.sum(axis=0)).sum()
    similar, dissimilar = within - own_products, overall - within

    for block in blocks(len(supervision.pairs)):
        first, second = ((x[end] - centre) @ projection.T for end in supervision.pairs[block].T)
        products = 2 * np.vecdot(first, second).astype(np.float64)
        similar += products[supervision.similar[block]].sum()
        dissimilar += products[~supervision.similar[block]].sum()

    sizes = np.bincount(supervision.labels)
    similar_count = sizes @ (sizes - 1) + 2 * supervision.similar.sum()
    dissimilar_count = sizes @ (sizes.sum() - sizes) + 2 * (~supervision.similar).sum()
    return float(similar / max(1, similar_count) - dissimilar / max(1, dissimilar_count)) / 2
