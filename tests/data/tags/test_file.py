"""The tags file outlives other processes, spreadsheets, hand edits and releases."""

import csv
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import diagwidgets as dw

FRAME = pd.DataFrame({"x": range(40), "w": [i / 7 for i in range(40)], "y": [0, 1] * 20})
TAGS = {
    3: ("=1+1", "naïve, “so”"),
    8: ("007", "NA", "1/2", "TRUE", "1e5", "Mar 3"),
    9: ("'quoted",),
}


@pytest.fixture
def saved(opened):
    tags = opened(FRAME)
    tags.replace(TAGS)
    return tags


def rewrite(path, edit=list, encoding="utf-8", delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = edit(list(csv.reader(file)))
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


FIRST_FORMAT = '\ufeff"row","label","fingerprint","tag"\r\n'


@pytest.mark.parametrize(
    ("data", "target", "lines", "tags"),
    [
        (lambda: FRAME, "y", ['3,"3","r9d9596099601","\'=1+1"'], {3: ("=1+1",)}),
        (lambda: FRAME[["x", "w"]], FRAME.y, ['3,"3","r9d9596099601","007"'], {3: ("007",)}),
        (lambda: FRAME[::-1], "y", ['3,"3","r9d9596099601","moved"'], {36: ("moved",)}),
        (lambda: FRAME.to_numpy()[1:], -1, ['3,"3","r9d9596099601","moved"'], {2: ("moved",)}),
        (
            dw.datasets.hypothyroid,
            None,
            ['15,"15","r7daef4f7dcda","no TSH"', '837,"837","rcffdcdbf98ab","\'=über 60"'],
            {15: ("no TSH",), 837: ("=über 60",)},
        ),
    ],
)
def test_the_first_format_opens_whole(data, target, lines, tags, path, opened):
    before = (FIRST_FORMAT + "\r\n".join(lines)).encode()
    path.write_bytes(before)
    found = opened(data(), target)
    assert (found.by_row, found.status.notes, path.read_bytes()) == (tags, [], before)
    found.change([0], "new")
    assert opened(data(), target).by_row == {0: ("new",), **tags}


def test_the_first_format_on_a_file_with_line_breaks_in_its_cells(path, opened):
    data = path.with_name("data.csv")
    rows = (b'%d,"a\r\nb",%d\r\n' % (i, i % 2) for i in range(40))
    data.write_bytes(b"x,note,y\r\n" + b"".join(rows))
    path.write_text(FIRST_FORMAT + '2,"2","r58100cd8d041","kept"', "utf-8")
    assert opened(data).by_row == {2: ("kept",)}


# TAGS on FRAME, opened in LibreOffice Calc, saved as a workbook, and saved again as CSV.
FROM_LIBREOFFICE = """\
row,label,tag,key,fingerprint
3,3,'=1+1,1,v2-3-1-1-0-6dd28e9b-798dae26-1eae30ec-8cdc168315f9423d-1c630b12b5acd604
3,3,"naïve, “so”",2,v2-3-1-1-0-6dd28e9b-798dae26-1eae30ec-8cdc168315f9423d-1c630b12b5acd604
8,8,'007,3,v2-8-1-1-0-fa005713-00000000-1eae30ec-8cdc16834f8056ae-1c630b12ba371dcf
8,8,NA,4,v2-8-1-1-0-fa005713-00000000-1eae30ec-8cdc16834f8056ae-1c630b12ba371dcf
8,8,'1/2,5,v2-8-1-1-0-fa005713-00000000-1eae30ec-8cdc16834f8056ae-1c630b12ba371dcf
8,8,'TRUE,6,v2-8-1-1-0-fa005713-00000000-1eae30ec-8cdc16834f8056ae-1c630b12ba371dcf
8,8,'1e5,7,v2-8-1-1-0-fa005713-00000000-1eae30ec-8cdc16834f8056ae-1c630b12ba371dcf
8,8,'Mar 3,8,v2-8-1-1-0-fa005713-00000000-1eae30ec-8cdc16834f8056ae-1c630b12ba371dcf
9,9,''quoted,9,v2-9-1-1-0-8d076785-798dae26-1eae30ec-8cdc1683cf01bd2c-1c630b127e556698
"""


def test_the_second_format_as_libreoffice_saved_it(path, opened):
    path.write_text(FROM_LIBREOFFICE, "utf-8")
    assert opened(FRAME).by_row == TAGS
    assert opened(FRAME[::-1]).by_row == {39 - row: tags for row, tags in TAGS.items()}


def mixed_table():
    cells = {
        "text": ["é", "b"], "gap": [None, "c"], "paid": ["$1,200", "$5"], "flag": [True, False],
        "day": pd.to_datetime(["2024-01-31", "1960-02-01"]), "long": [2**60 + 1, 2],
        "y": ["n", "p"],
    }  # fmt: skip
    frame = pd.DataFrame(cells).iloc[[0, 1] * 20].reset_index(drop=True)
    return frame.assign(**{f"c{j}": np.arange(40) / (j + 3) for j in range(12)})


def test_stored_fingerprints_keep_their_meaning(path, opened):
    dense = (
        "v2-2-1-1-2-1ad5be0d-a99c8559-017d8758-29d01a37a2b01b72-5ed72aa1e5f2d375-c7de7b1b6bff6"
        "8c1-b0d94b8d1ae1b421-2ebdde2eded43982-59baeeb8be63a19b-c0b3bf02e8cef8d1-b7b48f94a5c65"
        "0fe-270b92056f59ddb5-500ca29350cbd83c-55549b755545e203-2253abe38c355d8b-3b8ba7c7d613f"
        "c8e-fd8eab384fd154fa-d1f4eb9a798dae26-e5a02990be10df32-1b03dc1e4acbdbf0"
    )
    thin = "v2-2-1-1-0-1ad5be0d-00000000-1eae30ec-988f435ec04bac73"
    path.write_text(f"row,tag,fingerprint\n2,dense,{dense}\n2,sparse,{thin}\n")
    assert opened(mixed_table()[::-1]).by_row == {37: ("dense",)}
    matrix = sparse.csr_array(np.eye(40)[::-1] * 0.3)
    assert opened(matrix, [1, 0] * 20).by_row == {37: ("sparse",)}


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_round_trip_through_libreoffice(saved, path, opened, tmp_path):
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    ours = path.read_bytes()
    utf_8 = "44,34,76,1,,1033,false,true"  # the last asks it to detect dates and other numbers
    for step in (
        [f"--infilter=CSV:{utf_8}", "--convert-to", "ods", "tags.csv"],
        ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "tags.ods"],
    ):
        subprocess.run([*office, *step], cwd=tmp_path, check=True, capture_output=True, timeout=120)
    assert path.read_bytes() != ours
    tags = opened(FRAME)
    assert (tags.by_row, tags.status) == (TAGS, saved.status)


