"""One vector's softmax at several temperatures, side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from actcli.applying.roundings import strictly_inside
from actcli.models import row_figures
from actcli.models.reports.distributions import RANKED, SHORT, bar_chart, choose_entries, entry_columns
from actcli.models.sampling import Sampler
from actcli.phrases import number
from actcli.report import Chart, Report
from actcli.rows import Array
from actcli.write.notation import in_full


class Sweep(NamedTuple):
    x: Array
    names: Sequence[str] | None
    samplers: Sequence[Sampler]

    @property
    def _ids(self) -> Array:
        return choose_entries(self.x, None, RANKED)[0]

    @property
    def _kept(self) -> dict[str, tuple[Array, float]]:
        """By heading, the logits that pass the filters, and their temperature."""
        return {
            f"T = {in_full(each.temperature)}": (each.filter(self.x[None]), each.temperature)
            for each in self.samplers
        }

    def view(self, results: Array, log: bool) -> Report:
        ids, kept, is_whole = self._ids, self._kept, len(self.x) <= SHORT
        columns = entry_columns(ids, self.names, with_ids=not is_whole) | {"logit": self.x[ids]}
        entropies = ", ".join(number(row_figures.entropy(*each), 4) for each in kept.values())
        extent = "" if is_whole else f" of the {RANKED} likeliest of {len(self.x):,}"
        return Report(
            columns | dict(zip(kept, results[:, ids], strict=True)),
            summary=[
                f"{'Log-probabilities' if log else 'Probabilities'}{extent}. Entropy in nats: {entropies}."
            ],
            in_full=["logit"],
            inexact={} if log else {name: strictly_inside(*each)[0, ids] for name, each in kept.items()},
        )

    def chart(self) -> Chart:
        return bar_chart(self._kept, self._ids, self.names, "softmax at each temperature")
