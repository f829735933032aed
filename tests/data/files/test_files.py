"""Each way of saving a table gives the clean table, or an error that names the cause."""

import gzip
import sys

import numpy as np
import pandas as pd
import pytest

from diagwidgets.data.errors import DataError
from diagwidgets.data.files import local, read_table

CLEAN = pd.DataFrame(
    {
        "name": ["José", "NA", "None", "Zoë"],
        "day": pd.to_datetime(["2024-01-15", "2024-02-03", "2024-03-28", "2024-04-05"]),
        "price": [1234.5, 12.25, -7.5, np.nan],
        "count": [1200, 3, 45000, 7],
    }
)


@pytest.fixture(params=[1, 300], ids=["short", "long"])
def clean(request):
    """In long files, the parser itself converts the plain numbers."""
    return pd.concat([CLEAN] * request.param, ignore_index=True)


def csv(frame, **options):
    return frame.to_csv(index=False, **{"lineterminator": "\n", **options})


def grouped(frame, marks):
    table = str.maketrans(",.", marks)
    text = frame[["price", "count"]].map(lambda x: f"{x:,}".translate(table), na_action="ignore")
    return frame.assign(**text)


def assert_same(frame, clean):
    assert list(frame) == list(clean)
    assert [dtype.kind for dtype in frame.dtypes] == [dtype.kind for dtype in clean.dtypes]
    pd.testing.assert_frame_equal(frame.astype(clean.dtypes), clean, check_exact=True)


