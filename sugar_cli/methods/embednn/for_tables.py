"""EmbedNN as `sugar fit` and the estimators use it."""

from typing import Self

from sugar_cli.methods.base import Abilities, Problem, Stage
from sugar_cli.methods.embednn.method import EmbedNN
from sugar_cli.methods.embednn.rules import suited_settings
from sugar_cli.methods.nn.network_method import NetworkMethod


class TableEmbedNN(EmbedNN, NetworkMethod):
    @property
    def abilities(self) -> Abilities:
        return Abilities(
            codes=True,
            without_labels=self.embed not in ("nowhere", "output"),
            pairs=self.embed != "nowhere",
            sparse_rows=True,
        )

    def suited_to_table(self, problem: Problem) -> Self:
        return type(self)(**suited_settings(problem, {"embed": self.embed} | self.given))

    def stages_without_labels(self, name: str) -> tuple[Stage, ...]:
        self.require_use_without_labels(name)
        return self.stages()

    def pair_warning(self, name: str, problem: Problem) -> str | None:
        if self.embed == "nowhere":
            return "With embed=nowhere, as in nn, the pairs have no effect."
        if self.pair_source != "given" or not self.pair_weight:
            return "The pairs need pair_source=given and a pair_weight above 0."
        return None

    def main_settings(self, labelled: bool) -> tuple[str, ...]:
        if self.embed == "nowhere":
            return "widths", "finetune_epochs"
        return "widths", "pair_source", "pair_loss", "finetune_epochs"
