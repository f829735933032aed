"""The error table's list of suspect labels, which takes in the training rows too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from diagwidgets.arrays import Bools, Ints
from diagwidgets.diagnostics.findings.labels import SuspectLabels, suspect_labels
from diagwidgets.diagnostics.predictions import predictions_of
from diagwidgets.evaluation.setup import Setup
from diagwidgets.widgets.error_table.listing import Listing, Selection


@dataclass(eq=False)
class SuspectListing(Listing):
    """Its predictions are out of fold, and its "mistakes" are the labels that look wrong."""

    found: SuspectLabels = field(kw_only=True)

    @classmethod
    def of(cls, setup: Setup) -> "SuspectListing":
        """The listing of all but the test rows."""
        found = suspect_labels(setup)
        return cls(predictions_of(setup, found.rows, found.scores).at(0.5), None, found=found)

    @cached_property
    def _outcome(self) -> pd.DataFrame:
        frame = self.p.to_frame()[["actual", "predicted"]].rename(columns={"predicted": "likelier"})
        return frame.assign(doubt=self.found.doubt)

    @cached_property
    def wrong(self) -> Bools:
        """The rows that are worth a second look."""
        return np.isin(self.found.rows, self.found.positions)

    @property
    def _badness(self) -> pd.Series:
        return pd.Series(self.found.doubt)

    def rows(self, chosen: Selection, tags: Mapping[int, tuple[str, ...]]) -> Ints:
        """The cells of the dial and of the confusion matrix are another model's: skip them."""
        return super().rows(chosen._replace(show="errors", cell=None, pair=None), tags)

    def filters(self, chosen: Selection) -> dict[str, str]:
        return super().filters(chosen._replace(cell=None, pair=None))

    def sentences(self, answers: bool) -> tuple[str, str, str]:
        title, how = self.found.sentences
        return title, "Read them, and tag those that need mending." * bool(self.found.count), how
