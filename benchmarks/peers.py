"""MAPIE, given probabilities instead of a classifier."""

import numpy as np
from mapie.classification import SplitConformalClassifier
from sklearn.base import BaseEstimator, ClassifierMixin


class _Identity(ClassifierMixin, BaseEstimator):
    def fit(self, probabilities, labels=None):
        self.classes_ = np.arange(probabilities.shape[1])
        return self

    def predict_proba(self, probabilities):
        return probabilities

    def predict(self, probabilities):
        return probabilities.argmax(axis=1)


def mapie(probabilities, labels, confidence):
    classifier = SplitConformalClassifier(_Identity().fit(probabilities), confidence, "lac", prefit=True)
    return classifier.conformalize(probabilities, labels)
