"""The learner against scikit-learn's logistic regression, which it equals when the model says nothing."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from cp_tui.labelling.features import NO_LABEL, Features
from cp_tui.labelling.learner import Learner
from cp_tui.labelling.settings import LearnerSettings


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
