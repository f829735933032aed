"""Training, validation and test rows, and the folds that diagnostics run over."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Ints, ReadOnly
from diagwidgets.data.data import Data
from diagwidgets.data.errors import DataError
from diagwidgets.data.splitting.shuffles import cut, generator, shuffle

_PARTS = {"train": 0, "training": 0, "validation": 1, "val": 1, "valid": 1, "dev": 1, "cv": 1}
_PARTS |= {"test": 2, "testing": 2}
_NAMES = ("training", "validation", "test")


class Fold(NamedTuple):
    """Rows to fit, and rows to score that fit on."""

    train: Ints
    validation: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Split(ReadOnly):
    """Row positions in the data as given. A hold-out is the case of one fold."""

    train: Ints
    validation: Ints
    test: Ints
    folds: tuple[Fold, ...]
    own: bool = False  # the user chose the rows, so the parts may come from different sources
    notes: tuple[str, ...] = ()

    @property
    def fitted(self) -> Ints:
        """The rows of the final fit: with folds, training and validation rows together."""
        return self.train if len(self.folds) == 1 else np.union1d(self.train, self.validation)

    def __repr__(self) -> str:
        if len(self.folds) > 1:
            used = f"{len(self.train) + len(self.validation):,} in {len(self.folds)} folds"
        else:
            used = f"{len(self.train):,} train / {len(self.validation):,} validation"
        return f"{used} / {len(self.test):,} test" if len(self.test) else used


def are_shares(split: Any) -> bool:
    """Whether ``split`` gives proportions, as opposed to each row's part."""
    sequence = isinstance(split, tuple | list | np.ndarray) and len(split) <= 3
    return sequence and all(isinstance(share, int | float | np.number) for share in split)


def make_split(data: Data, split: Any, folds: int | None, seed: int) -> Split:
    """Split by shares or by each row's part (a Series), honouring groups and order."""
    if folds is not None and not (isinstance(folds, int | np.integer) and folds >= 2):
        raise ValueError(f"folds must be a whole number, at least 2; got {folds!r}.")
    rows = np.flatnonzero(data.target.known)
    own = isinstance(split, pd.Series)
    notes = []
    if not own:
        _check_class_sizes(data, rows)
    parts = _as_given(data, rows, split) if own else divide(data, rows, _shares(split), seed, 0)
    if not own and data.order is not None and data.groups is not None:
        parts = [parts[0], _unseen(data, parts[1], parts[0]), parts[2]]
        parts[2] = _unseen(data, parts[2], np.concatenate(parts[:2]))
        if data.grouped_by is not None and folds is None and not len(parts[1]):
            raise DataError(
                f"No validation row is left: every later row's group of {data.grouped_by!r} is "
                "among the training rows. Pass order_by= alone to predict later rows of the same "
                "groups, or groups= alone to predict new groups."
            )
        if lost := len(rows) - sum(map(len, parts)):
            what = "text" if data.grouped_by is None else "group"
            notes.append(
                f"{wording.count(lost, 'row')} left out: an earlier part has their {what}."
            )
    if not own and data.classes is not None and data.groups is None and data.order is None:
        parts = _each_class_in_training(data, parts)
    train, validation, test = parts
    if folds is None and own and len(train) and not len(validation):
        raise DataError(
            "The split marks no row 'validation'. Mark some, or pass folds=5 to cross-validate "
            "over the training rows."
        )
    made = [Fold(train, validation)] if folds is None else _folds(data, parts, folds, seed)
    for fold in made:
        _check_fold(data, fold)
        fold.train.flags.writeable = fold.validation.flags.writeable = False
    return Split(train, validation, test, tuple(made), own, tuple(notes))


def _shares(split: Any) -> list[float]:
    shares = [float(share) for share in split]
    if len(shares) < 2 or min(shares) < 0 or not shares[0] > 0 or not abs(sum(shares) - 1) < 1e-6:
        raise ValueError(
            "split must be the shares of training, validation and test rows, adding up to 1, "
            f"as in (0.6, 0.2, 0.2); got {split!r}."
        )
    return [*shares, 0.0][:3]


def divide(data: Data, rows: Ints, shares: list[float], seed: int, purpose: int) -> list[Ints]:
    """Cut rows into parts: by time if they are ordered, else at random by class and group."""
    if data.order is not None:
        return cut(rows[np.argsort(data.order[rows], kind="stable")], shares, data.order)
    classes, groups = data.strata(rows)
    order = rows[shuffle(len(rows), generator(seed, purpose), classes, groups)]
    return cut(order, shares, data.groups)