def test_no_cell_is_a_formula(saved, path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not [c for row in csv.reader(file) for c in row if c.startswith(tuple("=+-@"))]


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp1252", ";"), ("utf-16", "\t")])
def test_a_file_saved_again_by_a_spreadsheet_loads(saved, path, opened, encoding, delimiter):
    rewrite(path, encoding=encoding, delimiter=delimiter)
    assert opened(FRAME).by_row == TAGS


def test_accents_composed_or_not_are_one_tag(saved, path, opened):
    path.write_bytes(path.read_bytes().replace("ï".encode(), "i\u0308".encode()))
    assert (opened(FRAME).by_row, opened(FRAME).status.notes) == (TAGS, [])


def test_a_file_that_is_not_tags_is_never_overwritten(path, opened):
    FRAME.to_csv(path)
    with pytest.raises(dw.DataError, match="left as it is"):
        opened(FRAME)
    assert path.read_text() == FRAME.to_csv()
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_save_loses_nothing(saved, path, monkeypatch):
    before = path.read_bytes(), sorted(path.parent.iterdir())

    def full(_):
        raise OSError("disk full")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="disk full"):
        saved.change([1], "new")
    assert (path.read_bytes(), sorted(path.parent.iterdir()), saved.by_row) == (*before, TAGS)


def test_two_notebooks_on_one_file_keep_each_others_tags(saved, opened):
    second = opened(FRAME)
    saved.change([1], "mine")
    second.change([2], "yours")
    saved.change([9], "'quoted", False)
    second.refresh()
    assert second.by_row == {1: ("mine",), 2: ("yours",), 3: TAGS[3], 8: TAGS[8]}
    assert second.status.notes == []


ADDER = """
import sys, pandas, diagwidgets as dw
tags = dw.Experiment(pandas.DataFrame({"x": range(100), "y": [0, 1] * 50}), "y").tags
tags.attach(sys.argv[1])
print(flush=True), input()
for row in range(100):
    tags.change([row], sys.argv[2])
"""


def test_two_processes_lose_no_tag(path, opened):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    both = [subprocess.Popen([sys.executable, "-c", ADDER, path, tag], **pipes) for tag in "ab"]
    for process in both:
        process.stdout.readline()
    for process in both:  # now that both are ready, they start together
        os.write(process.stdin.fileno(), b"\n")
    for process in both:
        process.communicate(timeout=120)
    tags = opened(pd.DataFrame({"x": range(100), "y": [0, 1] * 50}))
    assert [sorted(tags.by_row.get(row, ())) for row in range(100)] == [["a", "b"]] * 100
    assert tags.status.notes == []


def test_removing_the_last_tag_leaves_a_file_that_loads(saved, opened):
    saved.replace({})
    assert (opened(FRAME).by_row, opened(FRAME).status.notes) == ({}, [])


