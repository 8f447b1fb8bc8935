"""The learner against scikit-learn's logistic regression, which it equals when the model says nothing."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from cp_tui.labelling.learning import tf_idf
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.learning.learner import Learner, LearnerInputs
from cp_tui.labelling.learning.settings import LearnerSettings


def made_up(count, log_p):
    generator = np.random.default_rng(0)
    vectors = generator.uniform(-1, 1, (count, 6))
    labels = (vectors[:, :3] + generator.normal(0, 0.3, (count, 3))).argmax(axis=1)
    return Features.of(log_p(labels), vectors, list(map(str, range(count))), np.full(count, NO_LABEL)), labels


def test_it_finds_the_same_probabilities():
    features, labels = made_up(200, lambda labels: np.full((len(labels), 3), -np.log(3)))
    learner = Learner.of_labels(features, labels, 3, LearnerSettings(vector_scale=2, iterations=200, bias_scale=0))
    peer = LogisticRegression(C=2**2, fit_intercept=False, tol=1e-8).fit(features.vectors, labels)
    assert np.abs(np.exp(learner.log_p(features)) - peer.predict_proba(features.vectors)).max() < 2e-3


def test_it_trusts_a_right_model_more_and_a_wrong_one_less():
    def trust(shift):
        features, labels = made_up(200, lambda labels: np.log(0.1 + 0.7 * np.eye(3)[(labels + shift) % 3]))
        return Learner.of_labels(features, labels, 3, LearnerSettings(0.01, 100)).weights.trust[0]

    assert trust(1) < 0 < 1.5 < trust(0)


@pytest.mark.parametrize("count", [30, 200])
@pytest.mark.parametrize("independent", [False, True])
def test_vectors_keys_and_terms_together_give_the_same_probabilities(independent, count):
    """Only the first `count` units are learned from. Each has its candidates in an order of its own."""
    generator, units = np.random.default_rng(0), 250
    vectors, keys = generator.uniform(-1, 1, (units, 40)), generator.integers(4, size=units)
    has_term = generator.random((units, 10)) < 0.3
    terms = ((np.arange(1, 11) << tf_idf.WEIGHT_BITS | 2**tf_idf.WEIGHT_BITS - 1) * has_term).astype(np.uint32)
    columns = np.hstack([0.5 * vectors, 2 * np.eye(4)[keys], 3 * has_term, np.ones((units, 1))])
    scores = columns @ generator.normal(size=(columns.shape[1], 3))
    marks = scores > np.median(scores, axis=0) if independent else np.eye(3, dtype=bool)[scores.argmax(axis=1)]
    candidates, nothing = generator.permuted(np.indices(marks.shape)[1], axis=1), np.zeros(marks.shape)

    def inputs(part):
        return LearnerInputs(
            candidates[part], nothing[part], nothing[part], vectors[part], (keys[part],), terms=terms[part]
        )

    def peer(labels):
        fitted = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1_000).fit(columns[:count], labels[:count])
        return fitted.predict_proba(columns)

    settings = LearnerSettings(0.5, 300, 1, (2,), term_scale=3, independent=independent)
    learner = Learner(inputs(slice(count)), np.take_along_axis(marks, candidates, axis=1)[:count], 3, settings)
    logits = learner.logits(inputs(slice(None)))
    if independent:
        found, expected = expit(logits), np.stack([peer(each)[:, 1] for each in marks.T], axis=1)
    else:
        found, expected = softmax(logits, axis=1), peer(marks.argmax(axis=1))
    assert np.abs(found - np.take_along_axis(expected, candidates, axis=1)).max() < 5e-3


def test_an_answer_says_nothing_of_a_label_that_was_added_after_it():
    generator = np.random.default_rng(0)
    vectors, nothing = generator.uniform(-1, 1, (100, 6)), np.zeros((100, 2))
    unknown = np.zeros((100, 2), dtype=bool)
    unknown[:60, 1] = True
    wanted = (vectors[:, :2] > 0) & ~unknown
    seen = LearnerInputs(np.indices(wanted.shape)[1], nothing, nothing, vectors)
    learner = Learner(seen, wanted, 2, LearnerSettings(2, 100, bias_scale=0, independent=True), unknown)
    peer = LogisticRegression(C=2**2, fit_intercept=False, tol=1e-8).fit(vectors[60:], wanted[60:, 1])
    assert np.abs(expit(learner.logits(seen)[:, 1]) - peer.predict_proba(vectors)[:, 1]).max() < 2e-3


def test_terms_teach_what_the_vectors_cannot():
    texts = [
        f"the {dish} was {'not ' * (n % 2)}good, number {n}" for n, dish in enumerate(["soup", "rice", "fish"] * 30)
    ]
    labels, nothing = np.arange(90) % 2, np.zeros((90, 2))
    features = Features.of(nothing, nothing, texts, np.full(90, NO_LABEL))._replace(terms=tf_idf.of_texts(texts))
    for scale, accuracy in ((0, 0.5), (10, 1)):
        learner = Learner.of_labels(features.only(slice(40)), labels[:40], 2, LearnerSettings(1, 30, term_scale=scale))
        assert (
            np.mean(learner.log_p(Features.unpacked(features.packed())).argmax(axis=1)[40:] == labels[40:]) == accuracy
        )
