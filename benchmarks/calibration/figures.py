"""A measured figure beside its target."""

from typing import NamedTuple


class Figure(NamedTuple):
    """With neither ``least`` nor ``most``, it is given for information."""

    name: str
    value: float
    least: float | None = None
    most: float | None = None
    form: str = ".1%"

    @property
    def missed(self) -> bool:
        too_low = self.least is not None and not self.value >= self.least
        return too_low or (self.most is not None and not self.value <= self.most)

    def __str__(self) -> str:
        ends = (("≥", self.least), ("≤", self.most))
        target = " ".join(f"{sign} {end:{self.form}}" for sign, end in ends if end is not None)
        mark = "MISSED" if self.missed else "met" * bool(target)
        return f"  {self.name:<72}{self.value:>8{self.form}}  {target:<9}{mark}".rstrip()
