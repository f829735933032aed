"""The one error that bad data raises."""


class DataError(ValueError):
    """The data cannot be used as given. The message names the place, the cause and the remedy.

    It is a ``ValueError``.

    Examples
    --------
    >>> try:
    ...     dw.Experiment(dw.datasets.penguins().frame, "specis")
    ... except dw.DataError as error:
    ...     print("species" in str(error))
    True
    """
