"""Ordinary formats other than CSV, and the questions that an ambiguous file asks."""

import csv
import gzip
import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest

import diagwidgets as dw
from diagwidgets.data.files.delimited import Delimited

TEXT = "name,x\nAnn,1.5\nBob,2\n"
TABLE = {"name": ["Ann", "Bob"], "x": [1.5, 2.0]}
AUTO_MPG = (
    '18.0   8   307.0      130.0      3504.      12.0   70  1\t"chevrolet chevelle malibu"\n'
    '25.0   4   98.00      ?          2046.      19.0   71  1\t"ford pinto"\n'
    '14.0   8   340.0      160.0      3609.       8.0   70  1\t"plymouth \'cuda 340"\n'
)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def question(path, **options):
    with pytest.raises(dw.AmbiguousError) as caught:
        dw.read_table(path, **options)
    return caught.value


@pytest.mark.parametrize("copies", [1, 400])
def test_numbers_between_spaces_then_a_tab_and_a_quoted_name(copies, save):
    path = save(AUTO_MPG * copies, "auto-mpg.data")
    assert question(path).option == "header"
    frame = dw.read_table(path, header=False)
    assert frame.shape == (3 * copies, 9)
    assert frame.iloc[2].tolist() == [14, 8, 340, 160, 3609, 8, 70, 1, "plymouth 'cuda 340"]
    assert np.isnan(frame.x3[1])


def test_spaces_inside_a_tsv_cell_part_nothing(save):
    frame = dw.read_table(save("id\tphone\n1\t555 12 34\n2\t555 56 78\n"))
    assert frame.phone.tolist() == ["555 12 34", "555 56 78"]
    assert dw.read_table(save("phone number\n555 12 34\n555 56 78\n")).shape == (2, 1)


@pytest.mark.parametrize("copies", [1, 600])
@pytest.mark.parametrize("sep", [" ", "\t", ",", ";"])
@pytest.mark.parametrize("row_names", [True, False])
def test_r_write_table(row_names, sep, copies, save):
    rows = [['"Ann, Lee"', "1.5", "TRUE"], ['"Bob"', "NA", "FALSE"]] * copies
    rows = [[f'"{i + 1}"'] * row_names + row for i, row in enumerate(rows)]
    text = "".join(sep.join(row) + "\n" for row in [['"full name"', '"x"', '"ok"'], *rows])
    frame = dw.read_table(save(text, "t.txt"))
    assert list(frame) == ["Unnamed: 0"] * row_names + ["full name", "x", "ok"]
    assert len(frame) == 2 * copies
    assert frame.iloc[0].tolist() == [1] * row_names + ["Ann, Lee", 1.5, True]


def test_r_write_table_without_quotes(save):
    frame = dw.read_table(save("a b\n1 5 6.5\n2 7 8\n", "t.txt"))
    assert frame.to_dict("list") == {"Unnamed: 0": [1, 2], "a": [5, 7], "b": [6.5, 8]}


@pytest.mark.parametrize(
    "messages",
    [
        ['"Hi there', "buy now", "see you"],
        ['"Hi" she said', "buy now", "see you"],
        ['"Hi there', "buy now", 'a 12 inch, or 12"'],  # these two quotes would pair up
    ],
)
def test_an_unquoted_tsv_keeps_its_quotes(messages, save):
    text = "label\ttext\n" + "".join(f"ham\t{message}\n" for message in messages)
    assert dw.read_table(save(text, "sms.tsv")).text.tolist() == messages


def test_a_quoted_tsv_keeps_its_line_breaks(save):
    frame = dw.read_table(save('label\ttext\nham\t"a\nb"\nspam\t"say ""hi"""\n', "t.tsv"))
    assert frame.text.tolist() == ["a\nb", 'say "hi"']


@pytest.mark.parametrize("delimiter", ",;\t")
def test_cells_and_lines_are_those_of_the_csv_module(delimiter):
    rng = np.random.default_rng(0)
    for _ in range(60):
        rows = [
            ["".join(rng.choice(list('ab,;\t"\né'), rng.integers(4))) for _ in range(width)]
            for width in rng.integers(0, 7, 12)
        ]
        stream = io.StringIO()
        csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(rows)
        text = f'"sep={delimiter}"\n{stream.getvalue()}'
        reader, line, expected = csv.reader(io.StringIO(text), delimiter=delimiter), 1, []
        for cells in reader:
            expected.append((line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
        found = [(row.line, row.text) for row in Delimited(text).grid().rows()]
        assert found == [row for row in expected if any(row[1])]


def test_a_huge_cell_changes_no_setting_of_the_process(save):
    limit = csv.field_size_limit()
    assert len(dw.read_table(save(f'n,text\n1,"{"ab, " * 100_000}c"\n')).text[0]) == 400_001
    assert csv.field_size_limit() == limit < 400_000


def test_packed_files(save):
    junk = {"__MACOSX/._t.csv": "\0", "README.txt": "Hello", "t.names": "x: a number"}
    for path in [
        save(TEXT, "t.data"),
        save(gzip.compress(TEXT.encode()), "t.data.gz"),
        save(zipped({"in/t.csv": TEXT, **junk}), "t.ZIP"),
    ]:
        assert dw.read_table(path).to_dict("list") == TABLE
    path = save(zipped({"train.csv": TEXT, "test.csv": "a\n1\n"}), "two.zip")
    assert list(question(path).choices) == ["train.csv", "test.csv"]
    assert dw.read_table(path, sheet="train.csv").to_dict("list") == TABLE
    with pytest.raises(dw.DataError, match="no table"):
        dw.read_table(save(zipped(junk), "none.zip"))


@pytest.mark.parametrize("name", ["t.jsonl", "t.json"])
def test_json_lines(name, save):
    records = [
        {"id": 2**60 + 1, "x": 1.234, "day": "2024-01-31", "ok": True, "words": ["a"], "z": "007"},
        {"id": None, "x": 2, "day": "2024-02-01", "ok": False, "words": [], "z": "é\u2028b"},
    ]
    lines = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    frame = dw.read_table(save(lines if name == "t.jsonl" else json.dumps(records), name))
    assert frame.iloc[0].tolist() == [2**60 + 1, 1.234, pd.Timestamp("2024-01-31"), 1, ["a"], "007"]
    assert [dtype.kind for dtype in frame.dtypes] == list("ifMbOO")


@pytest.mark.parametrize("text", ['{"a": 1}\n{"a": ', "[1, 2]", '{"a": {"0": 1, "1": 2}}', ""])
def test_json_that_is_no_table(text, save):
    with pytest.raises(dw.DataError, match="JSON"):
        dw.read_table(save(text, "t.json"))


def test_a_partitioned_parquet_folder(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5], "year": [2023, 2024, 2024]})
    frame.to_parquet(tmp_path / "t", partition_cols=["year"])
    (tmp_path / "t" / "_SUCCESS").touch()
    assert dw.read_table(tmp_path / "t").to_dict("list") == frame.to_dict("list")
    pd.DataFrame({"x": [4.5], "new": ["a"]}).to_parquet(tmp_path / "t/year=2024/z.parquet")
    assert dw.read_table(tmp_path / "t").new.count() == 1


