"""The limits on size, checked by counting before anything is allocated."""

from diagwidgets.data.errors import DataError

LIMITS = {
    "rows": 20_000_000,
    "columns": 20_000,
    "cells": 500_000_000,
    "polynomial terms": 5_000,
    "classes": 200,
    "scores": 40_000_000,
    "fits": 100_000,
    "weights": 5_000_000,
}


def check_size(what: str, size: int, subject: str, remedy: str) -> None:
    """Raise DataError if ``size`` is past the limit on ``what``."""
    if size > LIMITS[what]:
        raise DataError(f"{subject} has {size:,} {what}; the limit is {LIMITS[what]:,}. {remedy}")
