"""Texts as word vectors, and the options that ``update`` and ``sweep`` take."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import diagwidgets as dw
from diagwidgets.data.encoding.text import TextOptions, rarities, tfidf, word_vectors

MESSAGE = "The Watches and the w4tches are discounted 150p!"
OPTIONS = {
    "vocabulary": [20, ("watches", "password")],
    "lowercase": [True, False],
    "stop_words": [False, True],
    "stem": [False, True],
    "unmask": [False, True],
    "columns": [["body"], ["body", "hdr_sender_digits"]],
}


@pytest.fixture(scope="module")
def emails():
    return dw.datasets.emails(500)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "! 150p and are discounted the w4tches watches"),
        ({"lowercase": False}, "! 150p The Watches and are discounted the w4tches"),
        ({"stop_words": "english"}, "! 150p discounted w4tches watches"),
        ({"stop_words": ["THE", "!"]}, "150p and are discounted w4tches watches"),
        ({"unmask": True, "stem": "English"}, "! 150p and are discount the watch"),
        ({"vocabulary": ["Watching", "absent"], "stem": True}, "watch absent"),
    ],
)
def test_the_words_that_count(options, words):
    vectors, vocabulary = word_vectors([MESSAGE], TextOptions(**options))
    assert list(vocabulary) == words.split()
    assert vectors.toarray()[0].tolist() == [word != "absent" for word in vocabulary]


def test_the_commonest_words_are_kept():
    vectors, vocabulary = word_vectors(["b a a a a", "b c", "c b", ""], TextOptions(vocabulary=2))
    assert vocabulary == ("b", "c")
    assert vectors.toarray().tolist() == [[1, 0], [1, 1], [1, 1], [0, 0]]


def test_other_scripts():
    vocabulary = word_vectors(["cafe\u0301 नमस्ते 免费 don’t"], TextOptions())[1]
    assert set(vocabulary) == {"café", "नमस्ते", "免", "费", "don't"}


@pytest.mark.parametrize("name", OPTIONS)
def test_a_sweep_equals_the_updates_and_the_option_matters(name, emails):
    swept = dw.Experiment(emails).sweep(**{name: OPTIONS[name]}).validation
    assert swept[0] != swept[1]
    exp = dw.Experiment(emails)
    for value, error in zip(OPTIONS[name], swept, strict=True):
        exp.update(**{name: value})
        p = exp.predictions()
        assert -np.log(np.where(p.y_true, p.scores, 1 - p.scores)).mean() == pytest.approx(
            error, rel=1e-4
        )


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
def test_a_list_of_texts_is_a_text_column(form, emails):
    texts, y = emails.frame.body.tolist(), emails.frame.spam.to_numpy()
    exp, table = dw.Experiment(form(texts), y), dw.Experiment(emails.only("body"))
    np.testing.assert_array_equal(exp.predictions().scores, table.predictions().scores)
    spam, ham = exp.fit().predict(["Buy replica watches", "The meeting on Monday"])
    assert spam > ham


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"vocabulary": 0}, "number of words"),
        ({"vocabulary": []}, "number of words"),
        ({"vocabulary": ["free shipping"]}, "single words; got 'free shipping'"),
        ({"stem": "klingon"}, "No stemmer"),
        ({"stop_words": "french"}, "list of words"),
    ],
)
def test_a_bad_option_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        TextOptions(**options)


def test_the_default_model_finds_real_spam(reference):
    exp = dw.Experiment(reference("sms_spam"), "label")
    assert exp.positive == "spam"
    assert exp.predictions().thresholds().at(exp.threshold).f1 >= 0.9


def test_pairs_and_tfidf_match_scikit_learn():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(["aa", "bb", "cc", "dd"], n)) for n in rng.integers(0, 9, 80)]
    counts, terms = word_vectors(texts, TextOptions(word_pairs=True, tfidf=True))
    peer = TfidfVectorizer(vocabulary=terms, ngram_range=(1, 2), sublinear_tf=True)
    assert len(terms) == 4 + 16
    found = tfidf(counts, rarities(counts)).toarray()
    np.testing.assert_allclose(found, 4 * peer.fit_transform(texts).toarray())
