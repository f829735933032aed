"""Reading mail, and the generated mail."""

import random
import re
from email import message_from_bytes
from email.message import EmailMessage

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from diagwidgets.data.errors import DataError
from diagwidgets.data.files.mail import message_row, read_mail
from diagwidgets.datasets.mail import emails

MESSAGE = b"""Received: from a
Received: from b
From: "help@example.org" <ann99@example.com>
To: b@example.org, c@example.org
Reply-To: x@example.net
Message-ID: <1@mail.example.com>
Subject: Re: =?utf-8?q?caf=C3=A9?=
 =?utf-8?b?IQ==?=

Hello
From here on, it is the body.
"""


def test_one_row():
    assert message_row(message_from_bytes(MESSAGE)) == {
        "subject": "Re: café!",
        "body": "Hello\nFrom here on, it is the body.",
        "hdr_received_hops": 2,
        "hdr_recipients": 2,
        "hdr_is_reply": 1,
        "hdr_list_id": 0,
        "hdr_reply_to_other_domain": 1,
        "hdr_sender_digits": 2,
        "hdr_message_id_matches_sender": 1,
        "hdr_html": 0,
        "hdr_attachments": 0,
    }


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_mbox(end, tmp_path):
    entry = b"From ann@example.com Mon Jan  1 10:00:00 2024\n" + MESSAGE + b"\n"
    (tmp_path / "box").write_bytes(entry.replace(b"\n", end) * 3)
    rows = read_mail(tmp_path / "box").to_dict("records")
    assert rows == [message_row(message_from_bytes(MESSAGE))] * 3


def test_folders(tmp_path):
    for name in ["ham/cur/1", "ham/new/2", "ham/tmp/3", "spam/4.EML", "spam/old/5", "spam/.x"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(MESSAGE)
    (tmp_path / "README").write_text("Some mail.")
    frame = read_mail(tmp_path)
    assert frame.folder.tolist() == ["ham", "ham", "spam", "spam/old"]
    assert "README" in frame.attrs["notes"][0]
    assert "folder" not in read_mail(tmp_path / "ham")
    with pytest.raises(DataError, match="No messages"):
        read_mail(tmp_path / "README")


def multipart():
    message = EmailMessage()
    message["Subject"] = "Café"
    html = "<style>p {}</style><p>w<b>at</b>ches &amp;</p>more<script>x</script>"
    message.set_content(html, subtype="html")
    message.add_attachment("secret", filename="a.txt")
    message.set_boundary("cut")
    return message


def test_html_becomes_text_and_attachments_are_left_out():
    row = message_row(multipart())
    assert row["subject"] == "Café"
    assert (row["body"], row["hdr_html"], row["hdr_attachments"]) == ("watches & more", 1, 1)


@pytest.mark.parametrize("charset", [b"no-such-charset", b"us-ascii", b"utf-8", b"hex"])
def test_a_wrong_charset(charset):
    data = b"Subject: caf\xe9\nContent-Type: text/plain; charset=%s\n\ncaf\xe9" % charset
    row = message_row(message_from_bytes(data))
    assert row["subject"] == row["body"] == "café"


def test_damage_loses_no_message(tmp_path):
    rng = random.Random(0)
    for i in range(300):
        data = bytearray(rng.choice([MESSAGE, multipart().as_bytes()]))
        for _ in range(8):
            data[rng.randrange(len(data))] = rng.choice(b'\0\xff\xe9\n<>"=?;:*@ ')
        (tmp_path / f"{i}.eml").write_bytes(data)
    assert len(read_mail(tmp_path)) == 300


def test_generated_mail_is_seeded_and_labelled():
    data = emails(50, seed=3)
    assert list(data.frame) == [*message_row(multipart()), "kind", "spam"]
    assert data.frame.equals(emails(50, seed=3).frame)
    assert not data.frame.equals(emails(50, seed=4).frame)
    assert data.code == "dw.datasets.emails(50, seed=3)"
    assert "Generated" in data.name and "Generated" in data.credit


def test_generated_mail_teaches_error_analysis():
    frame = emails().frame
    text = (frame.subject + " " + frame.body).str.lower()

    def mistakes(text):
        words = CountVectorizer(binary=True, token_pattern=r"[\w@$]+").fit_transform(text)
        model = LogisticRegression().fit(words[:1200], frame.spam[:1200])
        return frame.kind[1200:][model.predict(words[1200:]) != frame.spam[1200:]]

    plain = mistakes(text)
    assert 0.06 < len(plain) / 800 < 0.12
    assert plain[plain != "ham"].mode()[0] == "password stealing"
    assert len(mistakes(text.str.translate(str.maketrans("013457@$", "oieastas")))) < len(plain)
    headers = frame.filter(like="hdr_").apply(
        lambda row: " ".join(re.sub(r"\W", "_", str(item)) for item in row.items()), axis=1
    )
    assert len(mistakes(text + " " + headers)) < 0.7 * len(plain)


def test_thunderbird(tmp_path):
    def entry(status):
        return b"From - Mon Jan  1 10:00:00 2024\nX-Mozilla-Status: %s\n%s\n" % (status, MESSAGE)

    (tmp_path / "Inbox.sbd").mkdir()
    (tmp_path / "Inbox").write_bytes(entry(b"0001") * 2 + entry(b"0009"))  # the last was moved
    (tmp_path / "Inbox.msf").write_text("// <!-- <mdb:mork:z v='1.4'/> -->")
    (tmp_path / "Inbox.sbd" / "Work").write_bytes(entry(b"0000"))
    (tmp_path / "Junk").write_bytes(entry(b"0001"))
    frame = read_mail(tmp_path)
    assert sorted(frame.folder) == ["Inbox", "Inbox", "Inbox/Work", "Junk"]
    assert frame.attrs["notes"] == ["Skipped messages marked as deleted (1)."]


def test_an_mbox_loses_its_escapes(tmp_path):
    (tmp_path / "box").write_bytes(b"From a\nSubject: s\n\n>From me\n>>From you\n> From him\n")
    assert read_mail(tmp_path / "box").body[0] == "From me\n>From you\n> From him"
