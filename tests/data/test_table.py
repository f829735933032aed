"""Whatever holds the rows, the answer is the same, and it is the Experiment's own."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

import diagwidgets as dw


def scores(*arguments, **keywords):
    return dw.Experiment(*arguments, **keywords).predictions().scores


FORMS = {
    "polars": lambda f: (pl.from_pandas(f), "y"),
    "lazy polars": lambda f: (pl.from_pandas(f).lazy(), "y"),
    "polars target": lambda f: (pl.from_pandas(f[["a", "b"]]), pl.Series(f.y)),
    "arrow": lambda f: (pa.table(f), "y"),
    "arrow dtypes": lambda f: (f.convert_dtypes(dtype_backend="pyarrow"), "y"),
    "nullable dtypes": lambda f: (f.convert_dtypes(), "y"),
    "objects": lambda f: (f.astype(object), "y"),
    "arrays": lambda f: (f[["a", "b"]].to_numpy(), f.y.to_numpy()),
    "array with its target": lambda f: (f.to_numpy(), 2),
    "array with its target last": lambda f: (f.to_numpy(), -1),
    "lists": lambda f: (f[["a", "b"]].to_numpy().tolist(), f.y.tolist()),
    "dict of columns": lambda f: (f.to_dict("list"), "y"),
    "list of dicts": lambda f: (f.to_dict("records"), "y"),
    "records": lambda f: (f.to_records(index=False), "y"),
    "y of shape (n, 1)": lambda f: (f[["a", "b"]], f[["y"]].to_numpy()),
    "y as a frame": lambda f: (f[["a", "b"]], f[["y"]]),
    "y as an iterator": lambda f: (f[["a", "b"]], map(int, f.y)),
    "y left in the frame": lambda f: (f, f.y),
    "a list of one name": lambda f: (f, ["y"]),
    "another letter case": lambda f: (f.rename(columns={"y": " Y "}), "y"),
    "two levels of names": lambda f: (pd.concat({"t": f}, axis=1), ("t", "y")),
    "a shuffled index": lambda f: (f.set_axis(f.index[::-1] * 3), "y"),
    "a repeated index": lambda f: (f.set_axis(f.index % 3), "y"),
    "y in another order": lambda f: (f[["a", "b"]], f.y.sample(frac=1, random_state=0)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_scores(form, frame):
    np.testing.assert_array_equal(scores(*FORMS[form](frame)), scores(frame, "y"))


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "xlsx"])
def test_a_file_gives_the_same_scores(suffix, frame, tmp_path):
    path = tmp_path / f"rows.{suffix}"
    write = {"parquet": frame.to_parquet, "xlsx": frame.to_excel}.get(suffix, frame.to_csv)
    write(path)  # with the index, as people do
    np.testing.assert_allclose(scores(path, "y"), scores(frame, "y"), rtol=1e-12)


def test_mixed_polars_columns_are_read_as_in_pandas(frame, rng):
    frame = frame.assign(
        kind=pd.Categorical(rng.choice(["u", "v", None], 200)),
        day=pd.date_range("2024", periods=200),
        flag=pd.array(rng.choice([True, False, None], 200), "boolean"),
    )
    polars = pl.from_pandas(frame).with_columns(both=pl.struct("a", "b"))
    np.testing.assert_array_equal(scores(polars, "y"), scores(frame, "y"))


def test_the_users_own_labels_are_shown(frame):
    exp = dw.Experiment(frame.set_axis([5, 9, 2, 2] * 50), "y")
    shown = exp.predictions().to_frame()
    assert shown.index.tolist() == [[5, 9, 2, 2][i % 4] for i in exp.split.validation]
    assert shown.actual.tolist() == frame.y[exp.split.validation].tolist()


def test_a_target_is_never_mispaired(frame):
    x = frame[["a", "b"]]
    with pytest.raises(dw.DataError, match="mispaired"):
        dw.Experiment(x.set_axis(x.index + 7), frame.y)
    with pytest.raises(dw.DataError, match="mispaired"):
        dw.Experiment(x.set_axis(x.index // 2), frame.y.set_axis(x.index[::-1] // 2))


def test_a_sparse_matrix_stays_sparse(rng):
    y = rng.integers(0, 2, 3000)
    words = rng.integers(0, 200_000, (3000, 20))
    texts = [
        " ".join(f"w{w}" for w in row) + " buy" * spam for row, spam in zip(words, y, strict=True)
    ]
    matrix = TfidfVectorizer().fit_transform(texts)
    given = []

    class Spy:
        def fit(self, x, y):
            given.append(x)

        def predict(self, x):
            return np.zeros(x.shape[0], int)

    exp = dw.Experiment(matrix, y)
    assert exp.predictions().thresholds().roc_auc > 0.99
    exp.update(model=Spy())
    exp.fit()
    assert sparse.issparse(given[0])
    assert (given[0] != matrix[exp.split.train]).nnz == 0


@pytest.mark.parametrize("form", ["frame", "view", "array", "sparse", "texts"])
def test_later_changes_to_the_rows_change_nothing(form, frame):
    def make():
        x, y = frame[["a", "b"]].to_numpy(copy=True), frame.y.to_numpy(copy=True)
        data = {
            "frame": pd.DataFrame(x),
            "view": pd.DataFrame(x, copy=False),
            "array": x,
            "sparse": sparse.csr_array(x),
            "texts": np.array(
                [f"w{int(a * 2) + 9} and v{i}" for i, a in enumerate(frame.a)], object
            ),
        }[form]
        return data, x, y

    data, x, y = make()
    exp = dw.Experiment(data, y)
    x[:], y[:] = 0, 0
    if form == "sparse":
        data.data[:] = 0
    else:
        data[:] = "gone" if form == "texts" else 0
    expected = dw.Experiment(make()[0], frame.y.to_numpy()).predictions()
    np.testing.assert_array_equal(exp.predictions().scores, expected.scores)
    pd.testing.assert_frame_equal(exp.predictions().rows, expected.rows)


def test_the_users_frame_is_left_alone(frame):
    frame = frame.assign(c=[" 1,5", "n/a"] * 100, d=["Yes ", "yes"] * 100, b=[np.inf, 1.0] * 100)
    before = frame.copy()
    dw.Experiment(frame, "y").learning_curve(repeats=1)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("data", "target", "cause"),
    [
        (pd.DataFrame({"y": []}), "y", "no rows"),
        (pd.DataFrame([[1, 2, 3]], columns=["a", "a", "y"]), "y", "named 'a'"),
        (pd.DataFrame({"a": [1], "price": [2]}), "prize", "Did you mean 'price'"),
        (pd.DataFrame({"a": [1] * 3, "b": 2}), ["a", "b"], "Name one column"),
        (np.zeros((9, 4, 4)), range(9), r"shape \(9, 4, 4\)"),
        (np.zeros((9, 2)), range(8), "9 rows but 8 values"),
        (np.zeros((9, 2)), np.zeros((9, 2)), "one value per row"),
        ([[1, 2], [3]], [0, 1], "differ in length"),
        (sparse.csr_array([[np.nan], [1]]), [0, 1], "NaN"),
        (np.ones((9, 2), complex), range(9), "complex"),
        (np.ones((9, 2)), range(9), "no features"),
    ],
)
def test_unusable_data_is_refused_with_its_cause(data, target, cause):
    with pytest.raises(dw.DataError, match=cause):
        dw.Experiment(data, target)
