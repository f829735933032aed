"""The one error that bad data raises."""


class DataError(ValueError):
    """The data cannot be used as given. The message names the place, the cause and the remedy."""
