"""The next moves, each as a few settings to try: the classic ones, and those of the panel."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.data.encoding.features import Features
from diagwidgets.diagnostics.remedies.panel import (
    BENDS,
    ON_TOP,
    TREES,
    Member,
    panel,
    spare_columns,
    trees_on_top,
    with_all_columns,
)
from diagwidgets.evaluation.fit import score, scored
from diagwidgets.evaluation.matrices import design, encoder, size_of
from diagwidgets.evaluation.setup import Setup
from diagwidgets.models import Average, as_model
from diagwidgets.models.tuning import BIAS, VARIANCE, Move, Options

MEAN = "mean of two models"
_TEXT_MOVES = {"TF-IDF": "tfidf", "word pairs": "word_pairs", "character n-grams": "characters"}
_SWITCHES = {setting: name for name, setting in _TEXT_MOVES.items()}


def moves(setup: Setup) -> Iterator[Move]:
    """Every move but more examples, which no setting can give."""
    yield Move("fewer features", VARIANCE, _fewer_features(setup), "there is none to drop")
    yield Move("more features", BIAS, _more_features(setup), "every usable column is in use")
    yield from setup.model.moves(size_of(setup))
    if not setup.data.target.classes:
        name = "plain target" if setup.log_target else "log target"
        yield Move(name, BIAS, [{"log_target": not setup.log_target}])
    if setup.has_text and not setup.raw:
        for name, setting in _TEXT_MOVES.items():
            yield Move(name, BIAS, [{setting: True}], "in use")
    yield from _other_models(setup)
    yield best_mean(setup)[0]


def _other_models(setup: Setup) -> Iterator[Move]:
    """The best bends, trees, and trees on a linear model, where the columns allow them."""
    members = list(panel(setup))
    curved = setup.model.has_coefficients and setup.model.features != Features()
    if curved and any(member.family == ON_TOP for member in members):
        members = sorted([*members, trees_on_top(setup)], key=lambda member: member.error)
    for family in (BENDS, TREES, ON_TOP):
        if best := next((member for member in members if member.family == family), None):
            yield Move(family, BIAS, [_adopting(setup, best)])


def winner_move(setup: Setup) -> Move | None:
    """The move to the best member of the panel on all columns, which is the verdict's reference."""
    members = panel(with_all_columns(setup))
    return Move(members[0].family, BIAS, [_adopting(setup, members[0])]) if members else None


def _adopting(setup: Setup, member: Member) -> dict[str, Any]:
    """The settings that lead to a member. The metric stays, even if its default would not."""
    settings = member.settings
    if member.setup.columns != setup.columns:
        settings["columns"] = member.setup.columns
    if setup.chosen_metric is None and setup.data.target.classes and not setup.model.probabilities:
        settings["metric"] = setup.metric.name
    return settings


def best_mean(setup: Setup) -> tuple[Move, Floats | None]:
    """The mean with the member of the panel that suits this model best, and its scores."""
    if setup.data.target.classes and not setup.model.probabilities:
        return Move(MEAN, VARIANCE, [], "this model gives no probabilities"), None
    own, now = setup.learner.averaged(), scored(setup)
    others = [member.setup for member in panel(setup) if member.setup.learner not in own]
    if not others:
        return Move(MEAN, VARIANCE, [], "there is no other model for these columns"), None
    means = np.array([(len(own) * now.scores + scored(o).scores) / (len(own) + 1) for o in others])
    values = np.array([score(setup, now.rows, mean) for mean in means])
    best = int(np.nan_to_num(setup.metric.shortfall(values), nan=np.inf).argmin())
    settings: dict[str, Any] = {"model": Average(*own, others[best].learner)}
    settings |= {"log_target": False} if setup.log_target else {}
    return Move(MEAN, VARIANCE, [settings]), means[best]


def describe(setup: Setup, settings: Mapping[str, Any]) -> tuple[str, str]:
    """Settings in words: for a list, and as the start of a sentence."""
    if "model" in settings:
        new = setup.changed(**settings).learner
        if new.averaged()[:-1] == setup.learner.averaged():
            partner = new.averaged()[-1].summary
            return f"this one and {partner}", f"Averaging it with {partner}"
        named = new.summary + " on all columns" * ("columns" in settings)
        return f"{named}, {new.tuned}", f"Using {named}"
    if "columns" in settings:
        kept = settings["columns"]
        if added := [name for name in kept if name not in setup.columns]:
            return f"add {wording.listing(added, 3)}", f"Adding {wording.listing(added, 3)}"
        return f"keep {wording.listing(kept, 3)}", f"Keeping {wording.count(len(kept), 'column')}"
    (name, value), *_ = settings.items()
    if name == "log_target":
        what = "the logarithm of the target" if value else "the target as it is"
        return f"fit {what}", f"Fitting {what}"
    words = setup.model.describe(settings)
    return words, f"Using {_SWITCHES[name]}" if name in _SWITCHES else f"Setting {words}"


def _more_features(setup: Setup) -> Options:
    """The columns that are not in use, or more words."""
    spare, size = spare_columns(setup), setup.text.vocabulary
    options: Options = [{"columns": (*setup.columns, *spare)}] if spare else []
    if setup.has_text and not setup.raw and isinstance(size, int):
        full = any(len(words) == size for words in encoder(setup, 0).vocabularies.values())
        options += [{"vocabulary": size * 10}] * full
    return options


def _fewer_features(setup: Setup) -> Options:
    """Lower degrees, a smaller vocabulary, or the columns most related to the target."""
    options = setup.model.simplifications()
    plain = setup.with_model(as_model(None, setup.data.target.task))
    found = encoder(plain, 0)
    if not setup.raw and isinstance(setup.text.vocabulary, int):
        words = max(map(len, found.vocabularies.values()), default=0)
        options += [{"vocabulary": words // 4}] * (words >= 40)
    if len(setup.columns) < 2 or found.width == 0:
        return options
    ranked = _by_correlation(plain)
    parts = (2, 4, 10) if setup.learner.is_quick(design(setup, 0).problem) else (3,)
    counts = sorted({max(len(ranked) // part, 1) for part in parts})
    return options + [{"columns": tuple(ranked[:count])} for count in counts]


def _by_correlation(setup: Setup) -> list[Any]:
    """The columns in use, those most correlated with the target in the training rows first."""
    problem = design(setup, 0).problem
    rows = np.arange(len(problem.y))[:: len(problem.y) // 20_000 + 1]
    x, y = problem.x[rows], problem.targets(rows[None])[0]
    y = (y - y.mean(axis=1, keepdims=True)) / (y.std(axis=1, keepdims=True) + 1e-300)
    spread = np.sqrt(np.maximum((x * x).mean(axis=0) - x.mean(axis=0) ** 2, 1e-12))
    strength = pd.Series(np.abs(y @ x).max(axis=0) / spread)
    by_column = strength.groupby(pd.Series(encoder(setup, 0).sources), sort=False).max()
    return list(by_column.sort_values(ascending=False, kind="stable").index)
