"""The one mutable object: it holds a snapshot, and every diagnostic is a method of it."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from diagwidgets.diagnostics.advice import Remedies, try_remedies
from diagwidgets.diagnostics.comparison import Comparison, compare
from diagwidgets.diagnostics.curves.decomposition import Decomposition, decompose
from diagwidgets.diagnostics.curves.learning_curve import LearningCurve, learning_curve
from diagwidgets.diagnostics.curves.sweep import Sweep, sweep
from diagwidgets.diagnostics.final_score import Evaluation, evaluate
from diagwidgets.diagnostics.findings.columns import leak
from diagwidgets.diagnostics.findings.drift import Drift, drift
from diagwidgets.diagnostics.findings.importance import Importance, importance
from diagwidgets.diagnostics.findings.labels import SuspectLabels, suspect_labels
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.diagnostics.remedies.improvement import Improvement
from diagwidgets.diagnostics.remedies.measure import measured
from diagwidgets.diagnostics.verdict.diagnosis import Diagnosis, diagnose
from diagwidgets.evaluation.fit import final_fit, validation_error
from diagwidgets.evaluation.setup import Setup
from diagwidgets.experiment.inputs import first_snapshot
from diagwidgets.experiment.state import ExperimentState
from diagwidgets.export.fit import Fit, fit
from diagwidgets.progress import checkpoint, steps


class Experiment(ExperimentState):
    """Data, a split, a model and a metric.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, list of str, path or Dataset
        The rows. A frame may be from pandas or Polars.
    target : column name or array-like
        What to predict. A Dataset knows its own.
    model : model or scikit-learn-style estimator, optional
        Default: linear or logistic regression. One that is fitted is judged as it is if there is
        a ``validation`` table, and is otherwise refitted.
    validation, test : table or (X, y), optional
        Rows of their own, in any form that ``data`` takes. With only ``test``, the validation rows
        come from ``data``. Positions run through ``data``, then these two.
    task : {"regression", "binary", "multiclass"}, optional
        Inferred if not given.
    positive : label, optional
        The positive class. Default: 1 or True where there is one, else the rarer class.
    metric : str, callable or scikit-learn scorer, optional
        Default: "half_mse" or "log_loss".
    split : tuple of float, column name or array-like, default (0.6, 0.2, 0.2)
        Shares of training, validation and test rows; or each row's "train", "validation"
        or "test".
    groups : column name, array-like or False, optional
        Rows of one group stay on one side of every split. Default: a repeated ID, or copies
        of a row. False infers none.
    order_by : column name, array-like or False, optional
        No fit sees a row later than one that scores it. Default: a date along which neighbouring
        rows have like targets. False infers none.
    weights : column name or array-like, optional
        How much each row counts, in every fit, metric, interval and slice. A whole weight gives
        the same values as that many copies of the row.
    folds : int, optional
        Cross-validate over the training and validation rows, instead of one hold-out.
    ignore : list of column names, optional
        Columns that are never features.
    kinds : dict, optional
        Column name to "number", "category", "boolean", "date", "text" or "id".
    target_error : float, optional
        The error that would satisfy you, as the reference for ``diagnose``.
    seed : int, default 0
        Decides every split, subset and starting point.
    n_jobs : int, optional
        Processes for your own estimator's fits, as in joblib.
    sheet, header, decimal, dayfirst, encoding : optional
        How to read ``data``, if it is a path; see ``read_table``.
    **settings
        Anything that ``update`` takes but ``threshold``, such as degree=, lam= or columns=.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> exp = dw.Experiment(dw.datasets.auto_mpg().frame, "mpg", degree=2)
    >>> exp.task, len(exp.split.train)
    ('regression', 235)
    """

    def __init__(
        self,
        data: Any,
        target: Any = None,
        *,
        model: Any = None,
        validation: Any = None,
        test: Any = None,
        task: str | None = None,
        positive: Any = None,
        metric: Any = None,
        split: Any = (0.6, 0.2, 0.2),
        groups: Any = None,
        order_by: Any = None,
        weights: Any = None,
        folds: int | None = None,
        ignore: Any = (),
        kinds: Mapping[Any, str] | None = None,
        target_error: float | None = None,
        seed: int = 0,
        n_jobs: int | None = None,
        sheet: str | int | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dayfirst: bool | None = None,
        encoding: str | None = None,
        **settings: Any,
    ) -> None:
        fixed = {
            "validation": validation, "test": test, "task": task, "positive": positive,
            "weights": weights, "split": split, "groups": groups,
            "order_by": order_by, "folds": folds, "ignore": ignore, "kinds": kinds, "seed": seed,
            "n_jobs": n_jobs, "sheet": sheet, "header": header, "decimal": decimal,
            "dayfirst": dayfirst, "encoding": encoding,
        }  # fmt: skip
        settings |= {"metric": metric, "target_error": target_error}
        defaults = Experiment.__init__.__kwdefaults__ or {}
        super().__init__(first_snapshot(data, target, model, fixed, defaults, settings))

    def fit(self) -> Fit:
        """Fit the model on the training rows.

        Returns
        -------
        Fit
            With ``predict(rows)``, ``classify(rows)`` at the current threshold and, if linear,
            ``coefficients``. A pickle of it holds no row, unless the model itself keeps them.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.auto_mpg())
        >>> len(exp.fit().predict(dw.datasets.auto_mpg().frame.head(3)))
        3
        """
        step = self.snapshot.history.now
        return fit(step.setup, step.threshold)

    def export(self, refit: bool = True) -> Any:
        """Make a scikit-learn estimator that takes raw rows, and uses the current threshold.

        It pickles, clones and cross-validates. It holds no row, unless the model itself keeps
        them. As in scikit-learn, a pickle is for the same versions of the libraries.

        Parameters
        ----------
        refit : bool, default True
            Fit it anew on every row, the test rows too. False gives the fit that was judged.

        Returns
        -------
        estimator
            A fitted regressor or classifier.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> penguins = dw.datasets.penguins().frame
        >>> dw.Experiment(penguins, "species").export().predict(penguins.head(2)).tolist()
        ['Adelie', 'Adelie']
        """
        from diagwidgets.export.estimators import export  # scikit-learn is slow to load

        step = self.snapshot.history.now
        return export(step.setup, step.threshold, refit)

    def compare(self, models: Mapping[str, Any]) -> Comparison:
        """Score other models against the current one, row by row on the validation rows.

        Parameters
        ----------
        models : dict
            A name for each model or estimator. None is adopted.

        Returns
        -------
        Comparison
            For each name, its ``value`` and its ``change`` from the current model's.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve(300))
        >>> exp.compare({"bent": dw.LinearRegression(knots=3)})["bent"].outcome
        'better'
        """
        step = self.snapshot.history.now
        return compare(step.setup, step.threshold, models)

    def learning_curve(
        self,
        sizes: Sequence[int] | None = None,
        repeats: int | None = None,
        validation: str = "all",
        *,
        shuffle: bool = True,
    ) -> LearningCurve:
        """Measure training and validation error against the number of training rows.

        Parameters
        ----------
        sizes : list of int, optional
            Numbers of rows. Default: a log scale up to the whole training split.
        repeats : int, optional
            Random subsets of each size. Default: 50, or fewer for large or slow work.
        validation : {"all", "matched"}, default "all"
            Score every validation row, or only as many as were fitted.
        shuffle : bool, default True
            False takes the first rows as they stand.

        Returns
        -------
        LearningCurve
            Its ``train`` and ``validation`` are sizes × repeats.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.auto_mpg())
        >>> exp.learning_curve([20, 50, 200], repeats=5).validation.shape
        (3, 5)
        """
        return learning_curve(self.setup, sizes, repeats, validation, shuffle)

    def sweep(self, **grid: Any) -> Sweep:
        """Measure both errors for every combination of some settings, and adopt none.

        Parameters
        ----------
        **grid : list
            The values to try for each setting, named as for ``update``.

        Returns
        -------
        Sweep
            Its ``best`` and ``simplest`` are ready for ``update``.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.sweep(degree=[1, 5]).best
        {'degree': 5}
        """
        return sweep(self.setup, grid)

    def diagnose(self) -> Diagnosis:
        """Say whether the model has high bias, high variance, both or a good fit, and why.

        Returns
        -------
        Diagnosis
            Its ``verdict`` is "inconclusive" where the rows are too few to tell. Its ``findings``
            say what is wrong with the data.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.diagnose().verdict
        'high bias'
        """
        return diagnose(self.setup)

    def try_remedies(self) -> Remedies:
        """Run each remedy, and list them by measured effect.

        Returns
        -------
        Remedies
            A sequence, best first. A remedy's ``apply()`` makes its change, as a named step.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.try_remedies()["polynomial terms"].apply()
        >>> exp.history[-1].reason
        'polynomial terms'
        """
        setup = self.setup
        found = try_remedies(setup)
        return found.bound(partial(self._apply_remedy, setup, found))

    def _apply_remedy(self, measured_on: Setup, found: Remedies, /, **settings: Any) -> None:
        remedy = next(remedy for remedy in found if remedy.settings == settings)
        still_true = measured_on.score_key() == self.setup.score_key()
        self.change(settings, reason=remedy.name, gain=remedy.gain if still_true else None)

    def improve(self) -> Improvement:
        """Apply the best remedy, again and again, until none helps. It reads no test row.

        Each remedy becomes a step in ``history``, with its reason and gain, so ``go_back`` undoes
        it. An interrupt keeps the steps that were finished. It stops at a possible leak.

        Returns
        -------
        Improvement
            The remedies that were applied, in order.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> steps = exp.improve()
        >>> len(exp.history) == 1 + len(steps) > 1
        True
        """
        start, applied = self.setup, []
        for _ in steps(itertools.count(), "Improving", 3):  # each gains over 1%, so they run out
            setup = self.setup
            if leak(setup) or not (best := measured(setup)[0]).promising:
                break
            checkpoint()
            if self.setup.score_key() == setup.score_key():  # else a widget has changed it since
                self.change(best.settings, reason=best.name, gain=best.gain)
                applied.append(best)
        return Improvement(start.metric, validation_error(start), tuple(applied), leak(setup))

    def importance(self) -> Importance:
        """Shuffle each column among the validation rows, and measure how much the metric suffers.

        Returns
        -------
        Importance
            Its ``to_frame()`` has a row for each column as you gave it, largest first.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> dw.Experiment(dw.datasets.auto_mpg()).importance().to_frame().columns.tolist()
        ['value', 'low', 'high']
        """
        return importance(self.setup)

    def drift(self) -> Drift:
        """Measure how each column, and the target, differs from training to validation rows.

        Returns
        -------
        Drift
            Its ``moved`` names those that differ beyond chance.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> dw.Experiment(dw.datasets.auto_mpg()).drift().moved
        ()
        """
        return drift(self.setup)

    def suspect_labels(self) -> SuspectLabels:
        """Rank all but the test rows by how wrong their targets look, out of fold.

        Returns
        -------
        SuspectLabels
            Its ``ranking`` holds every position, and ``positions`` those worth a second look.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.penguins())
        >>> len(exp.suspect_labels().ranking) == len(exp.split.train) + len(exp.split.validation)
        True
        """
        return suspect_labels(self.setup)

    def decompose(self, repeats: int | None = None) -> Decomposition:
        """For regression, split the squared error into bias², variance and noise.

        Parameters
        ----------
        repeats : int, optional
            How many fits to make on resampled rows.

        Returns
        -------
        Decomposition
            With ``bias2``, ``variance`` and ``noise``.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> parts = exp.decompose()
        >>> bool(parts.bias2 > parts.variance)
        True
        """
        return decompose(self.setup, repeats)

    def predictions(self) -> Predictions:
        """Predict the validation rows; with folds, each from the fit that left it out.

        Returns
        -------
        Predictions
            At the current threshold. Its ``rows`` are a copy, which you may change.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.shapes())
        >>> len(exp.predictions()) == len(exp.split.validation)
        True
        """
        shared = self.snapshot.predictions()
        assert shared.rows is not None
        return Predictions.of(**vars(shared) | {"rows": shared.rows.copy()})

    def evaluate(self) -> Evaluation:
        """Score the current model and threshold on the test rows. Every look is counted.

        Returns
        -------
        Evaluation
            The score, its 95% interval, and the number of ``looks`` so far.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.shapes())
        >>> exp.evaluate().looks
        1
        """
        step = self.snapshot.history.now
        final_fit(step.setup)
        leak(step.setup)
        checkpoint()  # cancelling the slow part leaves the test rows sealed
        look = step.setup, step.threshold, evaluate(step.setup, step.threshold)
        latest = self._commit(lambda old: replace(old, looks=old.looks.after(*look))).looks.latest
        assert latest is not None
        return latest

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write one self-contained HTML page. It has a test score only if you have evaluated.

        Parameters
        ----------
        path : str or Path
            The file to write, in a folder that exists.

        Returns
        -------
        Path
            The file that was written.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     exp.report(f"{folder}/report.html").name
        'report.html'
        """
        from diagwidgets.report.page import Contents, write_report  # matplotlib is slow to load

        now = self.snapshot
        contents = Contents(
            name=now.name,
            title=now.title,
            notes=now.notes,
            setup=now.setup,
            predictions=now.predictions(),
            tags=now.tags,
            evaluation=now.looks.latest,
            changed_since_look=now.changed_since_look,
        )
        return write_report(contents, path)

    def __repr__(self) -> str:
        return f"{self.title} · {self.model!r}"
