"""The real data sets: the bundled ones, and published ones if their folder is named."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import diagwidgets as dw

BUNDLED = ("auto_mpg", "ames", "hypothyroid", "wdbc", "digits", "penguins")
PUBLISHED = {  # the target, then the columns that are not features
    "adult": ("income",),
    "esl_spam": ("spam", "test"),
    "islr_default": ("default",),
    "mammography": ("calcification",),
    "sms_spam": ("label",),
    "spamassassin_features": ("spam", "group", "number"),
}
MOST_ROWS = 8000


class Real(NamedTuple):
    name: str
    frame: pd.DataFrame
    target: str

    def experiment(self, **keywords: Any) -> dw.Experiment:
        return dw.Experiment(self.frame, self.target, **keywords)


def real_sets() -> Iterator[Real]:
    for name in BUNDLED:
        found = getattr(dw.datasets, name)()
        yield Real(name, found.frame.drop(columns=list(found.ignore)), found.target)
    folder = os.environ.get("DIAGWIDGETS_REFERENCE_DATA")
    for name, (target, *unused) in PUBLISHED.items() if folder else ():
        frame = pd.read_csv(Path(folder) / f"{name}.csv.gz", keep_default_na=False, na_values=[""])
        frame = frame.sample(min(len(frame), MOST_ROWS), random_state=0).reset_index(drop=True)
        yield Real(name, frame.drop(columns=unused), target)
