"""Rows that are not data go, and rows that only look so stay."""

import pytest

import diagwidgets as dw

PEOPLE = "Bob,31,80\nCy,45,72\nDi,28,61\n"


@pytest.mark.parametrize(
    "first",
    ["Ann,unknown,unknown", "Ann,refused,pending", ",tbd,tbd", "Ann,n/k,??", "Ann,ten,light"],
)
def test_a_first_row_with_words_for_numbers_is_data(first, save):
    frame = dw.read_table(save(f"name,age,weight\n{first}\n{PEOPLE}"))
    assert len(frame) == 4
    assert frame.age[1:].tolist() == [31, 45, 28]


@pytest.mark.parametrize(
    "units",
    [",years,kg", "text,years,kg", "name,summers,kilograms", ",,stone", "-,[a],[st]", ",cm,cm"],
)
def test_a_row_of_units_is_skipped(units, save):
    frame = dw.read_table(save(f"name,age,weight\n{units}\n{PEOPLE}"))
    assert frame.age.tolist() == [31, 45, 28]
    assert "units" in frame.attrs["notes"][0]


@pytest.mark.parametrize("copies", [1, 250])
@pytest.mark.parametrize("label", ["Subtotal,", "{} Total,", "Total {},", "{},Total", ",Sum"])
@pytest.mark.parametrize("sep", ",;")
def test_subtotals_are_skipped(label, sep, copies, save):
    groups = {"North": [10.5, 20], "South": [7], "East": [1, 2.25, 4]}
    lines = ["region,shop,sales,units"]
    for region, sales in list(groups.items()) * copies:
        lines += [f"{region},s{i},{x},2" for i, x in enumerate(sales)]
        lines.append(f"{label.format(region)},{sum(sales)},{2 * len(sales)}")
    text = "\n".join([*lines, f"Grand Total,,{44.75 * copies},{12 * copies}"])
    frame = dw.read_table(save(text if sep == "," else text.replace(",", ";").replace(".", ",")))
    assert frame.sales.tolist() == [10.5, 20, 7, 1, 2.25, 4] * copies
    assert f"{3 * copies + 1} rows of totals" in frame.attrs["notes"][0]


def test_a_total_on_top_and_a_mean_below(save):
    total, mean = "Total,104,213\n", "Average,34.67,71\n"
    ends = total + mean, mean + total, "Total,5,\n" + mean
    for text in total + PEOPLE, *(PEOPLE + end for end in ends):
        assert dw.read_table(save(f"name,age,weight\n{text}")).age.tolist() == [31, 45, 28]


@pytest.mark.parametrize(
    "text",
    [
        "firm,x\nBP,1\nShell,5\nTotal,9\nEni,2\n",
        "film,year,stars\nGhost,1990,3\nTotal Recall,1990,4\nMean Girls,2004,4\n",
        "rating,x\ngood,1\npoor,3\naverage,2\ngood,5\naverage,9\naverage,1\n",
        "text,x\nhello,1\nhi,1\nwhat do you mean,1\nbye,0\n",
    ],
)
def test_rows_that_only_sound_like_totals_stay(text, save):
    assert len(dw.read_table(save(text))) == text.count("\n") - 1


@pytest.mark.parametrize("copies", [1, 600])
def test_a_row_of_gap_markers_is_still_a_row(copies, save):
    assert (
        len(dw.read_table(save("a,b\n" + "1,2\n3,4\n" * copies + "NA,NA\n5,6\n"))) == 2 * copies + 2
    )
