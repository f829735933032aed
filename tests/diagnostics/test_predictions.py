"""True values and scores that were made elsewhere."""

import numpy as np
import pandas as pd
import pytest

import diagwidgets as dw

Y = np.array([0, 0, 1, 1, 0, 1])
SCORES = np.array([0.1, 0.6, 0.4, 0.9, 0.2, 0.7])
BOTH = np.column_stack([1 - SCORES, SCORES])
WORDS = np.take(["no", "yes"], Y)
SAID = (SCORES >= 0.5).astype(int)


def counts(p):
    point = p.thresholds().at(p.threshold)
    return point.tp, point.fp, point.fn, point.tn


FORMS = {
    "0 and 1": (Y, SCORES, {}),
    "±1": (2 * Y - 1, SCORES, {}),
    "bool": (Y == 1, SCORES, {}),
    "digits as text": (Y.astype(str), SCORES, {}),
    "words": (WORDS, SCORES, {"positive": "yes"}),
    "columns": (Y[:, None], SCORES[:, None], {}),
    "two columns": (Y, BOTH, {}),
    "positive in the first column": (np.take(["z", "a"], Y), BOTH[:, ::-1], {"positive": "a"}),
    "named columns": (WORDS, pd.DataFrame({"yes": SCORES, "no": 1 - SCORES}), {"positive": "yes"}),
    "classes": (Y, BOTH[:, ::-1], {"classes": [1, 0]}),
    "another order": (pd.Series(Y), pd.Series(SCORES)[::-1], {}),
    "margins": (Y, 4 * SCORES - 2, {}),
    "percentages": (Y, 100 * SCORES, {}),
    "hard 0 and 1": (Y, SAID, {}),
    "hard words": (WORDS, np.take(["no", "yes"], SAID), {"positive": "yes"}),
    "hard 2 and 1": (2 - Y, 2 - SAID, {"positive": 1}),
    "a weight of 0": ([*Y, 1], [*SCORES, np.nan], {"weights": [1] * 6 + [0]}),
    "no true value": ([*Y, None], [*SCORES, 0.9], {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_counts(form):
    y, scores, keywords = FORMS[form]
    assert counts(dw.Predictions(y, scores, **keywords)) == (2, 1, 1, 2)


def test_margins_are_kept_as_they_are():
    p = dw.Predictions([0, 1], [-2, 1.5])
    assert (p.threshold, p.scores.tolist(), p.thresholds().best().threshold) == (0, [-2, 1.5], 1.5)


def test_tied_scores_move_together():
    curve = dw.Predictions([1, 0, 0, 0], [0.5] * 4).thresholds()
    assert (curve.at(0.5).precision, curve.at(0.5).recall) == (0.25, 1)
    assert np.isnan(curve.at(0.51).precision)


@pytest.mark.parametrize(
    ("y", "scores"), [([1, 0, 0], [1e-10, 0, 0]), ([0, 0, 1, 1], [0.001, 0.002, 0.003, 0.9])]
)
def test_every_distinct_score_is_a_threshold(y, scores):
    assert dw.Predictions(y, scores).thresholds().best().f1 == 1


def test_with_no_positive_row_recall_is_undefined():
    for p in dw.Predictions([0, 0], [0.1, 0.9]), dw.Predictions(["n", "n"], [0.1, 0.9], None, "y"):
        assert np.isnan(p.thresholds().at(0.5).recall)


@pytest.mark.parametrize("labels", [[0, 1, 2], ["cat", "ant", "Zebra"]])
def test_predicted_labels_of_many_classes(labels):
    y, said = np.take(labels, [0, 1, 2] * 6), np.take(labels, [0, 1, 1] * 6)
    p = dw.Predictions(y, said)
    assert p.task == "multiclass"
    assert p.to_frame().predicted.tolist() == said.tolist()


def test_whole_numbers_are_still_a_quantity():
    assert dw.Predictions(np.arange(30), np.arange(30)[::-1]).task == "regression"
    assert dw.Predictions([0, 1, 2] * 6, [0.2, 1.1, 1.7] * 6).task == "regression"


def test_the_arguments_are_copied():
    y, scores, rows = Y.copy(), SCORES.copy(), pd.DataFrame({"x": Y})
    p = dw.Predictions(y, scores, rows)
    y[:], scores[:], rows.loc[:, "x"] = 0, 0, 0
    assert counts(p) == (2, 1, 1, 2)
    assert p.rows.x.tolist() == Y.tolist()


def test_a_column_with_two_readings_still_describes_the_rows():
    rows = pd.DataFrame({"day": ["01/02/2024", "01/03/2024"] * 3})
    assert dw.Predictions(Y, SCORES, rows).columns["day"].kind == "category"


@pytest.mark.parametrize(
    ("y", "scores", "keywords", "cause"),
    [
        (WORDS, SCORES, {}, "positive="),
        (Y + 1, SCORES, {}, "positive="),
        (WORDS, BOTH, {}, "positive="),
        (Y, np.where(Y, SCORES, np.nan), {}, "NaN or infinite in rows 0, 1, 4"),
        (pd.Series([0, 1], ["p", "q"]), [0.1, None], {}, "rows 'q'"),
        (Y, SCORES[:5], {}, "6 rows but 5"),
        (Y, ["high"] * 6, {}, "must be numbers"),
        (Y, np.ones((6, 3)), {}, "classes="),
        (Y, SCORES, {"weights": -Y}, "rows 2, 3, 5"),
        ([], [], {}, "empty"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(y, scores, keywords, cause):
    with pytest.raises(dw.DataError, match=cause):
        dw.Predictions(y, scores, **keywords)


@pytest.mark.parametrize(("low", "high"), [(0, 1 + 2e-16), (-1e-17, 1), (0, 1 + 1.2e-7)])
def test_probabilities_that_stray_by_rounding(low, high):
    p = dw.Predictions([0, 0, 0, 1], [low, 0.1, 0.2, high])
    assert (p.threshold, p.notes) == (0.5, ())
