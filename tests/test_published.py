"""Values that others have published, reproduced through the public interface."""

import numpy as np
import pandas as pd
import pytest

import diagwidgets as dw


def ex5_table(reference, name, least):
    tables = reference("ex5_tables")
    return tables[(tables["table"] == name) & (tables["m_or_lambda"] >= least)]


def test_ex5_linear_learning_curve(reference):
    table = ex5_table(reference, "linear_learning_curve", 2)
    exp = dw.Experiment(reference("ex5"), "y", split="split", lam=0)
    curve = exp.learning_curve(table["m_or_lambda"], shuffle=False)
    np.testing.assert_allclose(curve.train[:, 0], table["published_train"], atol=1e-6)
    np.testing.assert_allclose(curve.validation[:, 0], table["published_val"], atol=1e-6)


def test_ex5_validation_curve_and_test_error(reference):
    rows, table = reference("ex5"), ex5_table(reference, "poly8_validation_curve", 0)
    powers = pd.DataFrame({f"x^{k}": rows["x"] ** k for k in range(1, 9)})
    exp = dw.Experiment(powers, rows["y"], split=rows["split"], lam=3 * 12 / 11)
    swept = exp.sweep(lam=table["m_or_lambda"] * 12 / 11)  # the course scales with ddof=1
    found = np.column_stack([swept.train, swept.validation])
    np.testing.assert_allclose(found, table[["exact_train", "exact_val"]], rtol=1e-7)
    converged = (table["m_or_lambda"] >= 0.1).to_numpy()
    published = table[["published_train", "published_val"]]
    np.testing.assert_allclose(found[converged], published[converged], atol=1e-5)
    assert exp.evaluate().value == pytest.approx(3.8599, abs=5e-5)


def on_every_row(frame, target, **settings):
    """An Experiment that trains on all of the frame, and validates on a copy of it."""
    split = ["train"] * len(frame) + ["validation"] * len(frame)
    return dw.Experiment(pd.concat([frame, frame]), target, split=split, lam=0, **settings)


@pytest.mark.parametrize(
    ("name", "degree"),
    [("norris", 1), ("pontius", 2), ("longley", 1), ("wampler1", 5), ("wampler2", 5)],
)
def test_nist(reference, name, degree):
    frame, table = reference(f"nist_{name}"), reference("nist_certified")
    certified = table[table["dataset"] == name].set_index("quantity")["certified"]
    exp = on_every_row(frame, "y", degree=degree)
    np.testing.assert_allclose(exp.fit().coefficients, certified.filter(regex="^B"), rtol=1e-8)
    residual_sum = exp.sweep(lam=[0]).train[0] * 2 * len(frame)
    assert residual_sum == pytest.approx(certified["residual_ss"], rel=1e-8, abs=1e-14)


def test_islr_default(reference):
    exp = on_every_row(reference("islr_default"), "default", columns="balance")
    np.testing.assert_allclose(exp.fit().coefficients, [-10.651331, 0.00549892], rtol=1e-6)


def test_esl_prostate(reference):
    frame = reference("esl_prostate")
    split = np.where(frame.pop("train") == 1, "train", "test")
    exp = dw.Experiment(frame, "lpsa", split=split, folds=10, lam=0, metric="mse")
    assert exp.evaluate().value == pytest.approx(0.521, abs=5e-4)


def test_esl_spam(reference):
    frame = reference("esl_spam")
    split = np.where(frame.pop("test") == 1, "validation", "train")
    found = dw.Experiment(frame, frame.columns[-1], split=split, lam=0).predictions()
    assert (found.wrong.sum(), len(found)) == (117, 1536)


def test_spamassassin_headers_beat_the_body(reference):
    frame = reference("spamassassin_features")
    exp = dw.Experiment(frame, "spam", ignore=["group", "number"])
    swept = exp.sweep(columns=[frame.filter(like=part).columns for part in ("hdr_", "body_")])
    assert swept.validation[0] < swept.validation[1] - 3 * swept.standard_error
