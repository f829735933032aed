"""The bundled sets and the generators."""

import re

import numpy as np
import pytest

import diagwidgets as dw
from diagwidgets import datasets


@pytest.mark.parametrize(
    ("name", "shape", "task"),
    [
        ("auto_mpg", (392, 9), "regression"),
        ("ames", (2930, 74), "regression"),
        ("hypothyroid", (3163, 26), "binary"),
        ("wdbc", (569, 31), "binary"),
        ("digits", (1797, 65), "multiclass"),
        ("penguins", (344, 8), "multiclass"),
    ],
)
def test_bundled_sets(name, shape, task):
    dataset = getattr(datasets, name)()
    assert dataset.frame.shape == shape
    assert re.search("CC BY 4.0|CC0|MIT licence", dataset.credit)
    assert dataset.credit in repr(dataset)
    assert dw.Experiment(dataset).task == task


def test_none_is_a_category_in_ames():
    assert not datasets.ames().frame.isna().any(axis=None)


@pytest.mark.parametrize("name", ["noisy_curve", "shapes", "screening", "emails"])
def test_generators_are_seeded_and_say_that_they_are_not_real(name):
    first, other = (getattr(datasets, name)(n=500, seed=seed) for seed in (1, 2))
    assert eval(first.code).frame.equals(first.frame)
    assert not first.frame.equals(other.frame)
    assert "not real" in first.credit
    with pytest.raises(ValueError, match="n must be"):
        getattr(datasets, name)(n=0)


def test_the_curve_knows_its_truth_and_noise():
    curve = datasets.noisy_curve(5000, noise=0.5)
    assert np.std(curve.frame.y - curve.truth(curve.frame)) == pytest.approx(0.5, rel=0.05)


def test_screening_has_its_prevalence():
    assert datasets.screening(2000, prevalence=0.01).frame.disease.sum() == 20


def test_only_keeps_the_target():
    cars = datasets.auto_mpg().only("horsepower")
    assert list(cars.frame) == ["horsepower", "mpg"]
    assert eval(cars.code).frame.equals(cars.frame)
    with pytest.raises(dw.DataError, match="Did you mean 'horsepower'"):
        datasets.auto_mpg().only("horse_power")


def test_a_first_spam_classifier_makes_instructive_mistakes():
    emails = datasets.emails()
    exp = dw.Experiment(emails, columns=["subject", "body"])

    def mistakes():
        p = exp.predictions()
        return emails.frame.kind[p.positions[p.wrong]].value_counts()

    first = mistakes()
    assert first.drop("ham").idxmax() == "password stealing"
    exp.update(columns=None)
    assert "kind" not in exp.columns
    assert mistakes().sum() < first.sum() / 2


def test_predicting_the_kind_of_spam_gives_up_the_label():
    assert "spam" not in dw.Experiment(datasets.emails(200), "kind").columns
