"""The classic next moves: which the verdict predicts will help, and what each really does."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.data.errors import DataError
from diagwidgets.diagnostics.cache import cached
from diagwidgets.diagnostics.design import check, design, encoder
from diagwidgets.diagnostics.fit import validation_errors
from diagwidgets.diagnostics.learning_curve import learning_curve
from diagwidgets.diagnostics.reference import spare_columns
from diagwidgets.diagnostics.setup import Setup, as_model
from diagwidgets.diagnostics.sweep import complexity
from diagwidgets.diagnostics.uncertainty import Estimate, mean_interval
from diagwidgets.diagnostics.verdict import Diagnosis, diagnose
from diagwidgets.models import FitError, NeuralNetwork
from diagwidgets.models.linear import Polynomial
from diagwidgets.progress import steps

Options = list[dict[str, Any]]
MORE_EXAMPLES = "more examples"


@dataclass(frozen=True, repr=False)
class Remedy:
    """One move, and its effect on the validation metric.

    Attributes
    ----------
    fixes : "high bias" or "high variance".
    predicted : whether the verdict says that it should help.
    change : the new metric minus the old, with a 95% interval (a 90% forecast, for more
        examples); None if the move could not be run.
    settings : what ``apply`` passes to ``update``.
    detail : what was tried, or why nothing could be.
    outcome : "helps", "hurts", "within noise" or "not run".
    """

    name: str
    fixes: str
    predicted: bool
    detail: str
    change: Estimate | None = None
    outcome: str = "not run"
    settings: Mapping[str, Any] = field(default_factory=dict)
    update: Callable[..., object] | None = field(default=None, compare=False)

    def apply(self) -> None:
        """Make this change to the Experiment that it came from."""
        if self.name == MORE_EXAMPLES:
            raise ValueError("Only you can get more examples: make a new Experiment with them.")
        if not self.settings or self.update is None:
            raise ValueError(f"There is nothing to apply for {self.name}: {self.detail}.")
        self.update(**self.settings)

    def __repr__(self) -> str:
        effect = "" if self.change is None else f", change {self.change}"
        return f"{self.name} ({self.detail}): {self.outcome}{effect}"


@dataclass(frozen=True, repr=False)
class Remedies(Sequence[Remedy]):
    """The remedies, best first. Index by position or by name."""

    diagnosis: Diagnosis
    items: tuple[Remedy, ...]

    @overload
    def __getitem__(self, key: int | str) -> Remedy: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Remedy]: ...
    def __getitem__(self, key: int | str | slice) -> Remedy | Sequence[Remedy]:
        if not isinstance(key, str):
            return self.items[key]
        named = {remedy.name: remedy for remedy in self.items}
        if (name := key.replace("lambda", "λ").replace("lam", "λ")) not in named:
            raise KeyError(f"No remedy {key!r}. {wording.choices(key, named)}")
        return named[name]

    def __len__(self) -> int:
        return len(self.items)

    def bound(self, update: Callable[..., object]) -> "Remedies":
        """The same remedies, each able to apply itself through ``update``."""
        return replace(self, items=tuple(replace(remedy, update=update) for remedy in self.items))

    def to_frame(self) -> pd.DataFrame:
        """One row per remedy."""
        names = ["remedy", "fixes", "predicted", "outcome", "change", "low", "high", "detail"]
        rows = [
            (r.name, r.fixes, r.predicted, r.outcome, *(r.change or [np.nan] * 3), r.detail)
            for r in self.items
        ]
        return pd.DataFrame(rows, columns=names)

    def __repr__(self) -> str:
        d = self.diagnosis
        lines = [f"{'*' if remedy.predicted else ' '} {remedy}" for remedy in self.items]
        now = f"{d.metric.label} {wording.number(d.validation)}"
        return "\n".join(
            [f"{d.title}; validation {now}. Best first; * = predicted to help.", *lines]
        )


@cached(lambda setup: (setup.score_key(), setup.target_error))
def try_remedies(setup: Setup) -> Remedies:
    """Run each move at a few strengths, and keep its best."""
    diagnosis, metric = diagnose(setup), setup.metric

    def listed(name: str, fixes: str, detail: str) -> Remedy:
        predicted = diagnosis.verdict in (fixes, "both") and not diagnosis.no_signal
        return Remedy(name, fixes, predicted, detail)

    def measured(remedy: Remedy, worse: Estimate, **more: Any) -> Remedy:
        outcome = "helps" if worse.high < 0 else "hurts" if worse.low > 0 else "within noise"
        turned = Estimate(-worse.value, -worse.high, -worse.low)
        return replace(
            remedy, change=turned if metric.higher_is_better else worse, outcome=outcome, **more
        )

    curve = learning_curve(setup)
    rows = 2 * int(curve.sizes[-1])
    now, twice = curve.forecaster.band(np.array([rows / 2, rows])).T
    more = listed(MORE_EXAMPLES, "high variance", f"forecast for {rows:,} rows")
    found = [measured(more, Estimate(*(twice - now[0]).tolist()))]
    before = validation_errors(setup)
    for name, fixes, options, excuse in steps(list(_moves(setup)), "Trying remedies"):
        tried = []
        for settings in steps(options, "Trying remedies"):
            try:
                check(changed := setup.changed(**settings))
                tried.append((validation_errors(changed) - before, settings))
            except (DataError, FitError) as error:
                excuse = str(error).rstrip(".")
        remedy = listed(name, fixes, excuse)
        if tried:
            worse, settings = min(tried, key=lambda t: np.nan_to_num(t[0].mean(), nan=np.inf))
            # The best of several looks better than it is, so its interval is wider (Bonferroni).
            change = mean_interval(worse, 1 - 0.05 / len(tried))
            remedy = measured(remedy, change, settings=settings, detail=_describe(setup, settings))
        found.append(remedy)
    sign = -1 if metric.higher_is_better else 1
    found.sort(key=lambda r: np.inf if r.change is None else sign * np.nan_to_num(r.change.value))
    return Remedies(diagnosis, tuple(found))


def _moves(setup: Setup) -> Iterator[tuple[str, str, Options, str]]:
    """Each move's name, what it fixes, the settings to try, and what to say if there are none."""
    model, spare = setup.model, spare_columns(setup)
    yield "fewer features", "high variance", _fewer_features(setup), "there is none to drop"
    more: Options = [{"columns": (*setup.columns, *spare)}] if spare else []
    size = setup.text.vocabulary
    if setup.has_text and not setup.raw and isinstance(size, int):
        full = any(len(words) == size for words in encoder(setup, 0).vocabularies.values())
        more += [{"vocabulary": size * 10}] * full
    yield "more features", "high bias", more, "every usable column is in use"
    powers, excuse = [], "this model takes no degree"
    if isinstance(model, Polynomial):
        excuse = "there is no numeric column"
        steps_up = (1, 2, 4) if len(encoder(setup, 0).numbers) <= 3 else (1,)
        powers = [{"degree": model.degree + step} for step in steps_up if model.degree + step <= 30]
        widths = [replace(encoder(setup, 0), degree=option["degree"]).scaled for option in powers]
        rows = len(setup.split.train) * design(setup, 0).problem.outputs
        if widths and widths[0]:
            excuse = f"{widths[0]:,} terms are too many to try here; use update(degree=...)"
        powers = [
            o for o, n in zip(powers, widths, strict=True) if 0 < n <= 2000 and rows * n < 3e7
        ]
    yield "polynomial terms", "high bias", powers, excuse
    for name, fixes, way in (("lower λ", "high bias", 1), ("higher λ", "high variance", -1)):
        yield name, fixes, *_lam_options(setup, way)
    if isinstance(model, NeuralNetwork):
        larger = [{"hidden": tuple(min(4 * units, 10_000) for units in model.hidden)}]
        yield (
            "larger network",
            "high bias",
            [*larger, {"layers": min(len(model.hidden) + 1, 20)}],
            "",
        )
        smaller: Options = [{"width": max(model.hidden[0] // 4, 1)}] * (model.hidden[0] > 1)
        smaller += [{"layers": len(model.hidden) - 1}] * (len(model.hidden) > 1)
        yield "smaller network", "high variance", smaller, "it has one unit"


def _lam_options(setup: Setup, way: int) -> tuple[Options, str]:
    """A near, a middling and a far value of λ, towards a more (1) or less (−1) flexible model."""
    knob = setup.model.knobs.get("lam")
    if knob is None or knob.simpler is None:
        return [], "say which parameter regularises, with dw.Estimator(param=, simpler=)"
    values = tuple(v for v in knob.values if v != 0)
    if setup.model.batched and setup.model.lam > 0:
        values = tuple(float(f"{setup.model.lam * 10 ** (k / 2):.2g}") for k in range(-8, 9) if k)
    ranks = way * complexity(setup, "lam", (*values, setup.model.lam))
    beyond = [values[i] for i in np.argsort(ranks[:-1]) if ranks[i] > ranks[-1]]
    picks = dict.fromkeys(beyond[min(i, len(beyond) - 1)] for i in (1, 3, 7) if beyond)
    return [{"lam": value} for value in picks], f"{wording.parameter(knob.name)} can go no further"


def _fewer_features(setup: Setup) -> Options:
    """Lower degrees, a smaller vocabulary, or the columns most related to the target."""
    degree = setup.model.degree
    options: Options = [{"degree": d} for d in sorted({degree - 1, degree // 2, degree // 4}) if d]
    plain = replace(setup, model=as_model(None, setup.data.target.task))
    found = encoder(plain, 0)
    if not setup.raw and isinstance(setup.text.vocabulary, int):
        words = max(map(len, found.vocabularies.values()), default=0)
        options += [{"vocabulary": words // 4}] * (words >= 40)
    if len(setup.columns) < 2:
        return options
    problem = design(plain, 0).problem
    x, y = problem.x[:20_000], problem.targets(np.arange(len(problem.y))[None, :20_000])[0]
    y = (y - y.mean(axis=1, keepdims=True)) / (y.std(axis=1, keepdims=True) + 1e-300)
    spread = np.sqrt(np.maximum((x * x).mean(axis=0) - x.mean(axis=0) ** 2, 1e-12))
    strength = (
        pd.Series(np.abs(y @ x).max(axis=0) / spread).groupby(found.sources, sort=False).max()
    )
    ranked = list(strength.sort_values(ascending=False, kind="stable").index)
    counts = sorted({max(len(ranked) // part, 1) for part in (2, 4, 10)})
    return options + [{"columns": tuple(ranked[:count])} for count in counts]


def _describe(setup: Setup, settings: Mapping[str, Any]) -> str:
    if "columns" in settings:
        added = [name for name in settings["columns"] if name not in setup.columns]
        return (
            f"add {wording.listing(added, 3)}"
            if added
            else f"keep {wording.listing(settings['columns'], 3)}"
        )
    name = setup.model.knobs["lam"].name if "lam" in settings else ""
    return wording.settings({name: settings["lam"]} if name else settings)
