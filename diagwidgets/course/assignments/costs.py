"""Thresholds with costs: one screening test, and three purposes to set it for."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from diagwidgets.course.assignments.answers import Answer, Given, number, reading
from diagwidgets.course.assignments.problem import Problem
from diagwidgets.course.typed import TOLERANCE
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.diagnostics.thresholds.curve import OperatingPoint
from diagwidgets.widgets.threshold_dial import PRThresholdDial

Judge = Callable[[Any], Any]  # a threshold, or an array of them, to True or False
PATIENTS = 6000
STOPS = np.arange(101) / 100
START = 0.5  # where the dial opens
MOST_STOPS = 15  # if more are as good as the best, there is little to find


class Costs(Problem):
    """A clinic's scores, its present ``threshold``, its costs and its floor on recall."""

    def draw(self, rng: np.random.Generator) -> dict[str, Answer] | None:
        """See ``Problem.draw``."""
        self._sick = rng.random(PATIENTS) < rng.uniform(0.04, 0.12)
        # The scores are not probabilities, so no formula in the costs alone gives the threshold.
        logits = rng.normal(rng.uniform(1.8, 2.6) * self._sick + rng.uniform(-2.6, 0))
        # Two decimals: every threshold that matters is then a stop of the dial.
        self._scores = (1 / (1 + np.exp(-logits))).round(2)
        self.fp_cost = 5 * int(rng.integers(2, 9))
        self.fn_cost = self.fp_cost * int(rng.integers(6, 21))
        self.min_recall = int(rng.integers(88, 97)) / 100
        self.threshold = int(rng.integers(20, 81)) / 100

        curve = self.predictions().thresholds()
        now, best_f1 = curve.at(self.threshold), curve.best()
        always_no = curve.at(np.inf).accuracy
        cheapest = curve.best(fp_cost=self.fp_cost, fn_cost=self.fn_cost)
        careful = curve.best(min_recall=self.min_recall)
        good_f1, good_cost = _as_good(best_f1), _as_good(cheapest)
        good_safe = _keeps_floor(careful, self.min_recall)
        stops = [set(STOPS[good(STOPS)]) for good in (good_f1, good_cost, good_safe)]
        if (
            any(not 2 <= len(good) <= MOST_STOPS or min(good) < 0.03 for good in stops)
            or stops[0] & stops[1]  # the best F1 must not also be the cheapest
            or START in {self.threshold}.union(*stops)  # an untouched dial must earn nothing
            # Nor must copying the wrong cell of the dial's table.
            or math.isclose(now.precision, now.recall, rel_tol=2 * TOLERANCE)
            or math.isclose(now.accuracy, always_no, rel_tol=2 * TOLERANCE)
            # The dial shows three digits, so a recall just under the floor would look enough.
            or (abs(curve.at(STOPS).recall - self.min_recall) < 0.001).any()
            or not 0.2 < now.recall < 0.95
            or self._cost(now) < 1.2 * self._cost(cheapest)
        ):
            return None

        def at(given: Given, name: str) -> OperatingPoint:
            return curve.at(given[name])

        there = "Turn the dial to your threshold, and copy"
        return {
            "always_no_accuracy": reading(
                always_no, "Saying no is right for every healthy patient.", most=1
            ),
            "precision": reading(now.precision, "Of those flagged, what share are sick?", most=1),
            "recall": reading(now.recall, "Of the sick, what share are flagged?", most=1),
            "present_cost": reading(
                self._cost(now), "Price the false alarms and the misses, and add the two."
            ),
            "f1_threshold": _threshold(
                best_f1, good_f1, "Watch F1 in the table as you turn the dial."
            ),
            "f1": reading(lambda g: at(g, "f1_threshold").f1, f"{there} F1.", most=1),
            "cheap_threshold": _threshold(
                cheapest, good_cost, "Watch the cost in the dial's headline."
            ),
            "lowest_cost": reading(
                lambda g: self._cost(at(g, "cheap_threshold")), f"{there} the cost."
            ),
            "safe_threshold": _threshold(
                careful, good_safe, "Raise the threshold for as long as recall keeps to the floor."
            ),
            "safe_precision": reading(
                lambda g: at(g, "safe_threshold").precision, f"{there} the precision.", most=1
            ),
        }

    def predictions(self) -> Predictions:
        """The validation patients and their scores."""
        return Predictions(np.where(self._sick, "sick", "healthy"), self._scores, positive="sick")

    def dial(self, costs: bool = False) -> PRThresholdDial:
        """The dial with no best marks. With ``costs``, its headline gives the total cost."""
        priced: dict[str, Any] = {"fp_cost": self.fp_cost, "fn_cost": self.fn_cost} if costs else {}
        return PRThresholdDial(self.predictions(), answers=False, controls=["threshold"], **priced)

    def _cost(self, point: OperatingPoint) -> float:
        return float(self.fp_cost * point.fp + self.fn_cost * point.fn)

    def __repr__(self) -> str:
        return (
            f"{super().__repr__()}\nYour clinic's present threshold is {self.threshold}.\n"
            f"A false alarm costs {self.fp_cost}, and a miss costs {self.fn_cost}.\n"
            f"The regulator's floor on recall is {self.min_recall}."
        )


def _as_good(best: OperatingPoint) -> Judge:
    """Passes a threshold that does as well as any that the engine calls as good within noise."""
    assert best.goal is not None and best.as_good is not None
    (low, high), goal, curve = best.as_good, best.goal, best.curve

    def merit(at: OperatingPoint) -> Any:
        return goal.merit(at.tp, at.fp, curve.positives.total)

    least = merit(
        curve.at(np.append(STOPS[(low <= STOPS) & (high >= STOPS)], best.threshold))
    ).min()
    return lambda threshold: merit(curve.at(threshold)) >= least


def _keeps_floor(best: OperatingPoint, floor: float) -> Judge:
    """Passes a threshold that keeps the floor, with a precision inside the best one's interval."""
    least, at = best.interval("precision").low, best.curve.at
    return lambda threshold: (at(threshold).recall >= floor) & (at(threshold).precision >= least)


def _threshold(best: OperatingPoint, good: Judge, hint: str) -> Answer:
    return Answer(lambda t: number(t, 1), lambda _: best.threshold, lambda t, _: good(t), hint)
