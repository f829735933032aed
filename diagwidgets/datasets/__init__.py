"""Six real data sets, and seeded generators. Each knows its own target and credit."""

from diagwidgets.datasets.bundled import ames, auto_mpg, digits, hypothyroid, penguins, wdbc
from diagwidgets.datasets.dataset import Dataset
from diagwidgets.datasets.generated import noisy_curve, screening, shapes
from diagwidgets.datasets.mail import emails

__all__ = [
    "Dataset",
    "ames",
    "auto_mpg",
    "digits",
    "emails",
    "hypothyroid",
    "noisy_curve",
    "penguins",
    "screening",
    "shapes",
    "wdbc",
]
