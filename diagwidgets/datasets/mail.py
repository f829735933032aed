"""Generated mail for practising error analysis. No real person wrote or received any of it."""

import operator
import random
import re
from typing import NamedTuple

import pandas as pd

from diagwidgets.datasets.dataset import Dataset

# In the phrases, {a|b} is a choice, and a *word is one that a spammer may disguise.
_PHRASES = {
    "work": (
        "{Meeting|Meetings} on {Monday|Tuesday|Thursday}|Draft {report|budget}|Quick question",
        "Can we {move|shorten|skip} the {meeting|review|call} on {Monday|Tuesday|Friday}?",
        "I {attached|am attaching} the {draft|slides|budget|minutes} for your comments.",
        "The {report|build|contract} {needs|needed} another look before the deadline.",
        "We {discussed|are discussing} the {schedule|plan|results} with the team.",
        "Could you {review|update|check} the {figures|notes} this afternoon?",
    ),
    "friends": (
        "{Dinner|Lunch} this {weekend|Sunday}?|Photos from the trip|How are you?",
        "Are you free for {dinner|lunch|coffee} on {Saturday|Sunday|Friday}?",
        "We {walked|were walking|cycled} along the {river|coast} and it rained all day.",
        "{Mum|Dad|My sister} {says|said} hello and {asks|asked} when you will visit.",
        "The {kids|neighbours} {loved|love} the {photos|cake|book}.",
        "I will {book|try booking} a table if you tell me a time.",
    ),
    "account": (
        "Your account|{Security|Sign-in} {alert|notice}|Password {reset|change}|Action needed",
        "We {noticed|detected} a new sign-in to your account from {a phone|a new device}.",
        "Your password {expires|will expire|is expiring} in {three|five|seven} days.",
        "Please {confirm|review|update} your {details|billing address|phone number}.",
        "Your {latest|monthly} {statement|invoice} is ready to view.",
        "Your last payment {failed|was declined|could not be processed}.",
        "If this was not you, {reset|change} your password.",
        "Sign in at https://{accounts|login|secure}.example.com to continue.",
    ),
    "genuine": (
        "Your {receipt|settings}",
        "No action is needed if you made this change.",
        "You can manage these {alerts|notifications} in the app.",
        "We will never ask for your password by mail.",
    ),
    "password stealing": (
        "Account {*suspended|*locked}",
        "*Verify your *identity now or your account will be {*suspended|*locked|closed}.",
        "Your *mailbox is full: *validate it {*immediately|today}.",
        "Enter your *password to {*restore|*unlock} access.",
    ),
    "shop": (
        "{This week's|Our latest} {offers|deals}|Your order|{Sale|Offer} ends {soon|today}",
        "{Save|You could be saving} up to {20|30|50|70}% this week.",
        "{Order|Buy} {today|online} and get free {shipping|delivery}.",
        "Our {prices|deals} have never been better.",
        "{Orders ship|Your order ships|We are shipping} within two days.",
        "See the full range at https://{shop|store|deals}.example.net.",
        "{Customers|Our buyers} {rate|rated} us five stars.",
    ),
    "newsletter": (
        "New this {month|season}",
        "Your {loyalty|member} points can be {spent|used} until {March|June|October}.",
        "{Order|Buy} {books|plants|boots|tickets|groceries|flowers} {online|today}.",
        "Save on {coats|lamps|paint|toys|bicycles|tea} this week.",
        "See our {garden|kitchen|travel|winter|school} range.",
        "Get free delivery on {sofas|beds|printers|gifts}.",
        "You could be saving on your {energy|phone|rail} {bill|costs} today.",
    ),
    # These use a shop's ordinary words around the telltale ones, so that a disguise works.
    "pharma": (
        "{*Medicines|*Painkillers|*Prescriptions} online",
        "{Order|Buy} {*medicine|*medicines|*painkillers|*sedatives|*antibiotics} online.",
        "Save on {*prescriptions|*medication|*steroids|*painkillers} this week.",
        "Our {*medicines|*sedatives|*antidepressants} have never been better.",
    ),
    "replica": (
        "{*Replicas|*Watches} online",
        "{Order|Buy} {*replicas|*watches|*imitations|*timepieces} today.",
        "See our {*replica|*imitation|*lookalike} {*watches|*timepieces|range}.",
        "Get free delivery on {*watches|*wristwatches|*replicas}.",
    ),
    "other": (
        "Your {*mortgage|*sweepstake|*inheritance}",
        "You could be saving on your {*mortgage|*refinancing} today.",
        "Get your {*lottery|*sweepstake|*casino} {*prizes|*bonuses} within two days.",
        "Buy {*bitcoins|*timeshares|*diplomas} online today.",
    ),
}
_GREETINGS = ("Hi {Sam|Alex|Kim|Noor|Jo},", "Hello,", "Dear {customer|Sam|Alex},", "")
_ENDINGS = ("Thanks.", "Best wishes.", "Regards.", "Have a good {day|week}.", "")
_DISGUISES = {"o": "0", "i": "1", "e": "3", "a": "4@", "s": "5$", "t": "7"}
_CHOICE = re.compile(r"\{([^{}]*)\}")
_MARKED = re.compile(r"\*(\w+)")


