"""The looks at the test rows, as one immutable value."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from diagwidgets.diagnostics.final_score import Evaluation
from diagwidgets.evaluation.setup import Setup


@dataclass(frozen=True)
class Looks:
    """What was scored at each look, and the latest score."""

    scored: tuple[Hashable, ...] = ()
    latest: Evaluation | None = None

    def __len__(self) -> int:
        return len(self.scored)

    def after(self, setup: Setup, threshold: float, result: Evaluation) -> "Looks":
        """These looks and one more."""
        scored = (*self.scored, (setup.fit_key(), threshold))
        return Looks(scored, replace(result, looks=len(scored), tuned=len(set(scored)) > 1))

    def outdated_by(self, setup: Setup, threshold: float) -> bool:
        """Whether the latest score is for another model or threshold than these."""
        return bool(self.scored) and self.scored[-1] != (setup.fit_key(), threshold)
