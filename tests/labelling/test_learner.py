"""The learner against scikit-learn's logistic regression, which it equals when the model says nothing."""

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from cp_tui.labelling.learning import tf_idf
from cp_tui.labelling.learning.features import NO_LABEL, Features
from cp_tui.labelling.learning.learner import Learner, SparseProduct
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


def test_the_sparse_product_has_the_right_gradient():
    table, weights = sparse.random(5, 4, 0.5, "csr", random_state=0), torch.randn(4, 3, dtype=torch.float64)
    assert torch.autograd.gradcheck(lambda it: SparseProduct.apply(table, it), weights.requires_grad_())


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