class _Sender(NamedTuple):
    """One sort of mail. Sorts that share their filler differ only by a telltale sentence."""

    kind: str
    share: float
    filler: str  # the phrases that make up most of the text
    telltale: str  # the phrases that give it away
    tells: float  # the chance of a telltale sentence
    disguises: float = 0.0  # the chance that the telltale words are disguised
    forged: float = 0.06  # the chance of each suspicious header
    listed: float = 0.05  # the chance of a List-Id
    replies: float = 0.03
    html: float = 0.7


_SENDERS = (
    _Sender("ham", 0.13, "work", "work", 0.5, listed=0.2, replies=0.5, html=0.2),
    _Sender("ham", 0.09, "friends", "friends", 0.5, replies=0.4, html=0.2),
    _Sender("ham", 0.20, "account", "genuine", 0.3),
    _Sender("ham", 0.18, "shop", "newsletter", 0.9, listed=0.7),
    _Sender("password stealing", 0.12, "account", "password stealing", 0.6, 0.4, forged=0.7),
    _Sender("pharma", 0.11, "shop", "pharma", 1.0, 0.3, forged=0.45),
    _Sender("replica", 0.08, "shop", "replica", 1.0, 0.3, forged=0.45),
    _Sender("other", 0.09, "shop", "other", 0.95, 0.3, forged=0.45),
)


def emails(n: int = 2000, *, seed: int = 0) -> Dataset:
    """Generate short messages, two in five of them spam.

    A bag of words makes instructive mistakes on them. Mail that steals passwords reads like
    real account mail, but its headers give it away. Other spam disguises words ("w4tches").

    Parameters
    ----------
    n : int, default 2,000
        The number of messages.
    seed : int, default 0
        The same seed gives the same messages.

    Returns
    -------
    Dataset
        The columns of `read_mail`, the target ``spam`` (0 or 1), and ``kind``: "pharma",
        "replica", "password stealing", "other" or "ham". ``kind`` is never a feature.

    Examples
    --------
    >>> sorted(set(dw.datasets.emails(100).frame["kind"]))
    ['ham', 'other', 'password stealing', 'pharma', 'replica']
    """
    if n < 1:
        raise ValueError(f"n must be at least 1, not {n}.")
    n, seed = operator.index(n), operator.index(seed)
    rng = random.Random(seed)
    senders = rng.choices(_SENDERS, [sender.share for sender in _SENDERS], k=n)
    return Dataset(
        name="Generated emails",
        frame=pd.DataFrame([_message(sender, rng) for sender in senders]),
        target="spam",
        credit="Generated by diagwidgets from phrase templates; not real mail.",
        code=f"dw.datasets.emails({n}, seed={seed})",
        ignore=("kind",),
    )


def _message(sender: _Sender, rng: random.Random) -> dict[str, str | int]:
    """One row. The header features are drawn directly: parsing real headers is far slower."""

    def chance(probability: float) -> int:
        return int(rng.random() < probability)

    subjects, *filler = _PHRASES[sender.filler]
    sentences = rng.sample(filler, rng.randint(2, 3))
    if chance(sender.tells):
        own_subjects, *telltales = _PHRASES[sender.telltale]
        fresh = [sentence for sentence in telltales if sentence not in sentences]
        sentences.insert(rng.randint(0, 1), rng.choice(fresh))
        subjects = own_subjects if chance(0.25) else subjects
    subject = rng.choice(_fill(subjects, rng).split("|"))
    lines = [rng.choice(_GREETINGS), " ".join(sentences), rng.choice(_ENDINGS)]
    body = _fill("\n".join(lines).strip(), rng)

    disguised, is_reply = chance(sender.disguises), chance(sender.replies)
    subject, body = (
        _MARKED.sub(lambda word: _disguise(word[1], rng) if disguised else word[1], text)
        for text in (subject, body)
    )
    return {
        "subject": "Re: " * is_reply + subject,
        "body": body,
        "hdr_received_hops": rng.randint(2, 4) + chance(sender.forged) * rng.randint(1, 3),
        "hdr_recipients": 1 + chance(max(sender.replies, sender.forged / 3)) * rng.randint(1, 6),
        "hdr_is_reply": is_reply,
        "hdr_list_id": chance(sender.listed),
        "hdr_reply_to_other_domain": chance(sender.forged),
        "hdr_sender_digits": chance(sender.forged + 0.1) * rng.randint(1, 5),
        "hdr_message_id_matches_sender": 1 - chance(sender.forged),
        "hdr_html": chance(sender.html),
        "hdr_attachments": chance(0.25 if sender.filler == "work" else 0.05),
        "kind": sender.kind,
        "spam": int(sender.kind != "ham"),
    }


def _fill(phrase: str, rng: random.Random) -> str:
    return _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), phrase)


def _disguise(word: str, rng: random.Random) -> str:
    """Swap some inner letters for look-alikes, differently each time: w4tches, wa7ch3s."""
    places = [i for i in range(1, len(word) - 1) if word[i] in _DISGUISES]
    letters = list(word)
    for i in rng.sample(places, min(len(places), rng.randint(1, 4))):
        letters[i] = rng.choice(_DISGUISES[word[i]])
    return "".join(letters)
