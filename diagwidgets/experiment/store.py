"""What widgets share: the current snapshot, the commands that replace it, and its observers."""

import copy
import logging
import os
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from diagwidgets.data.tags import Tags
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.evaluation.intervals import Estimate
from diagwidgets.experiment.snapshot import PredictionsSnapshot, Snapshot
from diagwidgets.progress import checkpoint
from diagwidgets.variables import Variable

S = TypeVar("S", bound=Snapshot)


class Store(Generic[S]):
    """Holds one snapshot at a time. Every command goes through ``_commit``."""

    def __init__(self, snapshot: S) -> None:
        self._snapshot = snapshot
        self._lock = threading.Lock()
        self._observers: tuple[Callable[[], None], ...] = ()
        self.tags = TagCommands(self)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_observers": (), "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    @property
    def snapshot(self) -> S:
        """The whole state at this moment, as one value that never changes."""
        return self._snapshot

    def change(
        self,
        settings: Mapping[str, Any],
        *,
        reason: str = "",
        gain: Estimate | None = None,
        drag: Hashable = None,
    ) -> None:
        """Change settings as ``update`` does, and say more about the step for the history.

        Parameters
        ----------
        settings : dict
            What ``update`` takes.
        reason : str, optional
            Why the step is taken.
        gain : Estimate, optional
            The share of the validation error that it was measured to remove.
        drag : hashable, optional
            Changes in a row that have the same ``drag`` make one step.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.change({"degree": 3}, reason="the residuals bend")
        >>> exp.history[-1]
        the residuals bend: degree = 3
        """

        def updated(old: S) -> S:
            new = old.updated(settings, reason=reason, gain=gain, drag=drag)
            checkpoint()  # checking may be slow; if it was cancelled meanwhile, nothing changes
            return new

        self._commit(updated)

    def choose_cell(self, cell: str | None) -> None:
        """Make the linked tables list one cell of the confusion matrix.

        Parameters
        ----------
        cell : {"tp", "fp", "fn", "tn"} or None
            None lists the mistakes again.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> table = dw.ErrorAnalysisTable(dw.datasets.shapes())
        >>> table.experiment.choose_cell("fn")
        >>> table.result["actual"].nunique()
        1
        """
        if cell not in (None, "tp", "fp", "fn", "tn"):
            raise ValueError(f"cell must be 'tp', 'fp', 'fn', 'tn' or None; got {cell!r}.")
        self._commit(lambda old: replace(old, cell=cell))

    def observe(self, callback: Callable[[], None]) -> None:
        """Call a function after each change.

        Parameters
        ----------
        callback : callable
            Takes no arguments. If it raises, the error is logged, and the change stands.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.observe(lambda: print(exp.model.degree))
        >>> exp.update(degree=2)
        2
        """
        with self._lock:
            self._observers += (callback,)

    def unobserve(self, callback: Callable[[], None]) -> None:
        """Stop calling a function after each change.

        Parameters
        ----------
        callback : callable
            What was passed to ``observe``.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.observe(print)
        >>> exp.unobserve(print)
        >>> exp.update(degree=2)
        """
        with self._lock:
            self._observers = tuple(other for other in self._observers if other != callback)

    def _commit(self, command: Callable[[S], S]) -> S:
        """Swap in ``command(snapshot)``, tell the observers, and return the new snapshot.

        The command runs under no lock, so a slow one holds nobody up. If another thread changes
        the snapshot meanwhile, it runs again on the newer one, and neither change is lost.
        """
        while True:
            old = self._snapshot
            new = command(old)
            with self._lock:
                if self._snapshot is old:
                    self._snapshot = new
                    break
        for observer in self._observers if new != old else ():
            try:
                observer()
            except Exception:
                logging.getLogger("diagwidgets").exception("An observer failed after a change.")
        return new


class TagCommands:
    """Each command changes the tags and their file, and then puts them in a new snapshot."""

    def __init__(self, store: Store[Any]) -> None:
        self._store, self._saved = store, Tags(store.snapshot.rows())

    def attach(self, path: str | os.PathLike[str]) -> None:
        """Load this file if it exists, and save to it from now on."""
        self._run(self._saved.attach, path)

    def detach(self) -> None:
        """Stop saving. The tags stay, and so does the file."""
        self._run(self._saved.detach)

    def load(self, path: str | os.PathLike[str]) -> None:
        """Add the tags of a file, and leave that file alone."""
        self._run(self._saved.load, path)

    def refresh(self) -> None:
        """Take in what has happened to the file."""
        self._run(self._saved.refresh)

    def restore(self) -> None:
        """Put back the tags that an edit made elsewhere removed."""
        self._run(self._saved.restore)

    def dismiss(self) -> None:
        """Accept that those tags are gone."""
        self._run(self._saved.dismiss)

    def replace(self, wanted: Mapping[Any, Any]) -> None:
        """Make these the tags."""
        self._run(self._saved.replace, wanted)

    def change(self, rows: Iterable[int], tag: str, present: bool = True) -> None:
        """Add a tag to these rows, or take it off them."""
        self._run(self._saved.change, rows, tag, present)

    def _run(self, command: Callable[..., None], *arguments: Any) -> None:
        command(*arguments)
        now = self._saved
        self._store._commit(
            lambda old: replace(old, tags=now.by_row, tags_file=now.path, tags_status=now.status)
        )


_STORES: WeakKeyDictionary[Predictions, Store[PredictionsSnapshot]] = WeakKeyDictionary()


def store_of(p: Predictions) -> Store[PredictionsSnapshot]:
    """The one store of these predictions, so that widgets made from them are linked."""
    first = PredictionsSnapshot(
        given=copy.copy(p),  # p itself would keep its own entry alive for ever
        variable=Variable(p, "predictions"),
        chosen_threshold=p.threshold,
        task=p.task,
        classes=p.classes,
        positive=p.positive,
    )
    return _STORES.setdefault(p, Store(first))
