"""Work past a limit is refused by counting, before anything of that size exists."""

import tracemalloc

import numpy as np
import pytest

import diagwidgets as dw

WIDE = np.random.default_rng(0).normal(size=(500, 21))


def zeros(*shape):
    """An array that takes no memory until it is copied."""
    return np.broadcast_to(0.0, shape)


REFUSALS = {
    "3,108,104 polynomial terms.*Lower the degree": lambda exp: exp.update(degree=8),
    "Degree 8 on 20 numeric columns": lambda exp: dw.Experiment(WIDE, -1, degree=8),
    "polynomial terms": lambda exp: exp.sweep(degree=[3, 8]),
    "30,000,000 rows.*sample": lambda exp: dw.Experiment(zeros(30_000_000, 2), -1),
    "50,000 columns.*sparse": lambda exp: dw.Experiment(zeros(100, 50_000), -1),
    "1,000,000,000 cells": lambda exp: dw.Experiment(zeros(1_000_000, 1000), -1),
    "500 classes": lambda exp: dw.Experiment(WIDE, -1, task="multiclass"),
    "fits.*fewer sizes or repeats": lambda exp: exp.learning_curve(repeats=10**6),
    "weights": lambda exp: exp.update(model=dw.NeuralNetwork(hidden=(4000, 4000))),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refused_before_allocating(message):
    exp = dw.Experiment(WIDE, -1)
    tracemalloc.start()
    try:
        with pytest.raises(dw.DataError, match=message):
            REFUSALS[message](exp)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20 * WIDE.nbytes


def test_many_rows_of_many_classes_are_refused_before_any_fit():
    x = np.arange(400_000.0)
    with pytest.raises(dw.DataError, match=r"48,000,000 scores.*fewer rows or classes"):
        dw.Experiment(np.sin(x), x % 200, task="multiclass")
