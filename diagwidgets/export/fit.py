"""One fit, ready for new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Floats, Ints
from diagwidgets.data.encoding import polynomial
from diagwidgets.data.encoding.encoder import Encoder
from diagwidgets.evaluation.fit import UNBOUNDED, final_fit
from diagwidgets.evaluation.metrics import predicted_class
from diagwidgets.evaluation.setup import Setup
from diagwidgets.export.new_rows import Reader, reader
from diagwidgets.models.model import Fits, Model


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The model, fitted on the training rows (with folds, on training and validation rows).

    A pickle of it holds no row, unless the model itself keeps them.

    Attributes
    ----------
    threshold : float
        The Experiment's, when the fit was asked for.

    Examples
    --------
    >>> dw.Experiment(dw.datasets.shapes()).fit().threshold
    0.5
    """

    fits: Fits
    reader: Reader
    model: Model
    classes: tuple[Any, ...]
    threshold: float
    rows: int | None  # how many it was fitted on; None for a fit of the user's
    setup: Setup | None  # for a picture of the fit. It holds the table, so it is never pickled

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"setup": None}

    @property
    def unbounded(self) -> bool:
        """Whether the classes are separable at λ = 0, so that the weights grow without end."""
        return bool(self.fits.unbounded[0])

    def predict(self, rows: Any) -> Floats:
        """Score new rows.

        Parameters
        ----------
        rows : table or one row
            In any form that an Experiment takes.

        Returns
        -------
        ndarray
            Values, or the positive class's scores, or rows × classes.

        Examples
        --------
        >>> cars = dw.datasets.auto_mpg()
        >>> dw.Experiment(cars).fit().predict(cars.frame.head(3)).shape
        (3,)
        """
        return np.asarray(self.fits.scores(self.reader.matrix(rows), slice(None))[0])

    def classify(self, rows: Any, threshold: float | None = None) -> Array:
        """Label new rows.

        Parameters
        ----------
        rows : table or one row
            In any form that an Experiment takes.
        threshold : float, optional
            Default: the Experiment's.

        Returns
        -------
        ndarray of labels

        Examples
        --------
        >>> penguins = dw.datasets.penguins()
        >>> dw.Experiment(penguins).fit().classify(penguins.frame.head(1)).tolist()
        ['Adelie']
        """
        if not self.classes:
            raise ValueError("This is regression: use predict.")
        return np.asarray(pd.Series(self.classes).to_numpy()[self.positions(rows, threshold)])

    def positions(self, rows: Any, threshold: float | None = None) -> Ints:
        """As ``classify``, but positions in ``classes``."""
        scores = self.predict(rows)
        threshold = self.threshold if threshold is None else threshold
        return predicted_class(np.empty(len(scores)), scores, threshold)

    @property
    def _encoder(self) -> Encoder:
        return self.reader.form.leaves[0].encoder or Encoder()

    @property
    def coefficients(self) -> Any:
        """A linear model's weights in the data's own units, intercept first.

        A Series, or for multiclass a DataFrame with a column per class.
        """
        if self.fits.coefficients is None:
            raise AttributeError(f"Only linear models have coefficients, not {self.model!r}.")
        found = self._encoder
        mean, sd = np.reshape([[n.mean, n.sd] for n in found.numbers], (-1, 2)).T
        weights, numeric = self.fits.coefficients[0].copy(), slice(1, 1 + found.scaled)
        for row in weights:
            shift, row[numeric] = polynomial.in_raw_units(row[numeric], found.degree, mean, sd)
            row[0] += shift
        names = ["intercept", *found.names]
        if len(weights) == 1:
            return pd.Series(weights[0], names, name="coefficient")
        return pd.DataFrame(weights.T, names, self.classes)

    @property
    def scaling(self) -> pd.DataFrame:
        """The μ and σ of each numeric column that was standardised, from the rows fitted."""
        numbers = self._encoder.numbers
        values = [[n.mean, n.sd] for n in numbers]
        return pd.DataFrame(values, [n.source for n in numbers], ["mean", "sd"])

    def to_frame(self) -> pd.DataFrame:
        """The coefficients of a linear model; for any other, its parameters.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.fit().to_frame().columns.tolist()
        ['coefficient']
        """
        if self.fits.coefficients is not None:
            return pd.DataFrame(self.coefficients)
        return pd.Series(self.model.parameters(), name="value").to_frame()

    def __repr__(self) -> str:
        how = f"fitted on {wording.count(self.rows, 'row')}" if self.rows else "as you fitted it"
        warnings = [UNBOUNDED * self.unbounded, self.fits.caveat]
        return " ".join([f"{self.model!r}, {how}.", *filter(None, warnings)])


def fit(setup: Setup, threshold: float | None = None) -> Fit:
    """The final fit."""
    model, rows = setup.learner, len(setup.split.fitted)
    return Fit(
        final_fit(setup),
        reader(setup),
        model.refitted(),
        setup.data.target.classes,
        setup.default_threshold if threshold is None else threshold,
        None if model.as_is else rows,
        setup,
    )
