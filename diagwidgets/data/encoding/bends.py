"""Smooth bends in one number: quadratic B-splines with knots at its quantiles."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diagwidgets.arrays import Floats, quantile, some

_DEGREE = 2


@dataclass(frozen=True, eq=False)
class Bend:
    """Overlapping bumps from 0 to 1. Added to a straight line, they bend it; λ straightens it.

    ``edges`` holds the least training value, the knots, and the greatest.
    """

    edges: Floats

    @classmethod
    def of(cls, values: Floats, knots: int, weights: Floats | None) -> Self:
        """Knots with equally many training values between them. Repeated values share a knot."""
        edges = np.unique(quantile(values, np.linspace(0, 1, knots + 2), weights))
        if len(edges) < knots + 2:  # one value is very common, so spread the knots over the others
            inner = (edges[0] < values) & (values < edges[-1])
            places = np.linspace(0, 1, knots + 2)[1:-1]
            spread = quantile(values[inner], places, some(weights, inner)) if inner.any() else []
            edges = np.union1d(edges[[0, -1]], spread)
        return cls(edges)

    @property
    def width(self) -> int:
        """The number of bumps. A column of two values has nowhere to bend."""
        return len(self.edges) + _DEGREE - 1 if len(self.edges) > 2 else 0

    def held(self, values: Floats) -> Floats:
        """Values within the training range: beyond it, a bent fit stays level."""
        return np.asarray(values.clip(self.edges[0], self.edges[-1]))

    def bumps(self, values: Floats) -> Floats:
        """rows × width, for values that are ``held``."""
        from scipy.interpolate import BSpline

        if self.width == 0:
            return np.zeros((len(values), 0))
        padded = np.pad(self.edges, _DEGREE, mode="edge")
        return np.asarray(BSpline(padded, np.eye(self.width), _DEGREE)(values))
