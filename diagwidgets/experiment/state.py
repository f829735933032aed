"""The half of an Experiment that reads and changes its settings."""

from dataclasses import replace
from typing import Any

from diagwidgets.data.splitting.split import Split
from diagwidgets.diagnostics.final_score import Evaluation
from diagwidgets.evaluation.setup import Setup
from diagwidgets.experiment.history import Step
from diagwidgets.experiment.snapshot import ExperimentSnapshot
from diagwidgets.experiment.store import Store
from diagwidgets.models.model import Model


class ExperimentState(Store[ExperimentSnapshot]):
    """Each property reads the current snapshot, and each method swaps in a new one."""

    @property
    def setup(self) -> Setup:
        """Everything that decides an answer, as one immutable value."""
        return self.snapshot.setup

    @property
    def name(self) -> str:
        """What the data is called: a file's name, or a Dataset's."""
        return self.snapshot.name

    @property
    def task(self) -> str:
        """One of "regression", "binary" and "multiclass"."""
        return self.snapshot.task

    @property
    def classes(self) -> tuple[Any, ...]:
        """The labels of the classes; empty for regression."""
        return self.snapshot.classes

    @property
    def positive(self) -> Any:
        """The positive class; for multiclass, the one that the dial takes against the rest."""
        return self.snapshot.positive

    @property
    def model(self) -> Model:
        """The current model."""
        return self.setup.model

    @property
    def metric(self) -> str:
        """The current metric's name."""
        return self.setup.metric.name

    @property
    def columns(self) -> tuple[Any, ...]:
        """The columns in use as features."""
        return self.setup.columns

    @property
    def kinds(self) -> dict[Any, str]:
        """How each column was read."""
        return {name: column.kind for name, column in self.setup.data.columns.items()}

    @property
    def split(self) -> Split:
        """``.train``, ``.validation`` and ``.test``: row positions in the data as given."""
        return self.setup.split

    @property
    def title(self) -> str:
        """One line on the data, the task and the split."""
        return self.snapshot.title

    @property
    def notes(self) -> list[str]:
        """What was inferred, dropped or looks wrong, naming the column."""
        return self.snapshot.notes

    @property
    def history(self) -> tuple[Step, ...]:
        """The settings tried, in order. Each has ``change``, ``threshold`` and ``reason``."""
        return self.snapshot.history.steps

    @property
    def evaluation(self) -> Evaluation | None:
        """The latest look at the test rows; None while they are sealed."""
        return self.snapshot.looks.latest

    @property
    def changed_since_look(self) -> bool:
        """Whether ``evaluation`` describes an earlier model or threshold."""
        return self.snapshot.changed_since_look

    @property
    def threshold(self) -> float:
        """A row is predicted positive when its score is at least this. It causes no refit."""
        return self.snapshot.threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        self.update(threshold=value)

    def update(self, **settings: Any) -> None:
        """Change settings, as one step. Widgets follow. A refused update changes nothing.

        Parameters
        ----------
        model : model or scikit-learn-style estimator
            Any parameters that are passed with it apply to this new model.
        lam : float
            The penalty λ. For your own estimator, its ``param``.
        degree : int
            The highest power of the numeric columns, for linear and logistic regression.
        knots : int
            How many places each number may bend at, for the same models.
        rounds, leaves, learning_rate
            For boosted trees: how many trees, how large, and what share of each is added.
        log_target : bool
            For regression, fit the logarithm of the target. Errors stay in the target's units.
        hidden : tuple of int
            A network's layer sizes; or set ``width`` and ``layers``, each an int.
        metric : str or callable
            A new metric clears ``target_error``, which was in the old one's units.
        target_error : float or None
            The error that would satisfy you.
        threshold : float
            The score from which a row is predicted positive. It causes no refit.
        positive : label
            For multiclass, the class that the dial takes against the rest.
        columns : list of column names or None
            The features. None means every usable column.
        ignore : list of column names
            Drop these features, and never advise them again. ``columns`` can bring them back.
        confirm : list of column names
            All the columns that you know to be there when you predict, so no finding doubts them.
        vocabulary : int
            How many words of a text column become features.
        lowercase, stop_words, stem, unmask : bool
            Fold case, drop stop words, cut words to their stems, and undo disguised spellings.
        word_pairs, characters, tfidf : bool
            Also count pairs of words, and pieces of words; weigh words by their rarity.
        **settings
            Any other parameter of the model, by its own name.

        Raises
        ------
        TypeError
            If there is no such setting.
        ValueError
            If a value does not suit its setting, or the data.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.update(degree=4, lam=0.1)
        >>> exp.model.degree, exp.model.lam
        (4, 0.1)
        """
        self.change(settings)

    def go_back(self, step: int) -> None:
        """Return to an earlier step's settings and threshold. This adds no step.

        Parameters
        ----------
        step : int
            A position in ``history``. The target error stays, unless that step has another metric.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.update(degree=4)
        >>> exp.go_back(0)
        >>> exp.model.degree, len(exp.history)
        (1, 2)
        """
        self._commit(lambda old: replace(old, history=old.history.back_at(step)))

    def _inherit_looks(self, earlier: "ExperimentState") -> None:
        """Count the looks at the same file's test rows, which a new start does not unsee."""
        self._commit(lambda old: replace(old, looks=earlier.snapshot.looks))

    def _name_after(self, file: str) -> None:
        """Say, in the title and in copied code, that the rows came from this file."""
        self._commit(
            lambda old: replace(old, name=file, arguments=(repr(file), *old.arguments[1:]))
        )
