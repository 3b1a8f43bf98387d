"""Fitting each entry's strength to the tallies of its matches.

An entry's expected score at a table is its strength less the table's mean strength. Strengths are fitted by weighted
least squares on the leads of each two entries at each table, with the weights of `weights.py`.
"""

from typing import Literal

import numpy as np

from arena.ratings.matches import Floats, Matches, leads, row_sums
from arena.ratings.noise import Noise
from arena.ratings.weights import Weigher, Weights

Method = Literal[1, 2]
"""A method is a version of the fit. A final or a run in stages keeps the method that it was planned with.

In method 1 all boards count alike, and zero is the mean strength. Method 2 has the weights of `weights.py`, and its
zero is a typical entry's strength.
"""
METHOD: Method = 2

_PASSES = 8


class Strengths:
    """Each entry's fitted strength, in chips per 100 deals, with all that went into the fit.

    Only the differences between strengths mean anything.
    """

    def __init__(self, matches: Matches, noise: Noise, method: Method = METHOD) -> None:
        self.matches, self.noise, self.method = matches.in_fixed_order(), noise, method
        self.weights = Weights.even(self.matches) if method == 1 else self._settled_weights()
        self.inverse: Floats = np.asarray(np.linalg.inv(self._normal_matrix(self.weights.shared)))
        """This matrix turns each entry's `total_leads` into strengths."""
        self.values: Floats = self.inverse @ self.total_leads(self.weights.shared, self.matches.scores)
        self.residuals: Floats = self.matches.scores - self.values[self.matches.entries]
        """A residual is a place's score less its entry's strength. In a perfect fit, a match's four are equal."""

    def total_leads(self, weights: Floats, scores: Floats) -> Floats:
        """Return for each entry the sum of its weighted leads over its opponents."""
        return self.matches.by_entry(row_sums(weights * leads(scores)))

    def _settled_weights(self) -> Weights:
        """Improve the fit and its weights in turn.

        No tolerance ends the passes, so every machine makes the same ones.
        """
        weigher = Weigher(self.matches, self.noise)
        weights = weigher.first()
        for _ in range(_PASSES):
            totals = self.total_leads(weights.shared, self.matches.scores)
            values: Floats = np.asarray(np.linalg.solve(self._normal_matrix(weights.shared), totals))
            weights, before = weigher.after(values), weights
            if np.array_equal(weights.shared, before.shared):
                break
        return weights

    def _normal_matrix(self, weights: Floats) -> Floats:
        """Return the matrix that turns strengths into the `total_leads` that they would give."""
        matrix = -self.matches.by_pair(weights)
        np.fill_diagonal(matrix, 0)
        information = -matrix.sum(axis=1)
        # Leads fix only the differences of strengths, so the best measured entry of each group is held at zero.
        best_first = np.argsort(-information, kind="stable")
        held = best_first[np.unique(self.matches.groups[best_first], return_index=True)[1]]
        information[held] += np.maximum(information[held], 1)
        np.fill_diagonal(matrix, information)
        return matrix