FORMS = {
    "clean": csv,
    "semicolons": lambda t: csv(t, sep=";"),
    "tabs": lambda t: csv(t, sep="\t"),
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "thousands commas": lambda t: csv(grouped(t, ",.")),
    "thousands points": lambda t: csv(grouped(t, ".,"), sep=";"),
    "thousands spaces": lambda t: csv(grouped(t, "\u00a0,"), sep=";"),
    "points in one column": lambda t: csv(
        t.assign(count=grouped(t, ".,")["count"]), sep="\t", decimal=","
    ),
    "byte-order mark": lambda t: csv(t).encode("utf-8-sig"),
    "utf-16": lambda t: csv(t, sep="\t").encode("utf-16"),
    "windows-1252": lambda t: csv(t).encode("cp1252"),
    "crlf": lambda t: csv(t, lineterminator="\r\n"),
    "cr": lambda t: csv(t, lineterminator="\r"),
    "sep line": lambda t: "sep=;\n" + csv(t, sep=";"),
    "title": lambda t: "Sales\n" + csv(t),
    "padded title": lambda t: "Sales,,,\n,,,\n" + csv(t),
    "export rows": lambda t: "Exported,2024-05-01\nRows,4\n" + csv(t),
    "empty rows": lambda t: csv(t).replace("\nNA", "\n\n  \nNA") + "\n\n",
    "bare separators": lambda t: csv(t).replace("\nNA", "\n,,,\nNA") + ",,,\n",
    "trailing separator": lambda t: csv(t).replace("\n", ",\n"),
    "trailing separator in rows": lambda t: csv(t).replace("\n", ",\n").replace(",\n", "\n", 1),
    "spaces": lambda t: csv(t).replace(",", " , "),
    "all quoted": lambda t: csv(t, quoting=1),
    "units row": lambda t: csv(t).replace("\n", "\n,,EUR,pieces\n", 1),
    "totals": lambda t: csv(t) + f"Total,,{t.price.sum()},{t['count'].sum()}\n",
    "unlabelled totals": lambda t: csv(t) + f",,{t.price.sum()},{t['count'].sum()}\n",
    "footnote": lambda t: csv(t) + "\nSource: the shop,,,\n",
    "header repeated": lambda t: csv(t[:2]) + csv(t[2:]),
    "header repeated, with spaces": lambda t: (csv(t[:2]) + csv(t[2:])).replace(",", " , "),
    "day first": lambda t: csv(t, date_format="%d/%m/%Y"),
    "month first": lambda t: csv(t, date_format="%m/%d/%Y"),
    "month names": lambda t: csv(t, date_format="%b %d, %Y"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form, clean, save):
    assert_same(read_table(save(FORMS[form](clean))), clean)


@pytest.mark.parametrize(
    ("form", "said"),
    [("title", "Sales"), ("totals", "Total"), ("footnote", "Source"), ("windows-1252", "1252")],
)
def test_what_is_skipped_or_inferred_is_noted(form, said, clean, save):
    (note,) = read_table(save(FORMS[form](clean))).attrs["notes"]
    assert said in note


def test_extensions_and_home(save, tmp_path, monkeypatch):
    assert_same(read_table(save(gzip.compress(csv(CLEAN).encode()), "t.Csv.GZ")), CLEAN)
    save(csv(CLEAN), "T.CSV")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    frame = read_table("~/T.CSV")
    assert_same(frame, CLEAN)
    assert frame.attrs["notes"] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (", Size \n0,a\n1,b\n", {"Unnamed: 0": [0, 1], "Size": ["a", "b"]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("text\nhello\nyes, please\nno\n", {"text": ["hello", "yes, please", "no"]}),
        ("a  b\n1  2\n3  4\n", {"a": [1, 3], "b": [2, 4]}),
        ("land,2019,2020\nA,1,2\n", {"land": ["A"], "2019": [1], "2020": [2]}),
        ("firm,x\nBP,1\nShell,5\nTotal,9\n", {"firm": ["BP", "Shell", "Total"], "x": [1, 5, 9]}),
        ("a,b\nTrue,1.234\nfalse,2.500\n", {"a": [True, False], "b": [1.234, 2.5]}),
        ("a;b\nx;1,234\n", {"a": ["x"], "b": [1.234]}),
    ],
)
def test_small_tables(text, expected, save):
    assert read_table(save(text)).to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (",,\n\n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b,a \n1,2,3\n", "2 columns 'a'"),
        ("1,2,3\n4,5,6\n", "no header"),
        ("5.1,setosa\n4.9,virginica\n", "no header"),
        ("ham,hi\nspam,buy\nham,ok\nham,no\n", "no header"),
        ("ham,hi\nspam,buy\nHam,ok\nspam,win\n", "no header"),
        ("id1,Paris\nid2,Rome\nid3,Oslo\n", "no header"),
        ("ann@a.org,Paris\nbob@b.com,Rome\n", "header=False"),
        ("a,b\n1,2,5\n3,4,5\n", "line 2"),
        ("a;b\nx;1.234\n", "decimal="),
        ("a\tb\nx\t1,234\n", "decimal="),
        ("a,b\n01/02/2024,1\n", "dayfirst="),
        (b"PK\x03\x04\x00\x00", "not text"),
        ("<!DOCTYPE html>\n<p>Sign in", "web page"),
    ],
)
def test_errors_name_the_file_and_cause(content, cause, save):
    with pytest.raises(DataError, match=f"table.csv: .*{cause}"):
        read_table(save(content))


@pytest.mark.parametrize("row", ["x,2024-01-01,1", "x,2024-01-01,1,2,3", '"x,2024-01-01,1,2'])
def test_a_ragged_row_is_named(row, clean, save):
    with pytest.raises(DataError, match=f"(?i)line {len(clean) + 2}"):
        read_table(save(f"{csv(clean)}{row}\n{csv(CLEAN, header=False)}"))


def test_options_and_other_columns_settle_doubts(save):
    frame = read_table(save("a;b\n1.234;01/02/2024\n"), decimal=",", dayfirst=True)
    assert frame.iloc[0].tolist() == [1234, pd.Timestamp("2024-02-01")]
    assert read_table(save("a,b\n01/02/2024,01/31/2024\n")).a[0].month == 1


@pytest.mark.parametrize("rows", [20, 3000])
def test_values_come_back_exactly(rows, save):
    rng = np.random.default_rng(rows)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=rows) * 10.0 ** rng.integers(-200, 200, rows),
            "id": rng.integers(2**60, 2**62, rows),
            "gappy": pd.array([*range(rows - 2), None, 2**53 + 1], dtype="Int64"),
            "code": ["12345"] * (rows - 1) + ["00123"],
            "huge": ["1" * 25] * rows,
            "text": ["a" + "".join(rng.choice(list(',;"\t é'), 4)) + "z" for _ in range(rows)],
        }
    )
    assert_same(read_table(save(csv(frame))), frame)


