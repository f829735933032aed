"""Rows to predict are read as the Experiment's own rows were."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import diagwidgets as dw


@pytest.fixture(scope="module")
def penguins():
    frame = dw.datasets.penguins().frame
    return frame, dw.Experiment(frame, "body_mass_g").fit()


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: rows[rows.columns[::-1]],
        lambda rows: rows.drop(columns="body_mass_g"),
        lambda rows: rows.drop(columns="body_mass_g").to_numpy(),
        lambda rows: rows.assign(island=rows.island.str.upper(), year=rows.year.astype(str)),
        lambda rows: rows.iloc[0],
        lambda rows: rows.iloc[0].to_dict(),
        pl.from_pandas,
    ],
)
def test_any_form_of_a_row(form, penguins):
    frame, fit = penguins
    np.testing.assert_allclose(fit.predict(form(frame[:1])), fit.predict(frame)[:1])


def test_a_missing_column_is_named(penguins):
    frame, fit = penguins
    with pytest.raises(dw.DataError, match="no column 'island'"):
        fit.predict(frame.drop(columns="island"))


@pytest.mark.parametrize(
    ("write", "new", "value"),
    [
        (lambda x: f"{x * 100:,}", "1,200", 12),
        (lambda x: f"{x},0", "1,200", 1.2),
        (lambda x: f"{pd.Timestamp('2024') + pd.Timedelta(days=x):%d/%m/%Y}", "01/02/2024", 31),
        (lambda x: f"{x // 60}:{x % 60:02}", "1:30", 90),
    ],
)
def test_a_doubtful_cell_means_what_it_did_in_training(write, new, value):
    x = np.arange(100)
    fit = dw.Experiment(pd.DataFrame({"c": map(write, x.tolist())}), x, lam=0).fit()
    assert fit.predict({"c": new}) == pytest.approx([value])
