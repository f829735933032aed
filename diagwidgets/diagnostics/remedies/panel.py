"""The panel: the models that a practitioner would try, each tuned on the validation rows.

Its best member is the verdict's reference, and its members are the remedies that change the model.
To add a model, add it to ``_members``.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from diagwidgets.data.encoding.polynomial import count_terms
from diagwidgets.data.splitting.leaks import Suspect, suspects
from diagwidgets.data.splitting.split import Fold, Split
from diagwidgets.diagnostics.curves.sweep import sweep
from diagwidgets.diagnostics.remedies.doubts import borne_out, risk
from diagwidgets.evaluation.fit import scored, stopped_early, validation_error, validation_errors
from diagwidgets.evaluation.intervals import gain_interval
from diagwidgets.evaluation.matrices import encoder, size_of, subset_orders
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.models import BoostedTrees, ChosenTerms, NeuralNetwork, as_model
from diagwidgets.models.model import Model
from diagwidgets.progress import steps

BENDS, TREES, ON_TOP, OTHER = "bends", "boosted trees", "trees on top", "another model"
_LAMS = (0.01, 0.3, 3.0, 10.0, 30.0, 300.0, 3000.0)
_KNOTS = 3
_HEAD_START = 0.02  # of its error: the plain linear model wins a near tie
_SKEWED = 0.5  # from this skewness on, the logarithm of the target is tried too
_LINEAR_CELLS = 20_000_000  # rows × columns × outputs; past this, a line gets a sample of the rows
_TREE_CELLS = 1_500_000  # rows × columns × outputs; past this, trees get a sample of the rows
_MOST_ROUNDS = 300
_MOST_SPLITS = 48_000  # rounds × outputs × (columns + 60), which is about what trees cost
_MOST_CLASSES = 30  # for trees, which grow one for each class in every round


@dataclass(frozen=True, eq=False)
class Member:
    """A tuned model. On a large table its ``setup`` holds only a sample of the training rows."""

    family: str  # the remedy that offers it
    setup: Setup
    doubtful: bool = False  # its kind wins by luck so often that it must win clearly

    @property
    def settings(self) -> dict[str, Any]:
        """What ``update`` needs to adopt it."""
        log = {} if self.setup.data.target.classes else {"log_target": self.setup.log_target}
        return {"model": self.setup.model} | log

    @property
    def error(self) -> float:
        """Its validation shortfall, with an allowance for rows beyond the training range."""
        shortfall = self.setup.metric.shortfall(validation_error(self.setup))
        return float(np.nan_to_num(shortfall * (1 + risk(self.setup)), nan=np.inf))


def suspected(setup: Setup) -> list[Suspect]:
    """The sets of columns that give the target away, but for those that the user has settled."""
    found = _suspects(setup, tuple(n for n in setup.data.usable if n not in setup.ignored))
    return [suspect for suspect in found if not {*suspect.columns} <= {*setup.confirmed}]


@cached(lambda setup: setup.split)
def _suspects(setup: Setup, names: tuple[Any, ...]) -> list[Suspect]:
    return suspects(setup.data, setup.split.train, names)


def spare_columns(setup: Setup) -> list[Any]:
    """The usable columns that are not in use, less any that are ignored or may be a leak."""
    spare = [name for name in setup.data.usable if name not in (*setup.columns, *setup.ignored)]
    leaks = {name for suspect in suspected(setup) for name in suspect.columns} if spare else ()
    return [name for name in spare if name not in leaks]


def with_all_columns(setup: Setup) -> Setup:
    """The Setup with its spare columns in use."""
    used = {*setup.columns, *spare_columns(setup)}
    return replace(setup, columns=tuple(name for name in setup.data.usable if name in used))


@cached(lambda setup: (setup.features_key(), setup.metric))
def panel(setup: Setup) -> tuple[Member, ...]:
    """The members on the columns in use, best first."""
    plain = setup.with_model(as_model(None, setup.data.target.task))
    plain = replace(plain, chosen_metric=setup.chosen_metric or setup.metric.name)
    found = []
    for member in steps(_members(plain), "Trying other models", 10):
        scored(member.setup)
        found.append(member)
    best = min((m for m in found if not m.doubtful), key=lambda m: m.error, default=None)
    kept = [m for m in found if not m.doubtful or (best and _clearly_beats(m, best))]
    ranked = sorted(kept, key=lambda m: m.error * (1 - _HEAD_START * (m is found[0])))
    # The first place goes to the best that holds its lead over the plain linear model, found[0].
    first = next((m for m in ranked if m is found[0] or borne_out(m.setup, found[0].setup)), None)
    return tuple(sorted(ranked, key=lambda member: member is not first))


def _members(plain: Setup) -> Iterator[Member]:
    """``plain`` has the default linear model."""
    found, (rows, numbers, outputs, _) = encoder(plain, 0), size_of(plain)
    if found.width == 0:
        return
    tabular = bool(found.numbers or found.indicators)  # and not only words, or a sparse matrix
    lines = []
    for base in (plain, *[replace(plain, log_target=True)] * _is_skewed(plain)):
        lines.append(Member(OTHER, _best_lam(base)))
        if 0 < (bumps := numbers * (_KNOTS + 3)) * outputs <= 1500:
            width = (found.width * found.dense + bumps) * outputs
            bent = _sampled(base.changed(knots=_KNOTS), max(int(2e9 / width**2), 3000))
            lines.append(Member(BENDS, _best_lam(bent)))
    yield from lines
    if tabular and outputs <= _MOST_CLASSES:
        yield Member(TREES, _boosted(plain, leaves=4))
    if tabular and outputs <= 4:  # trees are slow, so they get only the target that suits a line
        base = replace(plain, log_target=min(lines, key=lambda m: m.error).setup.log_target)
        yield Member(TREES, _boosted(base, leaves=12))
        yield trees_on_top(base)
        if rows >= 1000 and numbers <= 20:  # deep trees need rows, and many columns make them slow
            yield Member(TREES, _boosted(base, leaves=31))
    if not found.dense:
        return
    for degree in (2, 3, 5, 8):
        terms = count_terms(numbers, degree)
        width = (terms + found.width) * outputs
        if 0 < terms <= (250 if degree == 2 else 70) and width * rows < 6e7:
            curved = _sampled(plain.changed(degree=degree), max(int(1e8 / width**2), 2000))
            yield Member(OTHER, _best_lam(curved), doubtful=True)
    if outputs == 1:
        yield Member(OTHER, _sampled(plain.with_model(ChosenTerms()), 7000), doubtful=True)
    network = NeuralNetwork((16,), lam=3.0)
    most = max(int(4e6 / (network.size(found.width, outputs) + 300)), 500)
    yield Member(OTHER, _sampled(plain.with_model(network), most))


def trees_on_top(linear: Setup) -> Member:
    """Trees on top of this linear model, with its λ tuned."""
    base = _best_lam(linear.changed(lam=1.0)).model
    return Member(ON_TOP, _boosted(linear, leaves=12, base=base))


def _boosted(setup: Setup, leaves: int, base: Model | None = None) -> Setup:
    """Boosted trees, stopped where the validation rows gain no more."""
    rows, _, outputs, _ = size_of(setup)
    columns = max(encoder(setup.with_model(BoostedTrees()), 0).width, 1)
    most = max(_TREE_CELLS // (columns * outputs), 3000)
    # Small trees, many rows and many classes take longer steps, so that few rounds will do.
    rate = 0.1 * (outputs * max(min(rows, most) / 4000, 1) * 12 / leaves) ** 0.35
    affordable = max(_MOST_SPLITS // ((columns + 60) * outputs), 20)
    rounds = min(_MOST_ROUNDS, max(rows // 3, 60), affordable)
    trees = BoostedTrees(rounds, leaves, round(min(rate, 0.3), 2), 5.0, base)
    fitted = _sampled(replace(setup, model=trees), most)
    return replace(fitted, model=stopped_early(fitted) or trees)


def _best_lam(setup: Setup) -> Setup:
    size = size_of(setup)
    setup = _sampled(setup, max(_LINEAR_CELLS // (min(size.width, 200) * size.outputs), 20_000))
    least = min(setup.model.stops("lam", size))
    return setup.changed(**sweep(setup, {"lam": [lam for lam in _LAMS if lam >= least]}).best)


def _is_skewed(setup: Setup) -> bool:
    y = setup.data.target.y[setup.split.fitted]
    if setup.data.target.classes or y.min() < 0 or np.ptp(y) == 0:
        return False
    y = y / y.max()
    return bool(np.mean((y - y.mean()) ** 3) > _SKEWED * y.std() ** 3)


def _clearly_beats(member: Member, best: Member) -> bool:
    gain = validation_errors(best.setup) - validation_errors(member.setup)
    return member.error < best.error and gain_interval(gain, 0.7).low > 0


def _sampled(setup: Setup, most: int) -> Setup:
    """The same Setup with at most so many training rows in each fold."""
    if max(len(fold.train) for fold in setup.split.folds) <= most:
        return setup
    return replace(setup, split=_sample(setup, most))


@cached(lambda setup: setup.split)
def _sample(setup: Setup, most: int) -> Split:
    fewer = tuple(
        Fold(np.sort(train[subset_orders(setup, i, 1)[0, :most]]), validation)
        for i, (train, validation) in enumerate(setup.split.folds)
    )
    return replace(setup.split, folds=fewer)
