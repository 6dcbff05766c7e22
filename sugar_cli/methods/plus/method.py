"""sugar-plus: a network trained on noisy rows, with losses on labels and on pairs of codes."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field

from sugar_cli.core.arrays import Arrays
from sugar_cli.methods.base import (
    Abilities,
    Problem,
    Stage,
)
from sugar_cli.methods.graph.neighbours import NoGraph, suited_neighbours
from sugar_cli.methods.graph.principal import GRAPH_ROWS
from sugar_cli.methods.nn.network_method import NetworkMethod, require_layers
from sugar_cli.methods.plus.graph import PrincipalGraph
from sugar_cli.methods.plus.network import EXPONENT, PlusNetwork
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.plus.training import DistilledTraining, PlusTraining
from sugar_cli.methods.table_method import TrainedModel
from sugar_cli.methods.traits import Traits


class SugarPlus(PlusSettings, NetworkMethod):
    max_unlabelled_rows = GRAPH_ROWS

    neighbours: int = Field(10, ge=0, le=200)  # 0 for no graph and no committee

    @property
    def abilities(self) -> Abilities:
        return Abilities(codes=True, without_labels=True, pairs=True, weights=True)

    def stages(self) -> tuple[Stage, ...]:
        if not self.neighbours:
            return NoGraph(), PlusTraining.from_method(self)
        return PrincipalGraph.from_method(self), DistilledTraining.from_method(self)

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Arrays) -> TrainedModel:
        layers = {name: values for name, values in arrays.items() if name != EXPONENT}
        widths = settings["widths"]
        if widths is None:  # they depended on the pilot runs
            widths = [layers[f"layer{depth}_bias"].size for depth in range(1, len(layers) // 2)]
        require_layers(layers, widths)
        return PlusNetwork.restored(arrays)

    def resolve_for_table(self, problem: Problem) -> Self:
        """A table that is fully labelled, or too large, gets no graph."""
        rows, known = len(problem.x), problem.supervision
        neighbours = suited_neighbours(rows, known.class_count)
        if rows in (1, len(known.rows)) or rows > 2 * GRAPH_ROWS:
            neighbours = 0
        resolved = self.resolve_for(problem).model_dump()
        if self.uses_pilot_runs(Traits.of(problem)):  # most settings depend on what they choose
            resolved = {name: resolved[name] for name in resolved.keys() & {*self.given, "warp"}}
        return type(self)(**resolved, neighbours=self.given.get("neighbours", neighbours))

    def pair_warning(self, name: str, problem: Problem) -> str | None:
        return None if self.pair_weight != 0 else "With pair_weight=0, pairs have no effect."

    def main_settings(self, labelled: bool) -> tuple[str, ...]:
        return tuple(name for name in ("widths", "steps") if getattr(self, name))
