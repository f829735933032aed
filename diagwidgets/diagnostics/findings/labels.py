"""Labels that look wrong, and whether they can be told from ordinary noise.

Ordinary noise dies away where the model is sure. Labels that were flipped do not: they leave a
floor of mistakes among the clearest rows.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Floats, Ints, ReadOnly
from diagwidgets.data.encoding.features import Features
from diagwidgets.data.splitting.shuffles import cut, generator, shuffle
from diagwidgets.data.splitting.split import Fold
from diagwidgets.diagnostics.findings.best import contenders
from diagwidgets.diagnostics.findings.finding import LABELS, Finding
from diagwidgets.evaluation.fit import score, scored, training_scores, validation_error
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.models.solvers.link import Link, by_class
from diagwidgets.progress import steps

_FOLDS = 5
_LEAST_FLIPPED = 0.02
_EVIDENCE = 4.0  # the least gain in log likelihood from allowing for flips
_SCREENED = 3000  # rows
_UNLIKELY = 0.05  # with no sign of flips, a label is listed if its chance is below this
_FAR = 6  # for a quantity, if its miss is so many times the median miss
_STREAM = 13


@dataclass(frozen=True, eq=False, repr=False)
class SuspectLabels(ReadOnly):
    """The training and validation rows, by how wrong their targets look to fits that missed them.

    Attributes
    ----------
    ranking : ndarray of int
        The positions of all but the test rows, most suspect first.
    positions : ndarray of int
        The first few, which are worth a second look.
    flipped : float
        The estimated share of wrong labels; 0 if none can be told from ordinary noise.

    Examples
    --------
    >>> frame = dw.datasets.penguins().frame.copy()
    >>> frame.loc[0, "species"] = "Gentoo"
    >>> dw.Experiment(frame, "species", split=(0.8, 0.2)).suspect_labels().to_frame().likelier[0]
    'Adelie'
    """

    rows: Ints  # ascending
    y: Array
    scores: Floats  # out of fold
    doubt: Floats  # 1 − the chance of the given label; for a quantity, the size of the miss
    count: int
    flipped: float
    classes: tuple[Any, ...]
    index: pd.Index
    model: str

    @property
    def ranking(self) -> Ints:
        """See the class."""
        return self.rows[np.argsort(-self.doubt, kind="stable")]

    @property
    def positions(self) -> Ints:
        """See the class."""
        return self.ranking[: self.count]

    def __len__(self) -> int:
        return self.count

    def to_frame(self) -> pd.DataFrame:
        """The rows of ``positions``, under your own index: the target, a likelier one.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.shapes())
        >>> exp.suspect_labels().to_frame().columns.tolist()
        ['position', 'given', 'likelier', 'doubt']
        """
        at = np.searchsorted(self.rows, self.positions)
        given, likelier = self.y[at], self.scores[at]
        if self.classes:
            labels = pd.Series(self.classes).to_numpy()
            given, likelier = labels[given], labels[by_class(likelier).argmax(axis=1)]
        columns = {"position": self.rows[at], "given": given, "likelier": likelier}
        return pd.DataFrame(columns | {"doubt": self.doubt[at]}, self.index[at])

    @property
    def sentences(self) -> tuple[str, str]:
        """How many look wrong, and how far to trust that."""
        among = f"{self.count:,} of {len(self.rows):,}"
        how = f"Each row was scored by {self.model}, fitted on other rows."
        if self.flipped:
            return f"{among} labels look wrong.", how
        if not self.count:
            return f"None of {len(self.rows):,} labels stands out from ordinary noise.", how
        doubt = "They cannot be told from ordinary noise, so many may be right."
        return f"{among} labels are unlikely.", f"{doubt} {how}"

    def __repr__(self) -> str:
        return " ".join(self.sentences)


@cached(Setup.score_key)
def suspect_labels(setup: Setup) -> SuspectLabels:
    """Score each row out of fold, by the best model or its mean with the best of another kind."""
    ranked, tried = contenders(setup), {}
    best = ranked[0]
    other = [c for c in ranked if c.model.kind != best.model.kind and c.metric == best.metric][:1]
    for each in steps([best, *other], "Checking labels"):
        held = scored(_cross_validating(each))
        tried[each.learner.summary] = held.scores
    if other:
        tried["the mean of " + " and ".join(tried)] = np.mean(list(tried.values()), axis=0)
    rows, target = held.rows, setup.data.target
    name = min(tried, key=lambda name: score(best, rows, tried[name]))
    y, scores, flipped = target.y[rows], tried[name], 0.0
    if target.classes:
        if best.metric.name != setup.metric.name:  # the panel was not tuned for its probabilities
            scores = Link.learn(scores, y)(scores)
        p = by_class(scores)
        doubt, flipped = 1 - p[np.arange(len(y)), y], _flips(setup)[0]
        count = int(np.sum((doubt > 1 - _UNLIKELY) & (p.argmax(axis=1) != y)))
        count = len(_likeliest_flips(p, y, flipped)) if flipped else count
    else:
        doubt = np.abs(scores - y)
        count = min(int(np.sum(doubt > _FAR * np.median(doubt))), max(len(y) // 50, 3))
    index = setup.data.table.frame.index[rows]
    return SuspectLabels(rows, y, scores, doubt, count, flipped, target.classes, index, name)


def _cross_validating(setup: Setup) -> Setup:
    """The Setup with folds that score every row but the test rows, whatever their order in time."""
    data, split = setup.data, setup.split
    pool, rng = np.union1d(split.train, split.validation), generator(setup.seed, _STREAM)
    order = pool[shuffle(len(pool), rng, *data.strata(pool))]
    most = 2 * max(len(fold.train) for fold in split.folds)  # a large table's member has a sample
    parts = filter(len, cut(order, [1 / _FOLDS] * _FOLDS, data.groups))
    folds = tuple(Fold(np.sort(order[~np.isin(order, part)][:most]), part) for part in parts)
    return replace(setup, split=replace(split, folds=folds))


@cached(Setup.score_key)
def _flips(setup: Setup) -> tuple[float, tuple[int, ...]]:
    """The share of labels that look flipped, and the likeliest rows, from fits already made."""
    ranked = [c for c in contenders(setup) if c.model.probabilities]
    if not ranked:
        return 0.0, ()
    # A smooth model shows the floor best, as it cannot bend its probabilities to match.
    best, smooth = ranked[0], [c for c in ranked if c.model.has_coefficients] or ranked
    plainest = [c for c in smooth[1:] if c.model.features == Features()][:1]
    floors = [(_fitted_floor(model, best), model) for model in (smooth[0], *plainest)]
    for flipped, model in (max(floors, key=lambda pair: pair[0]), (_counted_floor(best), best)):
        if flipped >= _LEAST_FLIPPED:
            rows, scores = _known_scores(model)
            y = setup.data.target.y[rows]
            at = _likeliest_flips(by_class(Link.learn(scores, y)(scores)), y, flipped)
            return flipped, tuple(rows[at].tolist())
    return 0.0, ()


def _likeliest_flips(p: Floats, y: Ints, share: float) -> Ints:
    """At most this share of the rows, of those where another label is thrice as likely."""
    given = p[np.arange(len(y)), y]
    return np.argsort(given)[: min(round(share * len(y)), int(np.sum(3 * given < p.max(axis=1))))]


def _fitted_floor(setup: Setup, best: Setup) -> float:
    """The share of flips that makes the labels likeliest, if it makes them far likelier.

    The model must be sure of some rows in two classes or more, and with flips as good as any.
    """
    rows, scores = _known_scores(setup)
    step = len(rows) // _SCREENED + 1
    rows, scores = rows[::step], scores[::step]
    y, groups = setup.data.target.y[rows], setup.data.strata(rows)[1]
    plain, noisy = (Link.learn(scores, y, flips=flips) for flips in (False, True))
    gain = score(setup, rows, plain(scores)) - score(setup, rows, noisy(scores))
    units = len(rows if groups is None else np.unique(groups))
    clear = np.sort(np.mean(by_class(replace(noisy, flipped=0.0)(scores)) > 0.98, axis=0))
    loss = score(setup, scored(setup).rows, noisy(scored(setup).scores))
    sound = clear.sum() > 0.25 and clear[-2] > 0.01 and loss < 1.03 * validation_error(best)
    return noisy.flipped if sound and gain * units > _EVIDENCE else 0.0


def _known_scores(setup: Setup) -> tuple[Ints, Floats]:
    """The validation rows' scores and, with one fold, the training rows', which hide some flips."""
    held = scored(setup)
    if len(setup.split.folds) > 1:
        return held.rows, held.scores
    rows = np.append(held.rows, setup.split.folds[0].train)
    return rows, np.concatenate([held.scores, training_scores(setup)[0]])


def _counted_floor(setup: Setup) -> float:
    """The share of mistakes in the surer half of each predicted class, if that is a floor.

    It is one if the model makes few mistakes in all, and yet so many where it is surest.
    """
    p, y = by_class(scored(setup).scores), setup.data.target.y[scored(setup).rows]
    said, sure = p.argmax(axis=1), pd.Series(p.max(axis=1))
    wrong, surer = said != y, (sure.groupby(said).rank(pct=True, method="first") > 0.5).to_numpy()
    guessing = 1 - np.bincount(y).max() / len(y)
    few = wrong.mean() < min(0.15, 0.4 * guessing)
    level = wrong[surer].sum() >= max(4, 0.2 * wrong.sum())
    return float(wrong[surer].mean()) if few and level else 0.0


def wrong_labels(setup: Setup) -> Finding | None:
    """Labels that contradict the clearest rows, more often than ordinary noise would."""
    flipped, rows = _flips(setup) if setup.data.target.classes else (0.0, ())
    if not flipped:
        return None
    count = round(flipped * (len(setup.split.train) + len(setup.split.validation)))
    text = (
        f"About {wording.percent(flipped)} of the labels, some {count:,} rows, look wrong: even "
        "the clearest rows contradict them that often."
    )
    advice = "List them with suspect_labels(), or show='suspect' in the error table."
    return Finding(LABELS, text, advice, (), rows)
