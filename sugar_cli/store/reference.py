"""The project's own full-size results, which every installation carries."""

from pathlib import Path

import sugar_cli


def reference_folder() -> Path:
    """A results folder, with one folder for each shipped experiment. It is only ever read.

    Git holds it as results/reference, and a wheel carries it inside the package.
    """
    package = Path(sugar_cli.__file__).parent
    in_wheel = package / "reference"
    return in_wheel if in_wheel.is_dir() else package.parent / "results" / "reference"
