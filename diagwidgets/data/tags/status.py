"""What there is to know beside the tags: their number keys, and what needs the user's eye."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from diagwidgets import wording
from diagwidgets.data.tags.entries import Entry

KEYS = tuple("123456789")


@dataclass(frozen=True)
class TagsStatus:
    """The number keys, and two lists of (the row's label, tag)."""

    keys: Mapping[str, str] = field(default_factory=dict)  # a digit, and the tag that it toggles
    unmatched: tuple[tuple[str, str], ...] = ()  # in the file, but on no row of this table
    removed: tuple[tuple[str, str], ...] = ()  # taken out of the file by something else

    @property
    def unmatched_note(self) -> str:
        return "No row here matches {}, kept in the tags file: {}.".format(*_listed(self.unmatched))

    @property
    def removed_note(self) -> str:
        return "An outside edit removed {} from the tags file: {}.".format(*_listed(self.removed))

    @property
    def notes(self) -> list[str]:
        """A sentence on each list that is not empty."""
        return [self.unmatched_note] * bool(self.unmatched) + [self.removed_note] * bool(
            self.removed
        )


def number_keys(entries: list[Entry], before: Mapping[str, str]) -> dict[str, str]:
    """A tag keeps its key. It gives it up only when it is unused and no other key is free."""
    stored = dict.fromkeys((line.key, line.tag) for _, line in entries if line.tag)
    used = dict.fromkeys(tag for _, tag in stored)
    keys: dict[str, str] = {}
    for key, tag in [*stored, *before.items()]:
        if key in KEYS and tag not in keys.values():
            keys.setdefault(key, tag)
    spare = [k for k in KEYS if k not in keys] + [k for k in keys if keys[k] not in used]
    keys.update(zip(spare, [tag for tag in used if tag not in keys.values()], strict=False))
    return dict(sorted(keys.items()))


def labelled(entries: list[Entry]) -> tuple[tuple[str, str], ...]:
    """Each tag, after the label that the file gives its row."""
    return tuple((line.label or line.row, line.tag) for _, line in entries if line.tag)


def _listed(pairs: tuple[tuple[str, str], ...]) -> tuple[str, str]:
    """How many tags there are, and the first few with their rows."""
    rows: dict[str, list[str]] = {}
    for label, tag in pairs:
        rows.setdefault(tag, []).append(label or "?")
    some = [
        f"{tag!r} on {wording.count(len(found), 'row') if found[1:] else 'row ' + found[0]}"
        for tag, found in rows.items()
    ]
    return wording.count(len(pairs), "tag"), ", ".join(some[:5]) + " and more" * (len(some) > 5)
