"""Read a mailbox into a table: one row a message, with its text and header features."""

import codecs
import os
import re
import warnings
from collections.abc import Iterator
from email import message_from_bytes
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from diagwidgets.data.errors import DataError
from diagwidgets.data.files.local import check_size, opened

if TYPE_CHECKING:
    from email.message import Message

_MAILDIR = ("cur", "new", "tmp")
_MAILBOXES = ("inbox", "junk", "spam", "ham", "sent", "trash", "drafts", "archives")
_USUAL_HEADERS = ("from", "to", "subject", "date", "received", "message-id")
_ADDRESS = re.compile(r"(?<![\w.+=-])([\w.+=-]+)@([\w.-]+)")
# In an mbox, each message starts with a "From " line that has a time, or headers below it.
_ENVELOPE = re.compile(rb"\n(?=From (?:[^\n]*\d:\d\d:\d\d [^\n]*\d{4}|[^\n]*\n[\w-]+:\s))")
_BLOCKS = ["br", "p", "div", "li", "tr", "td", "th", "h1", "h2", "h3", "h4", "blockquote"]


def read_mail(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read an mbox file, or a folder of messages.

    Parameters
    ----------
    path : str or path
        An mbox file, one message, a Maildir, or a folder of any of these, however nested.

    Returns
    -------
    pandas.DataFrame
        One row a message: ``subject``, ``body``, and header features named ``hdr_…``. If
        messages lie in folders, such as ``spam/`` or Thunderbird's ``Junk``, the column
        ``folder`` names them. ``attrs["notes"]`` says what was skipped.

    Raises
    ------
    DataError
        If there is no mail at the path.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "spam.mbox").write_text("From a\\nSubject: Win\\n\\nNow")
    ...     read_mail(folder)[["subject", "body", "folder"]]
      subject body folder
    0     Win  Now   spam
    """
    rows, folders, skipped, deleted = [], [], [], 0
    with opened(path) as root:
        files = _files_in(root) if root.is_dir() else [root]
        check_size(sum(file.stat().st_size for file in files))
        for file in files:
            messages = list(_messages_in(file))
            found = [message_row(message) for message in messages if not _is_deleted(message)]
            rows += found
            deleted += len(messages) - len(found)
            folders += [_folder_of(file, root, len(messages))] * len(found)
            if not messages and file.suffix != ".msf":  # Thunderbird's index of a mailbox
                skipped.append(file.name)
        if not rows:
            raise DataError("No messages found. Give an mbox file, or a folder of .eml files.")
    frame = pd.DataFrame(rows)
    if set(folders) != {"."}:
        frame["folder"] = folders
    frame.attrs["notes"] = [f"Skipped messages marked as deleted ({deleted})."] * bool(deleted)
    if skipped:
        names = ", ".join(skipped[:3]) + (", …" if len(skipped) > 3 else "")
        frame.attrs["notes"].append(f"Skipped files that are not mail ({len(skipped)}): {names}.")
    return frame


def message_row(message: "Message") -> dict[str, str | int]:
    """One message's ``subject``, ``body`` and header features, which are counts or 0/1."""
    subject = _header(message, "subject")
    senders = _addresses(message, "from")
    # The address comes last: a display name may pose as another one.
    sender, domain = senders[-1] if senders else ("", "")

    def elsewhere(header: str) -> int:
        return int(any(not _related(other, domain) for _, other in _addresses(message, header)))

    is_reply = "in-reply-to" in message or "references" in message or subject[:3].lower() == "re:"
    parts = list(message.walk())
    return {
        "subject": subject,
        "body": _body(message).replace("\r\n", "\n").strip(),
        "hdr_received_hops": len(message.get_all("received", [])),
        "hdr_recipients": len({*_addresses(message, "to"), *_addresses(message, "cc")}),
        "hdr_is_reply": int(is_reply),
        "hdr_list_id": int("list-id" in message),
        "hdr_reply_to_other_domain": elsewhere("reply-to"),
        "hdr_sender_digits": sum(map(str.isdigit, sender + domain)),
        "hdr_message_id_matches_sender": int(
            any(_related(other, domain) for _, other in _addresses(message, "message-id"))
        ),
        "hdr_html": int(any(part.get_content_type() == "text/html" for part in parts)),
        "hdr_attachments": sum(map(_is_attachment, parts)),
    }


