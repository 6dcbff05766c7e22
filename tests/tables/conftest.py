import csv
import io

import pytest


@pytest.fixture
def file_of(write):
    """A file with these columns, beside one that is always a feature."""

    def file_of(**columns):
        rows = [(2 * row, *cells) for row, cells in enumerate(zip(*columns.values(), strict=True))]
        csv.writer(text := io.StringIO()).writerows([("other", *columns), *rows])
        return write(text.getvalue())

    return file_of
