"""The next moves, each as a few settings to try: the classic ones, and those of the panel."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats, some
from diagwidgets.data.encoding.features import Features
from diagwidgets.data.errors import DataError
from diagwidgets.data.splitting.split import Fold, divide
from diagwidgets.diagnostics.findings.importance import importance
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
from diagwidgets.evaluation.held_out import unseen_scores
from diagwidgets.evaluation.matrices import design, encoder, size_of
from diagwidgets.evaluation.metrics import METRICS
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.models import Average, Calibrated, FitError, as_model
from diagwidgets.models.solvers.link import Link
from diagwidgets.models.tuning import BIAS, VARIANCE, Move, Options

MEAN, RECALIBRATE = "mean of two models", "recalibrate"
_WORTH_MENDING = 0.03  # of the log loss
_SHUFFLED = 400_000  # cells that are scored to rank the columns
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
    if setup.data.target.classes:
        yield recalibration(setup)[0]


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


@cached(Setup.fit_key)
def recalibration(setup: Setup) -> tuple[Move, Floats | None]:
    """The move that mends the probabilities, and about what the validation scores would become.

    Those come from fits that the verdict has made already. The move's own fits are only worth
    making if they promise something.
    """
    if not setup.data.target.classes or not setup.model.probabilities:
        return Move(RECALIBRATE, BIAS, [], "this model gives no probabilities"), None
    if (found := unseen_scores(setup)) is None:
        return Move(RECALIBRATE, BIAS, [], "there are too few rows"), None
    (rows, scores), data, now = found, setup.data, scored(setup)
    mended = Link.learn(scores, data.target.y[rows], some(data.weights, rows))(now.scores)
    y, weights = data.target.y[now.rows], some(data.weights, now.rows)
    before, after = (METRICS["log_loss"](y, s, 0.5, weights) for s in (now.scores, mended))
    if not after < (1 - _WORTH_MENDING) * before:
        return Move(RECALIBRATE, BIAS, [], "the probabilities are about right"), None
    return Move(RECALIBRATE, BIAS, [{"model": Calibrated(setup.model)}]), mended


def describe(setup: Setup, settings: Mapping[str, Any]) -> tuple[str, str]:
    """Settings in words: for a list, and as the start of a sentence."""
    if "model" in settings:
        new = setup.changed(**settings).learner
        if new.summary == f"{setup.learner.summary}, recalibrated":
            return "on held-out training rows", "Recalibrating the probabilities"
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
    """Lower degrees, a smaller vocabulary, or the columns that the model leans on most."""
    options = setup.model.simplifications()
    plain = setup.with_model(as_model(None, setup.data.target.task))
    found = encoder(plain, 0)
    if not setup.raw and isinstance(setup.text.vocabulary, int):
        words = max(map(len, found.vocabularies.values()), default=0)
        options += [{"vocabulary": words // 4}] * (words >= 40)
    if len(setup.columns) < 2 or found.width == 0:
        return options
    # The columns are picked on other rows than those that judge the pick, or it would flatter.
    ranked = [name for name in _by_importance(setup) if name in setup.columns]
    parts = (2, 4, 10) if setup.learner.is_quick(design(setup, 0).problem) else (3,)
    counts = sorted({max(len(ranked) // part, 1) for part in parts})
    return options + [{"columns": tuple(ranked[:count])} for count in counts]


def _by_importance(setup: Setup) -> list[Any]:
    """The columns by their importance on a part of the training rows, to a fit on the rest."""
    train = setup.split.folds[0].train
    inner = Fold(*divide(setup.data, train, [0.7, 0.3], setup.seed, 7))
    if min(map(len, inner)) < 5 or np.ptp(setup.data.target.y[inner.train]) == 0:
        return list(setup.columns)
    loss = "log_loss" if setup.data.target.classes else "half_mse"
    metric = METRICS[loss] if setup.model.probabilities else setup.metric
    within = replace(setup, split=replace(setup.split, folds=(inner,)), metric=metric)
    most = int(np.clip(_SHUFFLED // len(setup.columns) ** 2, 30, 1000))
    try:
        return list(importance(within, most, most).columns)
    except (DataError, FitError):  # it cannot do with so few rows
        return list(setup.columns)
