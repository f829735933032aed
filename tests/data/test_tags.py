import csv
import os

import pandas as pd
import pytest

import diagwidgets as dw

FRAME = pd.DataFrame({"x": range(40), "w": [i / 7 for i in range(40)], "y": [0, 1] * 20})
TAGS = {3: ("=1+1", "naïve, “so”"), 8: ("007", "NA"), 9: ("'quoted",)}


def tags_of(frame, path):
    tags = dw.Experiment(frame, "y").tags
    tags.attach(path)
    return tags


@pytest.fixture
def path(tmp_path):
    tags_of(FRAME, tmp_path / "tags.csv").replace(TAGS)
    return tmp_path / "tags.csv"


def test_tags_load_again_in_a_new_experiment(path):
    assert tags_of(FRAME[["y", "w", "x"]].astype(float), path).by_row == TAGS


def test_the_stored_format_still_opens(tmp_path):
    (tmp_path / "tags.csv").write_text(
        '"row","label","fingerprint","tag"\n3,"3","r9d9596099601","\'=1+1"\n'
    )
    assert tags_of(FRAME, tmp_path / "tags.csv").by_row == {3: ("=1+1",)}


def test_no_cell_is_a_formula(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not [c for row in csv.reader(file) for c in row if c.startswith(tuple("=+-@"))]


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp1252", ";"), ("utf-16", "\t")])
def test_a_file_saved_again_by_a_spreadsheet_loads(path, encoding, delimiter):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert tags_of(FRAME, path).by_row == TAGS


@pytest.mark.parametrize("other", [FRAME[::-1], FRAME.assign(x=FRAME.x + 1), FRAME[:9]])
def test_a_file_for_other_data_is_never_overwritten(path, other):
    before = path.read_bytes()
    with pytest.raises(dw.DataError, match="left as it is"):
        tags_of(other, path)
    assert path.read_bytes() == before


def test_a_file_that_is_not_tags_is_never_overwritten(tmp_path):
    FRAME.to_csv(tmp_path / "data.csv")
    with pytest.raises(dw.DataError, match="left as it is"):
        dw.ErrorAnalysisTable(FRAME, "y", tags_file=tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == FRAME.to_csv()


def test_a_failed_save_loses_nothing(path, monkeypatch):
    tags, before = tags_of(FRAME, path), path.read_bytes()

    def full(_):
        raise OSError("disk full")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="disk full"):
        tags.change([1], "new")
    assert (path.read_bytes(), tags.by_row) == (before, TAGS)
    assert list(path.parent.iterdir()) == [path]


def test_two_notebooks_on_one_file_keep_each_others_tags(path):
    first, second = tags_of(FRAME, path), tags_of(FRAME, path)
    first.change([1], "mine")
    second.change([2], "yours")
    first.change([9], "'quoted", False)
    assert tags_of(FRAME, path).by_row == {1: ("mine",), 2: ("yours",), 3: TAGS[3], 8: TAGS[8]}


def test_removing_the_last_tag_leaves_a_file_that_loads(path):
    tags_of(FRAME, path).replace({})
    assert tags_of(FRAME, path).by_row == {}
