import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from veracity.detect.classic.terms import Tfidf

TEXTS = ["dam dam burst", "Burst dam today", "calm today", "dam burst dam burst"]


def test_weights_are_those_of_the_usual_tfidf():
    ours = Tfidf.learn(TEXTS, 100).matrix([*TEXTS, "unknown"]).toarray()[:, 1:]
    usual = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(TEXTS).transform([*TEXTS, "unknown"]).toarray()
    np.testing.assert_allclose(np.sort(ours), np.sort(usual))
    np.testing.assert_allclose(ours @ ours.T, usual @ usual.T)


def test_a_full_vocabulary_keeps_the_commonest_terms():
    matrix = Tfidf.learn(TEXTS, 2).matrix(["dam", "burst", "calm"])
    assert np.diff(matrix.indptr).tolist() == [1, 1, 0]


def test_without_pairs_only_words_are_terms():
    tfidf = Tfidf.learn(TEXTS, 100, pairs=False)
    assert (tfidf.width - 1, tfidf.matrix(["dam burst"]).nnz) == (4, 2)
