"""Replacing the members that hold rows of the table by students that hold none (distillation).

The two kernels keep the labelled rows, and label propagation keeps its nodes. A student is a kernel
model on made-up points, which is fitted to its teachers' probabilities for the table's rows.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import numpy as np

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.committee.committee import Committee
from sugar_cli.methods.committee.groups import LEAST_ROWS, close_groups, group_means
from sugar_cli.methods.committee.kernel import KernelRidge, matern
from sugar_cli.methods.committee.members import Members

MOST_POINTS = 512
MOST_ROWS = 3000
# Each student's teachers. It has the view of the first.
TEACHERS = {"whitened": ("kernel", "graph"), "focused": ("focused",)}
_POINTS_A_GROUP = 5
_TYPICAL_DISTANCE = 2.0  # between two rows; a student needs a narrower kernel than its teacher
_RIDGE = 0.01


def without_rows(
    committee: Committee, shares: Mapping[str, float], x: Floats, random: np.random.Generator
) -> tuple[Members, dict[str, float]]:
    """The members to store, and their shares. A student gets the shares of its teachers.

    A table of fewer than ten rows has no students, and the shares then sum to less.
    """
    members, labelled = committee.members, committee.labels.rows
    taught = {name for names in TEACHERS.values() for name in names}
    kept = {name: member for name, member in members.by_name.items() if name not in taught}
    new_shares = {name: shares[name] for name in kept}
    others = np.delete(np.arange(len(x)), labelled)
    drawn = random.permutation(len(others))[: max(MOST_ROWS // 3, MOST_ROWS - len(labelled))]
    labelled = random.permutation(labelled)[: MOST_ROWS - len(drawn)]
    rows = x[np.concatenate((labelled, others[drawn]))] - members.centre

    def opinion(name: str) -> Floats:
        of_labelled = members.probabilities(name, x[labelled])
        return np.concatenate((of_labelled, committee.opinions[name].unlabelled[drawn]))

    for student, names in TEACHERS.items():
        teachers = {name: shares[name] for name in names if shares.get(name)}
        if teachers and len(rows) >= LEAST_ROWS:
            new_shares[student] = total = sum(teachers.values())
            targets = np.sum([share / total * opinion(n) for n, share in teachers.items()], axis=0)
            view = cast(KernelRidge, members.by_name[names[0]]).view
            kept[student] = fit_student(rows, targets, view, random)
    return replace(members, by_name=kept), new_shares


def fit_student(
    rows: Floats, targets: Floats, view: Floats, random: np.random.Generator
) -> KernelRidge:
    """Kernel ridge regression whose coefficients sit on made-up points (Nyström's method).

    With K the kernel between rows and points, and G that between points, they are the C that
    minimises ‖KC − targets‖² + 0.01·tr(CᵀGC), once the targets are centred.
    """
    from scipy.linalg import cho_factor, cho_solve

    spread = np.sqrt(2 * (rows @ view).var(axis=0).sum())
    view = view * (_TYPICAL_DISTANCE / spread if spread > 1e-9 else 0)
    seen, intercept = rows @ view, targets.mean(axis=0)
    points = made_up_points(seen, random)
    values = matern(seen, points)
    gram = values.T @ values + _RIDGE * matern(points, points)
    gram[np.diag_indices_from(gram)] += 1e-6  # two points may coincide
    factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
    return KernelRidge(view, points, cho_solve(factor, values.T @ (targets - intercept)), intercept)


def made_up_points(rows: Floats, random: np.random.Generator) -> Floats:
    """The means of groups of ten rows or more, plus normal noise.

    The noise has the covariance of all rows around their groups' means.
    """
    groups = close_groups(rows)
    means = group_means(groups, rows)
    residuals = rows - means[groups]
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(rows))
    root = (axes * np.sqrt(variances.clip(min=0))) @ axes.T
    count = min(MOST_POINTS, _POINTS_A_GROUP * len(means))
    chosen = np.resize(random.permutation(len(means)), count)
    return means[chosen] + random.standard_normal((count, len(root))) @ root
