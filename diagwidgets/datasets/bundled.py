"""The real sets that ship in the package."""

from dataclasses import replace
from importlib.resources import files

import pandas as pd

from diagwidgets.datasets.dataset import Dataset

_UCI = "UCI Machine Learning Repository, CC BY 4.0."


def _load(name: str, target: str, credit: str) -> Dataset:
    with (files(__package__) / "bundle" / f"{name}.csv.gz").open("rb") as file:
        # Only an empty cell is missing: in ames, "None" is a real category.
        frame = pd.read_csv(file, compression="gzip", keep_default_na=False, na_values=[""])
    return Dataset(name, frame, target, credit, f"dw.datasets.{name}()")


def auto_mpg() -> Dataset:
    """392 cars. ``mpg`` is curved in ``horsepower``.

    Returns
    -------
    Dataset
        Its target is ``mpg``.

    Examples
    --------
    >>> len(dw.datasets.auto_mpg().frame)
    392
    """
    return _load("auto_mpg", "mpg", f"StatLib; R. Quinlan (1993), doi:10.24432/C5859H. {_UCI}")


def ames() -> Dataset:
    """2,930 house sales with 73 mixed columns. Size is ``Gr_Liv_Area``.

    Returns
    -------
    Dataset
        Its target is ``Sale_Price``.

    Examples
    --------
    >>> len(dw.datasets.ames().frame)
    2930
    """
    credit = "D. De Cock (2011); prepared by M. Kuhn for the R package modeldata, MIT licence."
    return _load("ames", "Sale_Price", credit)


def hypothyroid() -> Dataset:
    """3,163 patients, 4.8% of them hypothyroid, with many tests not taken.

    Returns
    -------
    Dataset
        Its target is ``diagnosis``.

    Examples
    --------
    >>> len(dw.datasets.hypothyroid().frame)
    3163
    """
    credit = f"Garvan Institute; R. Quinlan, doi:10.24432/C5D010. {_UCI}"
    # Its 77 repeated records get a note. They do not flatter the lessons' logistic model.
    return replace(_load("hypothyroid", "diagnosis", credit), shuffled=True)


def wdbc() -> Dataset:
    """569 breast masses with 30 measurements; 1 means malignant.

    Returns
    -------
    Dataset
        Its target is ``malignant``.

    Examples
    --------
    >>> len(dw.datasets.wdbc().frame)
    569
    """
    credit = f"Wolberg, Mangasarian, Street and Street, doi:10.24432/C5DW2B. {_UCI}"
    return _load("wdbc", "malignant", credit)


def digits() -> Dataset:
    """1,797 handwritten digits of 8 × 8 pixels.

    Returns
    -------
    Dataset
        Its target is ``digit``.

    Examples
    --------
    >>> len(dw.datasets.digits().frame)
    1797
    """
    return _load("digits", "digit", f"Alpaydin and Kaynak (1998), doi:10.24432/C50P49. {_UCI}")


def penguins() -> Dataset:
    """344 penguins of three species, with a few gaps.

    Returns
    -------
    Dataset
        Its target is ``species``.

    Examples
    --------
    >>> len(dw.datasets.penguins().frame)
    344
    """
    credit = "K. Gorman, Palmer Station LTER; Horst, Hill and Gorman. CC0."
    return _load("penguins", "species", credit)