def _unseen(data: Data, rows: Ints, earlier: Ints) -> Ints:
    if data.groups is None:
        return rows
    return rows[~np.isin(data.groups[rows], data.groups[earlier])]


def _each_class_in_training(data: Data, parts: list[Ints]) -> list[Ints]:
    """Under lopsided shares a rare class can miss the training rows: move one row there."""
    y = data.target.y
    rest = np.concatenate(parts[1:])
    absent = np.flatnonzero(np.bincount(y[parts[0]], minlength=len(data.target.classes)) == 0)
    if len(absent) == 0:
        return parts
    moved = [rest[np.argmax(y[rest] == c)] for c in absent]
    return [np.union1d(parts[0], moved), *(np.setdiff1d(part, moved) for part in parts[1:])]


def _folds(data: Data, parts: list[Ints], k: int, seed: int) -> list[Fold]:
    pool = np.union1d(parts[0], parts[1])
    if k > len(pool):
        raise DataError(f"{k} folds need at least {k} rows; there are {len(pool)}. Use fewer.")
    if data.order is None:
        held = divide(data, pool, [1 / k] * k, seed, 1)
        return [Fold(np.setdiff1d(pool, rows, assume_unique=True), rows) for rows in held]
    # The later half is cut into k spans; each is scored by a fit on all that came before it.
    spans = divide(data, pool, [0.5] + [0.5 / k] * k, seed, 1)
    pasts = [np.sort(np.concatenate(spans[:i])) for i in range(1, k + 1)]
    return [
        Fold(past, _unseen(data, now, past)) for past, now in zip(pasts, spans[1:], strict=True)
    ]


def _as_given(data: Data, rows: Ints, split: pd.Series) -> list[Ints]:
    codes, names = pd.factorize(split.iloc[rows], use_na_sentinel=False)
    part = np.array([_PARTS.get(str(name).strip().lower(), -1) for name in names])
    if (part < 0).any():
        raise DataError(
            f"The split holds {wording.listing(names[part < 0])}. "
            "Mark every row 'train', 'validation' or 'test'."
        )
    parts = [rows[part[codes] == i] for i in range(3)]
    for i, j in ((0, 1), (0, 2), (1, 2)):
        early, late = parts[i], parts[j]
        if data.grouped_by is not None and len(_unseen(data, late, early)) < len(late):
            raise DataError(
                f"The split puts rows of one group of {data.grouped_by!r} among both {_NAMES[i]} "
                f"and {_NAMES[j]} rows. Mend the split, or let groups= make it."
            )
        both = data.order is not None and len(early) and len(late)
        if both and data.order is not None and data.order[early].max() > data.order[late].min():
            raise DataError(
                f"The split has {_NAMES[i]} rows later than some {_NAMES[j]} rows. "
                "Mend the split, or let order_by= make it."
            )
    return parts


def _check_class_sizes(data: Data, rows: Ints) -> None:
    if data.classes is None:
        return
    lone = [data.target.classes[c] for c in np.flatnonzero(np.bincount(data.classes[rows]) == 1)]
    if lone:
        raise DataError(
            f"In {data.target.name!r}, only one row has the class {wording.listing(lone)}, so it "
            "cannot be both learned and checked. Drop that row, merge the class with another, "
            "or, for a quantity, pass task='regression'."
        )


def _check_fold(data: Data, fold: Fold) -> None:
    if len(fold.train) < 2 or len(fold.validation) == 0:
        raise DataError(
            f"The split leaves {len(fold.train)} training and {len(fold.validation)} validation "
            "rows; at least 2 and 1 are needed. Give more rows (or groups, or dates), fewer "
            f"folds, or another split.{_undoing(data)}"
        )
    if data.classes is not None and np.ptp(data.classes[fold.train]) == 0:
        only = data.target.classes[data.classes[fold.train[0]]]
        raise DataError(
            f"Every training row has the class {only!r}. Choose a split, groups= or order_by= "
            f"that leaves the other classes some training rows.{_undoing(data)}"
        )


def _undoing(data: Data) -> str:
    option = "groups" if data.ordered_by is None else "order_by"
    return f" The rows were {data.inferred}; {option}=False undoes that." * bool(data.inferred)