def test_a_parquet_index_that_is_also_a_column(tmp_path):
    frame = pd.DataFrame(TABLE).set_index("name", drop=False)
    frame.to_parquet(tmp_path / "t.parquet")
    assert dw.read_table(tmp_path / "t.parquet").to_dict("list") == TABLE
    frame.assign(name=["c", "d"]).to_parquet(tmp_path / "t.parquet")
    assert list(dw.read_table(tmp_path / "t.parquet")) == ["name (index)", "name", "x"]


def test_a_very_hidden_sheet_is_no_rival(tmp_path):
    for state in ("veryHidden", "visible"):
        with pd.ExcelWriter(tmp_path / f"{state}.xlsx") as book:
            pd.DataFrame(TABLE).to_excel(book, sheet_name="Data", index=False)
            pd.DataFrame({"k": [1]}).to_excel(book, sheet_name="Macro", index=False)
            book.sheets["Macro"].sheet_state = state
    assert dw.read_table(tmp_path / "veryHidden.xlsx").to_dict("list") == TABLE
    asked = question(tmp_path / "visible.xlsx")
    assert asked.option == "sheet"
    assert asked.choices == {"Data": "Data: 3 rows", "Macro": "Macro: 2 rows"}


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *[("cp1251", "Москва"), ("cp1251", "да"), ("gbk", "北京"), ("gbk", "男")],
        *[("cp932", "東京です"), ("cp1250", "Wrocław"), ("cp1253", "Αθήνα"), ("cp949", "서울")],
    ],
)
def test_other_scripts_are_asked_about(encoding, word, save):
    path = save(f"city,x\n{word},1\nParis,2\n".encode(encoding))
    asked = question(path)
    right = [name for name, label in asked.choices.items() if label.endswith(f": {word}")]
    assert asked.option == "encoding"
    assert dw.read_table(path, encoding=right[0]).city[0] == word


@pytest.mark.parametrize("word", ["São João", "Größe", "12\u00a0€ à 5°C", "“Hyvää yötä”", "€€"])
def test_western_text_needs_no_option(word, save):
    assert dw.read_table(save(f"a,x\n{word},1\n".encode("cp1252"))).a[0] == word


def test_a_stray_byte_spoils_only_its_own_cell(save):
    frame = dw.read_table(save("a,x\nJosé,1\nZoë,2\nMüller,3\n".encode() + b"caf\xe9,4\n"))
    assert frame.a.tolist() == ["José", "Zoë", "Müller", "caf\ufffd"]
    assert "line 5" in frame.attrs["notes"][0]
    path = save("a,x\nJosé,1\n".encode() + b"caf\xe9,4\n")  # as likely one as the other
    assert "utf-8" in question(path).choices
    assert dw.read_table(path, encoding="utf-8").a[0] == "José"


@pytest.mark.parametrize(
    ("text", "option", "readings"),
    [
        ("a,b\n01/02/2024,1\n", "dayfirst", {True: "2024-02-01", False: "2024-01-02"}),
        ("a;b\n1.234;x\n", "decimal", {".": "1.234", ",": "1234"}),
        ("a\tb\n1,234\tx\n", "decimal", {".": "1234", ",": "1.234"}),
    ],
)
def test_each_choice_gives_what_its_label_says(text, option, readings, save):
    asked = pickle.loads(pickle.dumps(question(save(text))))
    assert (asked.option, list(asked.choices)) == (option, list(readings))
    assert asked.doubt.startswith("table.csv: ") and "=" not in asked.doubt
    for value, reading in readings.items():
        assert asked.choices[value].endswith(reading)
        assert str(dw.read_table(save(text), **{option: value}).a[0]).startswith(reading)


@pytest.mark.parametrize("option", [{"encoding": "klingon"}, {"dayfirst": "no"}, {"decimal": ";"}])
def test_a_bad_option_is_named(option, save):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must be"):
        dw.read_table(save(TEXT), **option)
