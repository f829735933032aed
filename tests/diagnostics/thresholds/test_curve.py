"""Counts, areas, best thresholds and intervals, against scikit-learn, scipy and brute force."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics

import diagwidgets as dw


def scored(n=400, seed=0, digits=2, prevalence=0.25):
    """Labels and scores; rounding makes ties."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < prevalence).astype(int)
    return y, expit(rng.normal(2 * y - 1.5)).round(digits)


def counts(point):
    return point.tn, point.fp, point.fn, point.tp


@pytest.fixture(params=["plain", "weighted"])
def case(request):
    y, scores = scored()
    weights = np.random.default_rng(1).uniform(0.2, 3, len(y))
    weights = None if request.param == "plain" else weights
    return dw.Predictions(y, scores, weights=weights).thresholds(), y, scores, weights


def test_curve_and_areas(case):
    curve, y, scores, w = case
    precision, recall, thresholds = metrics.precision_recall_curve(y, scores, sample_weight=w)
    table = curve.to_frame()
    np.testing.assert_array_equal(table.threshold, thresholds)
    np.testing.assert_allclose(table.precision, precision[:-1])
    np.testing.assert_allclose(table.recall, recall[:-1])
    areas = metrics.average_precision_score, metrics.roc_auc_score
    expected = [area(y, scores, sample_weight=w) for area in areas]
    assert [curve.average_precision, curve.roc_auc] == pytest.approx(expected)


def test_a_score_equal_to_the_threshold_is_positive(case):
    curve, y, scores, w = case
    point, said = curve.at(scores[0]), scores >= scores[0]
    assert counts(point) == pytest.approx(
        metrics.confusion_matrix(y, said, sample_weight=w).ravel()
    )
    assert point.f1 == pytest.approx(metrics.f1_score(y, said, sample_weight=w))
    assert point.accuracy == pytest.approx(metrics.accuracy_score(y, said, sample_weight=w))


def merit(goal, y, said, w):
    w = np.ones(len(y)) if w is None else w
    tp, fp, fn = w @ (said & (y == 1)), w @ (said & (y == 0)), w @ (~said & (y == 1))
    precision, recall = tp / max(tp + fp, 1e-300), tp / (tp + fn)
    if "fp_cost" in goal:
        return -(goal["fp_cost"] * fp + goal["fn_cost"] * fn)
    if "min_precision" in goal:
        return recall if precision >= goal["min_precision"] else -np.inf
    if "min_recall" in goal:
        return precision if recall >= goal["min_recall"] else -np.inf
    square = goal.get("beta", 1) ** 2
    return (1 + square) * precision * recall / max(square * precision + recall, 1e-300)


GOALS = [
    {},
    {"beta": 0.5},
    {"beta": 3},
    {"min_precision": 0.6},
    {"min_recall": 0.9},
    {"fp_cost": 1, "fn_cost": 10},
    {"fp_cost": 1000, "fn_cost": 1},
]


@pytest.mark.parametrize("goal", GOALS, ids=str)
def test_best_is_the_best_of_every_threshold(case, goal):
    curve, y, scores, w = case
    most = max(merit(goal, y, scores >= t, w) for t in [*np.unique(scores), 2])
    best = curve.best(**goal)
    assert merit(goal, y, scores >= best.threshold, w) == pytest.approx(most)
    assert best.as_good[0] <= best.threshold <= best.as_good[1]


@pytest.mark.parametrize("goal", GOALS, ids=str)
@pytest.mark.parametrize("digits", [1, 2])
def test_best_among_many_scores(goal, digits):
    y, scores = scored(60_000, digits=digits, prevalence=0.05)
    most = max(merit(goal, y, scores >= t, None) for t in [*np.unique(scores), 2])
    best = dw.Predictions(y, scores).thresholds().best(**goal)
    said = scores >= best.threshold
    assert merit(goal, y, said, None) == pytest.approx(most)
    assert counts(best) == tuple(np.bincount(2 * y + said, minlength=4))


