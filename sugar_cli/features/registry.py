"""The column readers, by the names under which model files store them."""

from sugar_cli.features.booleans import Booleans
from sugar_cli.features.categories import Categories
from sugar_cli.features.dates import Dates
from sugar_cli.features.numbers import Numbers
from sugar_cli.features.pretrained.embedded import Embedded, Pictures
from sugar_cli.features.reader import Reader
from sugar_cli.features.terms import Terms
from sugar_cli.features.words import Words
from sugar_cli.tables.values import Values

# A column goes to the first reader that takes it, so a more particular reader stands earlier.
READERS: dict[str, type[Reader]] = {
    "numbers": Numbers,
    "booleans": Booleans,
    "dates": Dates,
    "words": Words,
    "categories": Categories,
    "terms": Terms,
    "embedded": Embedded,
    "pictures": Pictures,
}


def has_own_reader(column: Values) -> bool:
    """Whether a reader can make more of a column than categories, which would be no use for ids."""
    return any(kind is not Categories and kind.takes(column) for kind in READERS.values())
