"""Where a run gets its data sets, each with its protocol."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.lab.data.cache import load_dataset, verify_dataset
from sugar_cli.lab.data.catalogue import CATALOGUE
from sugar_cli.lab.data.texts import TEXTS
from sugar_cli.lab.data.uci_files import BENCHMARK_SETS, load_table, table_path
from sugar_cli.lab.data.user_tables import DataEntry, load_user_dataset
from sugar_cli.lab.protocol.base import Protocol
from sugar_cli.lab.protocol.fixed_split import FixedSplit
from sugar_cli.lab.protocol.table_benchmark import TableBenchmark
from sugar_cli.lab.protocol.text_benchmark import TextBenchmark
from sugar_cli.lab.protocol.transductive import Transductive
from sugar_cli.lab.protocol.user_table import UserTable


@dataclass(frozen=True)
class DataSource:
    """Loads a data set by the name that a spec gives it. Each worker gets a copy.

    One of a spec's `own` tables hides a table of the benchmark that has the same name.
    """

    data_dir: Path
    own: Mapping[str, DataEntry] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.own or name in CATALOGUE or name in BENCHMARK_SETS

    @staticmethod
    def check_name(name: str, own: Collection[str]) -> None:
        if name not in own and name not in CATALOGUE and name not in BENCHMARK_SETS:
            hint = suggestion(name, [*CATALOGUE, *BENCHMARK_SETS])
            advice = (
                f"Under `data`: {', '.join(own)}." if own else "Your own files go under `data`."
            )
            raise SugarError(f"No data set is called {name!r}. {hint} {advice}")

    def load(self, name: str) -> Protocol:
        """Map a cached set into memory, or read a table's files. Raises `DataMissingError`."""
        if name in self.own:
            entry = self.own[name]
            return _read_once(name, entry, _states(entry.files.values()))
        if name in BENCHMARK_SETS:
            return _read_table_once(name, self.data_dir, _states([table_path(name, self.data_dir)]))
        dataset = load_dataset(name, self.data_dir)
        return FixedSplit(dataset) if dataset.labelled is None else Transductive(dataset)

    def verify(self, name: str) -> None:
        """Check every byte of a cached set. Raises `DataMissingError`."""
        if name not in self.own and name not in BENCHMARK_SETS:
            verify_dataset(name, self.data_dir)


@lru_cache(maxsize=1)  # trials come data set by data set
def _read_once(name: str, entry: DataEntry, file_states: object) -> UserTable:
    return UserTable(load_user_dataset(name, entry))


@lru_cache(maxsize=1)
def _read_table_once(name: str, data_dir: Path, file_states: object) -> TableBenchmark:
    table = load_table(name, data_dir)
    return TextBenchmark.of(table) if name in TEXTS else TableBenchmark(table)


def _states(paths: Iterable[Path]) -> tuple[tuple[int, int], ...]:
    states = (path.stat() for path in paths if path.exists())
    return tuple((state.st_mtime_ns, state.st_size) for state in states)