def test_as_good_holds_the_true_optimum_and_narrows_with_rows():
    def span(n, seed):
        rng = np.random.default_rng(seed)
        chance = rng.random(n)  # for true chances, the cheapest threshold is 1 / (1 + 3)
        curve = dw.Predictions(rng.random(n) < chance, chance).thresholds()
        return curve.best(fp_cost=1, fn_cost=3).as_good

    few, many = (np.array([span(n, seed) for seed in range(40)]) for n in (300, 10_000))
    assert np.mean((few[:, 0] <= 0.25) & (few[:, 1] >= 0.25)) >= 0.85
    assert np.diff(many).mean() < np.diff(few).mean() / 2


def test_as_good_under_a_floor_keeps_to_it_and_to_a_like_precision():
    curve = dw.Experiment(dw.datasets.hypothyroid()).predictions().thresholds()
    best = curve.best(min_recall=0.9)
    ends = curve.at(best.as_good)
    assert ends.recall.min() >= 0.9
    assert ends.precision.min() >= best.interval("precision").low


def test_intervals_are_exact_binomial():
    point = dw.Predictions(*scored()).thresholds().at(0.4)
    for name, misses in ("precision", point.fp), ("recall", point.fn):
        exact = binomtest(point.tp, point.tp + misses).proportion_ci()
        assert point.interval(name)[1:] == pytest.approx(tuple(exact))


def test_f1_interval_is_near_the_bootstrap():
    y, scores = scored(2000)
    point = dw.Predictions(y, scores).thresholds().at(0.4)
    draws = np.random.default_rng(0).multinomial(2000, np.array(counts(point)) / 2000, 5000)
    _, fp, fn, tp = draws.T
    expected = np.quantile(2 * tp / (2 * tp + fp + fn), [0.025, 0.975])
    assert point.interval("f1")[1:] == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("name", ["precision", "recall", "f1", "accuracy"])
def test_copies_in_a_group_and_larger_weights_add_no_certainty(name):
    y, scores = scored()
    groups = np.repeat(np.arange(len(y)), 5)
    plain, grouped, heavy = (
        p.thresholds().at(0.4).interval(name)
        for p in (
            dw.Predictions(y, scores),
            dw.Predictions(y[groups], scores[groups], groups=groups),
            dw.Predictions(y, scores, weights=np.full(len(y), 5)),
        )
    )
    assert grouped == pytest.approx(plain)
    assert heavy == pytest.approx(plain)


def test_another_prevalence_is_the_same_as_more_negatives():
    y, scores = scored()
    weights = np.where(y == 1, 0.01 / y.mean(), 0.99 / (1 - y.mean()))
    curve = dw.Predictions(y, scores).thresholds()
    rare = curve.for_prevalence(0.3).for_prevalence(0.01)
    expected = metrics.precision_score(y, scores >= 0.4, sample_weight=weights)
    value, low, high = rare.at(0.4).interval("precision")
    assert low < value == pytest.approx(expected)
    assert value < high < curve.at(0.4).precision
    assert rare.at(0.4).interval("recall") == curve.at(0.4).interval("recall")
    assert rare.prevalence == pytest.approx(0.01)


def test_flagging_nothing_leaves_precision_undefined():
    point = dw.Predictions(*scored()).thresholds().at(2)
    assert np.isnan(point.precision)
    assert (point.recall, point.f1) == (0, 0)
    assert "precision is undefined" in repr(point)


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"fp_cost": 1}, "one goal"),
        ({"beta": 2, "min_recall": 0.5}, "one goal"),
        ({"min_recall": 90}, "from 0 to 1"),
        ({"beta": -1}, "0 or more"),
        ({"min_precision": 0.9}, "highest precision is 0.667"),
    ],
)
def test_impossible_goals_are_refused(goal, message):
    with pytest.raises(ValueError, match=message):
        dw.Predictions([0, 1, 1, 0], [0.1, 0.4, 0.6, 0.9]).thresholds().best(**goal)


def test_published_islr_confusion_counts(reference):
    frame = reference("islr_default_lda_scores")
    curve = dw.Predictions(frame["default"], frame["lda_score"]).thresholds()
    assert counts(curve.at(0.5)) == (9644, 23, 252, 81)
    assert counts(curve.at(0.2)) == (9432, 235, 138, 195)


def test_published_rocr_area(reference):
    frame = reference("rocr_simple")
    curve = dw.Predictions(frame["labels"], frame["predictions"]).thresholds()
    assert curve.roc_auc == pytest.approx(0.8341875, abs=5e-8)
