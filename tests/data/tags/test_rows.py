"""Tags follow their rows when the table changes, and never land on another row."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import diagwidgets as dw

ROWS = list(range(3, 90, 3))
TAGS = {row: (f"was {row}",) for row in ROWS}


def table(width=0):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=100),
            "age": rng.integers(20, 60, 100),
            "town": rng.choice(["Ely", "NA", "São Paulo", None], 100),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, 100), "D"),
            "vip": rng.random(100) < 0.5,
            "y": rng.choice(["no", "yes"], 100),
        }
    )
    return frame.join(pd.DataFrame(rng.integers(0, 2, (100, width))).add_prefix("c"))


def expected(index):
    return {i: TAGS[row] for i, row in enumerate(index) if row in TAGS}


def flipped(frame):
    return frame.assign(y=frame.y.mask(frame.index == 6, "no" if frame.y[6] == "yes" else "yes"))


EDITS = {
    "sorted": lambda f: f.sort_values("x"),
    "a row dropped": lambda f: f.drop(1),
    "a tagged row dropped": lambda f: f.drop(6),
    "rows added": lambda f: pd.concat([f.assign(x=f.x + 9).set_axis(range(100, 200)), f]),
    "a column added": lambda f: f.assign(new=f.x**2),
    "a column put first": lambda f: pd.concat([f.x.rename("new"), f], axis=1),
    "a column dropped": lambda f: f.drop(columns="age"),
    "a column renamed": lambda f: f.rename(columns={"x": "z"}),
    "a column rescaled": lambda f: f.assign(x=f.x * 100),
    "columns reversed": lambda f: f.iloc[:, ::-1],
    "other dtypes": lambda f: f.astype({"age": float, "town": "category", "vip": int}),
    "a label corrected": flipped,
    "a cell corrected": lambda f: f.assign(age=f.age.mask(f.index == 6, 99)),
    "all at once": lambda f: flipped(f).drop([1, 9]).assign(new=1.5).sort_values("age"),
}


@pytest.mark.parametrize("width", [0, 40])
@pytest.mark.parametrize("edit", EDITS)
def test_tags_follow_their_rows(edit, width, opened):
    opened(table(width)).replace(TAGS)
    edited = EDITS[edit](table(width))
    for frame in edited, edited.reset_index(drop=True):
        tags = opened(frame)
        assert tags.by_row == expected(edited.index)
        assert len(tags.status.unmatched) == len(TAGS) - len(tags.by_row)


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray, sparse.csr_array])
def test_one_hot_and_sparse_rows_are_told_apart(form, opened):
    hot, y, order = np.eye(100), np.arange(100) % 2, np.random.default_rng(0).permutation(100)[:90]
    opened(form(hot), y).replace(TAGS)
    assert opened(form(hot[order]), y[order]).by_row == expected(order)


def test_the_same_csv_read_by_pandas(opened, tmp_path):
    frame = table().assign(
        paid=[f"${x:,}" for x in range(950, 1050)], code=[f"{x:05}" for x in range(100)],
        long=2**60 + np.arange(100),
    )  # fmt: skip
    frame.to_csv(tmp_path / "data.csv", index=False, date_format="%d %b %Y")
    opened(tmp_path / "data.csv").replace(TAGS)
    assert opened(pd.read_csv(tmp_path / "data.csv")[::-1]).by_row == expected(range(99, -1, -1))


def test_rows_that_look_alike(opened):
    frame = pd.DataFrame({"x": np.arange(40) // 4, "y": [0, 0, 1, 1] * 10})
    opened(frame).replace({0: "a", 1: "b", 6: "c"})
    assert opened(frame[::-1]).by_row == {39: ("a",), 38: ("b",), 33: ("c",)}
    assert opened(frame.drop(1)).by_row == {0: ("a",), 5: ("c",)}
    corrected = frame.assign(y=frame.y.mask(frame.index == 1, 1))
    assert opened(corrected).by_row == {0: ("a",), 1: ("b",), 6: ("c",)}
    renumbered = opened(frame[::-1].reset_index(drop=True)).by_row
    assert {38, 39} < set(renumbered) < {38, 39, 32, 33}  # each on a copy of its own


@pytest.mark.parametrize("seed", range(10))
def test_a_tag_never_lands_on_a_row_that_differs(seed, opened):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, 3, (100, 4)), columns=list("abcd"))
    frame["y"] = rng.integers(0, 2, 100)
    opened(frame).replace(TAGS)
    changed = frame.sample(70, random_state=seed).reset_index(drop=True)
    found = opened(changed).by_row
    assert len(found) >= 12
    for row, tags in found.items():
        assert all(changed.iloc[row].equals(frame.iloc[int(tag[4:])]) for tag in tags)


def test_unmatched_tags_stay_in_the_file_and_are_reported(opened):
    opened(table()).replace(TAGS)
    tags = opened(table().drop(6))
    assert tags.status.unmatched == (("6", "was 6"),)
    assert "'was 6' on row 6" in tags.status.notes[0]
    tags.replace({0: "new"})
    assert opened(table()).by_row == {0: ("new",), 6: ("was 6",)}


def test_tags_of_another_table_match_nothing(opened):
    opened(table()).replace(TAGS)
    tags = opened(dw.datasets.penguins().frame, "species")
    assert (tags.by_row, len(tags.status.unmatched)) == ({}, len(TAGS))


def test_another_target_keeps_the_tags(opened):
    opened(table()).replace(TAGS)
    assert opened(table(), "age").by_row == TAGS