@pytest.mark.parametrize("restart", [False, True])
def test_what_a_stale_spreadsheet_removed_is_offered_back(saved, path, opened, restart):
    stale = path.read_bytes()
    saved.change([1, 2], "newer")
    path.write_bytes(stale)
    tags = opened(FRAME) if restart else saved
    tags.change([5], "newest")
    assert tags.by_row == {5: ("newest",), **TAGS}
    assert tags.status.removed == opened(FRAME).status.removed == (("1", "newer"), ("2", "newer"))
    assert "removed 2 tags" in tags.status.notes[0]
    tags.restore()
    assert opened(FRAME).by_row == {1: ("newer",), 2: ("newer",), 5: ("newest",), **TAGS}
    assert opened(FRAME).status.notes == []


@pytest.mark.parametrize("vanish", [os.remove, lambda path: path.write_bytes(b"")])
def test_a_file_that_is_empty_for_a_moment_loses_nothing(saved, path, opened, vanish):
    vanish(path)
    saved.change([1], "new")
    assert opened(FRAME).by_row == {1: ("new",), **TAGS}
    vanish(path)
    later = opened(FRAME)
    later.restore()
    assert later.by_row == {1: ("new",), **TAGS}


def test_a_tag_renamed_by_hand_stays_renamed_and_keeps_its_key(saved, path, opened):
    key = next(key for key, tag in saved.status.keys.items() if tag == "NA")
    path.write_bytes(path.read_bytes().replace(b'"NA"', b'"Namibia"'))
    saved.attach(path)  # as when the cell is run again
    assert "NA" not in saved.by_row[8]
    assert (saved.status.keys[key], saved.status.removed) == ("Namibia", (("8", "NA"),))
    saved.dismiss()
    assert (opened(FRAME).by_row, opened(FRAME).status.notes) == (saved.by_row, [])


def test_lines_and_columns_added_by_hand(saved, path, opened):
    def edit(rows):
        copied = ["21", *rows[-1][1:]]
        typed = [
            ["20", "", "typed"],
            ["", "22", "by label"],
            ["23", "", "", "old"],
            ["99", "", "z"],
        ]
        return [[*rows[0], "Comments"], [*rows[1], "ask Ann"], *rows[2:], copied, *typed]

    rewrite(path, edit)
    saved.change([3], "=1+1", False)
    new = {20: ("typed",), 21: TAGS[9], 22: ("by label",), 23: ("old",), 3: TAGS[3][1:]}
    assert saved.by_row == TAGS | new
    assert saved.status.unmatched == (("99", "z"),)
    assert pd.read_csv(path).dropna(subset="Comments")[["row", "Comments"]].values.tolist() == [
        [3, "ask Ann"]
    ]
    assert opened(FRAME[::-1]).by_row[19] == ("typed",)  # it has gained a fingerprint


def test_number_keys_keep_their_tags(opened):
    tags = opened(FRAME)
    for rows, name in ([9], "rare"), ([1, 2, 3], "common"), ([0], "third"):
        tags.change(rows, name)
    tags.change([9], "rare", False)
    assert tags.status.keys == {"1": "rare", "2": "common", "3": "third"}
    assert opened(FRAME[::-1]).status.keys == {"2": "common", "3": "third"}
    for name in "abcdefgh":
        tags.change([5], name)
    assert "".join(tags.status.keys.values()) == "gcommonthirdabcdef"


def test_a_removed_tag_keeps_its_key_while_it_is_on_offer(path, opened):
    tags, empty = opened(FRAME), path.read_bytes()
    tags.change([1], "lost")
    path.write_bytes(empty)
    opened(FRAME).change([2], "new")
    assert opened(FRAME).status.keys == {"1": "lost", "2": "new"}


def test_a_second_file_is_refused_until_the_first_is_let_go(saved, path, opened):
    with pytest.raises(ValueError, match=r"already saved in .*tags\.csv"):
        saved.attach(path.with_name("other.csv"))
    saved.detach()
    saved.attach(path.with_name("other.csv"))
    saved.change([1], "new")
    assert (saved.by_row, opened(FRAME).by_row) == ({1: ("new",), **TAGS}, TAGS)


def test_a_file_that_cannot_be_saved_is_refused_at_once(tmp_path, monkeypatch):
    tags = dw.Experiment(FRAME, "y").tags
    with pytest.raises(dw.DataError, match=r"Name it tags\.csv"):
        tags.attach(tmp_path / "tags.XLSX")
    tmp_path.chmod(0o555)
    if os.access(tmp_path, os.W_OK):  # an administrator may write anywhere
        monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(PermissionError, match="read-only"):
        tags.attach(tmp_path / "tags.csv")
    assert not list(tmp_path.iterdir())
