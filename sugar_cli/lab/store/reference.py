"""The project's own full-size results, which every installation carries."""

from pathlib import Path


def reference_folder() -> Path:
    """A results folder, with one folder for each shipped experiment. It is only ever read.

    Git holds it as results/reference, and a wheel carries it inside the package.
    """
    package = Path(__file__).parents[2]
    in_wheel = package / "reference"
    return in_wheel if in_wheel.is_dir() else package.parent / "results" / "reference"