def _files_in(root: Path) -> list[Path]:
    """Every file but hidden ones. Hidden folders count only as Maildir's, such as .Junk."""
    files = []
    for folder, inner, names in os.walk(root):
        here = Path(folder)
        inner[:] = [name for name in inner if name[0] != "." or (here / name / "cur").is_dir()]
        if (here / "cur").is_dir() and "tmp" in inner:
            inner.remove("tmp")  # messages that are still being delivered
        files += [here / name for name in names if name[0] != "." and (here / name).is_file()]
    return sorted(files)


def _folder_of(file: Path, root: Path, messages: int) -> str:
    if file == root:
        return "."
    place = file.relative_to(root)
    # A mailbox is a folder of messages in all but form. Thunderbird's have no extension.
    if file.suffix.lower() == ".mbox":
        return place.with_suffix("").as_posix()
    indexed = file.with_name(file.name + ".msf").exists() or file.parent.suffix == ".sbd"
    if indexed or file.name.lower() in _MAILBOXES or (file.parent == root and messages > 1):
        return place.as_posix().replace(".sbd/", "/")
    in_maildir = place.parent.name in _MAILDIR and (file.parent.parent / "cur").is_dir()
    return (place.parent.parent if in_maildir else place.parent).as_posix()


def _messages_in(file: Path) -> Iterator["Message"]:
    data = file.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip()
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if data.startswith(b"From "):
        # The mailbox module would also cut at a sentence that begins with "From ".
        for entry in _ENVELOPE.split(data):
            yield message_from_bytes(re.sub(rb"\n>(>*From )", rb"\n\1", entry))
        return
    message = message_from_bytes(data)
    if file.suffix.lower() == ".eml" or any(name in message for name in _USUAL_HEADERS):
        yield message


def _is_deleted(message: "Message") -> bool:
    """Thunderbird leaves a moved message in its old mailbox, with the status bit 8 set."""
    return bool(re.fullmatch("(?i)[0-9a-f]{3}[89a-f]", _header(message, "x-mozilla-status")))


def _header(message: "Message", name: str) -> str:
    """A header's text. Each is read as a subject is: the stricter parsers give up on much spam."""
    from email.policy import default

    raw = ", ".join(str(value) for key, value in message.raw_items() if key.lower() == name)
    text = " ".join(_decode(raw.encode("utf-8", "surrogateescape"), None).split())
    return str(default.header_factory("subject", text)) if "=?" in text else text


def _addresses(message: "Message", name: str) -> list[tuple[str, str]]:
    return _ADDRESS.findall(_header(message, name).lower())


def _related(domain: str, other: str) -> bool:
    """Whether two domains are the same, or one is inside the other."""
    return f".{domain}".endswith(f".{other}") or f".{other}".endswith(f".{domain}")


def _is_attachment(part: "Message") -> bool:
    return part.get_content_disposition() == "attachment"


def _body(part: "Message") -> str:
    """The text that a reader would see, without attachments."""
    if _is_attachment(part):
        return ""
    if part.is_multipart():
        texts = [_body(inner) for inner in part.get_payload() if not isinstance(inner, str)]
        texts = [text for text in texts if text.strip()]
        # Alternatives say the same thing, the plainest first.
        return "\n".join(texts[:1] if part.get_content_subtype() == "alternative" else texts)
    data = part.get_payload(decode=True)
    # A multipart whose boundary is broken arrives here whole; its text is better than none.
    if part.get_content_maintype() not in ("text", "multipart") or not isinstance(data, bytes):
        return ""
    text = _decode(data, part.get_content_charset())
    return _html_text(text) if part.get_content_subtype() == "html" else text


def _decode(data: bytes, charset: str | None) -> str:
    from bs4 import UnicodeDammit

    if not data:
        return ""
    declared = [charset] if charset else []
    # Latin-1 reads any bytes, so no detector that happens to be installed is ever asked.
    decoded = UnicodeDammit(data, declared, user_encodings=["utf-8", "windows-1252", "latin-1"])
    return decoded.unicode_markup or ""


def _html_text(html: str) -> str:
    from bs4 import BeautifulSoup

    # Python's HTML parser may reject "<![", which only old versions of Outlook write.
    with warnings.catch_warnings(action="ignore"):  # remarks that the text resembles a URL
        soup = BeautifulSoup(html.replace("<![", "<!"), "html.parser")
    for tag in soup.find_all(_BLOCKS):
        tag.insert_before(" ")
        tag.append(" ")
    # No space goes between other tags: spam hides words as w<b>at</b>ches.
    return " ".join(soup.get_text().split())