@pytest.mark.parametrize("above", ["", "\n"])
def test_a_table_with_no_header_is_read_on_request(above, clean, save):
    frame = read_table(save(above + csv(clean, header=False)), header=False)
    assert_same(frame, clean.set_axis(["x0", "x1", "x2", "x3"], axis=1))


def test_a_first_row_of_words_is_never_lost_in_silence(save):
    path = save("Ann,Paris\nBob,Rome\nCy,Oslo\n")
    (note,) = read_table(path).attrs["notes"]
    assert "Ann, Paris" in note
    assert read_table(path, header=False).x0.tolist() == ["Ann", "Bob", "Cy"]
    assert read_table(path, header=True).attrs["notes"] == []
    assert read_table(save("label,text\nham,hi you\nspam,buy now\n")).attrs["notes"] == []


def test_a_header_that_looks_like_data_is_read_on_request(save):
    assert list(read_table(save("3,1\n4,5\n"), header=True)) == ["3", "1"]
    with pytest.raises(ValueError, match="True or False"):
        read_table(save("a,b\n4,5\n"), header=0)


def test_a_name_over_two_lines(clean, save):
    clean = clean.rename(columns={"price": "price\nin euros"})
    assert_same(read_table(save(csv(clean))), clean)


def test_workbooks(tmp_path):
    path = tmp_path / "book.XLSX"
    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
        CLEAN.to_excel(book, sheet_name="Sales", index=False, startrow=2, startcol=1)
        book.sheets["Sales"]["A1"] = "Quarterly sales"
        CLEAN[:1].to_excel(book, sheet_name="Other", index=False)
    with pytest.raises(DataError, match=r"Several sheets.*Sales.*Other"):
        read_table(path)
    with pytest.raises(DataError, match="no sheet 'sale'"):
        read_table(path, sheet="sale")
    assert_same(read_table(path, sheet="Sales"), CLEAN)
    assert_same(read_table(path, sheet=0, decimal=","), CLEAN)


def test_parquet(tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    path = tmp_path / "t.parquet"
    CLEAN.to_parquet(path)
    assert_same(read_table(path), CLEAN)
    pyarrow.parquet.write_table(pyarrow.table({"id": [2**53 + 1, None]}), path)
    assert read_table(path).id[0] == 2**53 + 1


def test_parquet_without_pyarrow(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ImportError, match="pip install pyarrow"):
        read_table(save("x", "t.parquet"))


@pytest.mark.parametrize(
    ("name", "cause"), [("t.xlsx", "not an Excel"), ("t.csv.gz", "not gzip"), ("t.pdf", "kind")]
)
def test_a_file_of_the_wrong_kind(name, cause, save):
    with pytest.raises(DataError, match=cause):
        read_table(save("a,b\n1,2\n", name))


def test_paths_that_are_not_files(tmp_path):
    for path, cause in [
        (tmp_path, "folder"),
        (tmp_path / "t.csv", "no file"),
        (tmp_path.as_uri(), "URL"),
    ]:
        with pytest.raises(DataError, match=cause):
            read_table(path)


def test_the_size_limit(save, monkeypatch):
    monkeypatch.setattr(local, "MAX_BYTES", 1000)
    data = b"a,b\n" + b"1,2\n" * 1000
    packed = gzip.compress(data)
    for path in save(data), save(packed, "a.csv.gz"), save(packed + gzip.compress(b""), "b.csv.gz"):
        with pytest.raises(DataError, match="limit"):
            read_table(path)


@pytest.mark.parametrize("top", ["# logger 7\n# site A, north\n", "# site A, north, roof\n"])
def test_comment_lines_are_not_the_header(save, top):
    frame = read_table(save(top + "x,y\n1,2\n3,4\n5,6\n"))
    assert frame.to_dict("list") == {"x": [1, 3, 5], "y": [2, 4, 6]}
    assert list(read_table(save("# of rooms,price\nn,USD\n1,2\n3,4\n"))) == ["# of rooms", "price"]
