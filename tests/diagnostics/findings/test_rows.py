"""Outliers, drift, skewed probabilities and wrong labels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

import diagwidgets as dw

NOISE = np.random.default_rng(1).normal(size=600)


def test_clean_tables_have_no_findings(line, rare):
    assert dw.Experiment(line, "y").diagnose().findings == ()
    assert dw.Experiment(rare, "y").diagnose().findings == ()


@pytest.mark.parametrize("folds", [None, 3])
@pytest.mark.parametrize("part", ["train", "validation"])
@pytest.mark.parametrize("column", ["a", "y"])
def test_an_outlier_is_named(column, part, folds, line):
    clean = dw.Experiment(line, "y", metric="r2", folds=folds)
    line.loc[row := getattr(clean.split, part)[7], column] = 9999
    d = dw.Experiment(line, "y", metric="r2", folds=folds).diagnose()
    found = d.findings[0]
    assert (found.kind, found.columns, found.positions) == ("outlier", (column,), (row,))
    assert found.error_without == pytest.approx(clean.diagnose().validation, abs=0.01)
    assert repr(d).startswith(f"Outlier. {column!r} is 9999 in row {row},")
    assert d.verdict == "inconclusive" and "may not hold" not in repr(d)


def test_an_outlier_that_does_no_harm_or_is_sealed_is_not(line):
    split = dw.Experiment(line, "y").split
    line.loc[split.test[0], "y"] = line.loc[split.train[0], "d"] = 9999
    assert dw.Experiment(line, "y").diagnose().findings == ()


@pytest.mark.parametrize("value", [1e20, 1e59, 1e80, -1e300])
def test_a_huge_target_is_named(value, line):
    line.loc[row := dw.Experiment(line, "y").split.train[0], "y"] = value
    try:
        said = repr(dw.Experiment(line, "y").diagnose())
    except dw.DataError as error:
        said = str(error)
    assert f"in row {row}," in said


@pytest.mark.parametrize("folds", [None, 3])
@pytest.mark.parametrize(("column", "moved"), [("a", ("a",)), ("y", ("y",))])
def test_drift_names_what_moved(column, moved, folds, line):
    line.loc[360:, column] += 3
    exp = dw.Experiment(line, "y", order_by=np.arange(600), folds=folds)
    d = exp.diagnose()
    assert (d.findings[0].kind, d.findings[0].columns) == ("drift", moved)
    assert repr(d).startswith("Data mismatch") and d.verdict != "good fit"
    spans = exp.drift().over_time
    assert max(span.value for span in spans) > 5 * spans[0].value
    assert dw.plot(exp.drift()).axes[0].get_title(loc="left") == "The error over time"


def test_a_changed_rule_is_drift_in_no_column(line):
    line.loc[360:, "a"] *= -1
    (found,) = dw.Experiment(line, "y", order_by=np.arange(600)).diagnose().findings
    assert found.columns == () and "No column moved" in found.text


def test_drift_in_levels_gaps_and_words(line):
    later = np.arange(600) >= 360
    frame = line.assign(
        shop=np.where(later & (NOISE > 0), "new", "old"),
        d=line.d.mask(later),
        note=[
            f"{'el pedido llega' if x else 'the order came'} on day {i}"
            for i, x in enumerate(later)
        ],
    )
    found = dw.Experiment(frame, "y", order_by=np.arange(600)).drift()
    assert {*found.moved} == {"shop", "d", "note"}
    share = (frame.shop[360:480] == "new").mean()
    assert found.to_frame().distance["shop"] == pytest.approx(share)
    assert dw.Experiment(frame, "y").drift().moved == ()


class Oversampled(LogisticRegression):
    def fit(self, x, y):
        rows = np.append(np.arange(len(y)), np.tile(np.flatnonzero(y), 8))
        return super().fit(x[rows], y[rows])


@pytest.mark.parametrize("keywords", [{}, {"folds": 3}, {"groups": np.arange(2000) // 2}])
@pytest.mark.parametrize("model", [LogisticRegression(class_weight="balanced"), Oversampled()])
def test_skewed_probabilities_are_recalibrated(model, keywords, rare):
    exp = dw.Experiment(rare, "y", model=model, **keywords)
    d, before = exp.diagnose(), exp.predictions()
    assert d.findings[0].kind == "calibration" and d.verdict != "high bias"
    assert "The ranking is fine" in repr(d) and "worse than a constant" in repr(d)
    assert exp.improve()[0].name == "recalibrate"
    exp.go_back(1)
    after = exp.predictions()
    assert before.calibration().off and not after.calibration().off
    auc = [roc_auc_score(p.y_true, p.scores) for p in (before, after)]
    assert auc[0] == pytest.approx(auc[1], abs=0.005) and exp.diagnose().findings == ()


def test_a_large_penalty_is_still_high_bias(rare):
    d = dw.Experiment(rare, "y", lam=1000).diagnose()
    assert (d.verdict, d.findings) == ("high bias", ())


def flipped(classes, share=0.05):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1000, 6))).add_prefix("x")
    y = (frame.to_numpy() @ rng.choice([-1, 1], (6, classes))).argmax(axis=1)
    wrong = rng.random(1000) < share
    return frame.assign(y=np.where(wrong, (y + rng.integers(1, classes, 1000)) % classes, y)), wrong


@pytest.mark.parametrize(
    ("classes", "keywords"), [(2, {}), (3, {}), (2, {"folds": 3}), (2, {"model": LinearSVC()})]
)
def test_flipped_labels_are_counted_and_listed(classes, keywords):
    frame, wrong = flipped(classes)
    exp = dw.Experiment(frame, "y", **keywords)
    found = next(f for f in exp.diagnose().findings if f.kind == "labels")
    suspects, seen = exp.suspect_labels(), np.union1d(exp.split.train, exp.split.validation)
    assert np.array_equal(np.sort(suspects.ranking), seen)
    assert len(suspects.positions) == pytest.approx(wrong[seen].sum(), rel=0.35)
    assert wrong[suspects.positions].mean() > 0.7 < wrong[list(found.positions)].mean()
    listed = suspects.to_frame()
    assert (listed.given != listed.likelier).all()


def test_ordinary_noise_is_called_so(rare, line):
    suspects = dw.Experiment(rare, "y").suspect_labels()
    assert "cannot be told from ordinary noise" in repr(suspects) and len(suspects) < 40
    line.loc[row := dw.Experiment(line, "y").split.train[0], "y"] += 8
    assert dw.Experiment(line, "y").suspect_labels().positions.tolist() == [row]


def test_no_finding_reads_a_test_row():
    frame, _ = flipped(2)
    parts = np.resize(["train", "train", "validation", "test"], 1000)
    spoiled = frame.mask(np.tile((parts == "test")[:, None], 7), 1)
    first, second = (dw.Experiment(f, "y", split=parts) for f in (frame, spoiled))
    for name in "diagnose", "importance", "drift", "suspect_labels":
        a, b = getattr(first, name)(), getattr(second, name)()
        assert repr(a) == repr(b) and a.to_frame().equals(b.to_frame())
        assert dw.plot(a).axes
