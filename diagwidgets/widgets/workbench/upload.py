"""A file from the upload box, and all that the user has said about how to use it."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from diagwidgets.data.errors import AmbiguousError
from diagwidgets.data.files import read_table
from diagwidgets.experiment.experiment import Experiment

UPLOAD_LIMIT = 200_000_000  # bytes
SHARES = {"0": (0.6, 0.2, 0.2), "1": (0.7, 0.15, 0.15), "2": (0.8, 0.1, 0.1), "3": (0.8, 0.2)}
"""The splits on offer, by their keys in the list."""


@dataclass(frozen=True, eq=False)
class Upload:
    """It has ``columns`` once it can be read. Until then, its last question has no answer."""

    name: str
    content: bytes
    questions: tuple[AmbiguousError, ...] = ()
    answers: Mapping[str, Any] = field(default_factory=dict)  # options of ``read_table``
    columns: tuple[Any, ...] = ()
    rows: int = 0
    notes: tuple[str, ...] = ()
    target: Any = None
    shares: str = "0"
    groups: Any = None
    order_by: Any = None
    kinds: Mapping[Any, str] = field(default_factory=dict)

    def read(self) -> Self:
        """With its columns, or with one more question. Choices that still apply are kept."""
        try:
            with self._saved() as path:
                table = read_table(path, **self.answers)
        except AmbiguousError as error:
            asked = [q for q in self.questions if q.option != error.option]
            answers = {q.option: self.answers[q.option] for q in asked}
            question = AmbiguousError(error.doubt, error.option, error.choices)  # no traceback
            return replace(self, questions=(*asked, question), answers=answers, columns=())
        columns = tuple(table.columns)
        return replace(
            self,
            columns=columns,
            rows=len(table),
            notes=tuple(table.attrs["notes"]),
            target=self.target if self.target in columns else columns[-1],
            groups=self.groups if self.groups in columns else None,
            order_by=self.order_by if self.order_by in columns else None,
            kinds={name: kind for name, kind in self.kinds.items() if name in columns},
        )

    def answered(self, option: str, choice: int) -> Self:
        """Read again with this answer. Later questions may no longer arise, so they are dropped."""
        asked = self.questions[: [q.option for q in self.questions].index(option) + 1]
        answers = {q.option: self.answers[q.option] for q in asked[:-1]}
        answers[option] = list(asked[-1].choices)[choice]
        return replace(self, questions=asked, answers=answers).read()

    def experiment(self) -> Experiment:
        """A new Experiment, whose notes include those from reading the file."""
        kinds = {name: kind for name, kind in self.kinds.items() if name != self.target}
        split = {"split": SHARES[self.shares], "groups": self.groups, "order_by": self.order_by}
        with self._saved() as path:
            exp = Experiment(path, self.target, kinds=kinds or None, **split, **self.answers)
        exp._name_after(self.name)
        return exp

    @contextmanager
    def _saved(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / self.name).write_bytes(self.content)
            yield path
