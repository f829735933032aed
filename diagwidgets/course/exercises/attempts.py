"""Exercises that run the student's setting, on the same data as in the lesson."""

from typing import Any

import numpy as np

from diagwidgets import Experiment, NeuralNetwork, datasets, wording

Outcome = tuple[bool, str]


def wave_degree(degree: int) -> Outcome:
    return _under(0.1, datasets.noisy_curve(60, seed=2), degree=degree, lam=0)


def wave_lam(lam: float) -> Outcome:
    return _under(0.1, datasets.noisy_curve(60, seed=2), degree=12, lam=lam)


def spiral_width(width: int) -> Outcome:
    if width > 64:
        return False, "That is more than 64 units."
    return _under(0.3, datasets.shapes("spiral", 600), model=NeuralNetwork((width,), lam=0.1))


def false_alarms(count: int) -> Outcome:
    exp = Experiment(datasets.emails(6000), split=(0.4, 0.4, 0.2))
    return count == exp.predictions().thresholds().at(0.5).fp, f"You counted {count}."


def clinic_threshold(threshold: float) -> Outcome:
    point = Experiment(datasets.hypothyroid()).predictions().thresholds().at(threshold)
    precision, recall = wording.number(point.precision), wording.number(point.recall)
    met = point.precision >= 0.9 and point.recall >= 0.75
    return met, f"Precision is {precision} and recall is {recall}."


def houses(size: int) -> Outcome:
    curve = Experiment(datasets.ames(), lam=10, metric="mae").learning_curve([size])
    error = float(np.median(curve.validation))
    return abs(error - 20_000) <= 1000, f"Validation error is {wording.number(error)}."


def _under(limit: float, data: datasets.Dataset, **settings: Any) -> Outcome:
    exp = Experiment(data, **settings)
    found = exp.sweep(lam=[exp.model.lam])
    train, validation = found.train.item(), found.validation.item()
    said = f"{wording.number(train)} in training and {wording.number(validation)} in validation"
    return validation < limit, f"The error is {said}."
