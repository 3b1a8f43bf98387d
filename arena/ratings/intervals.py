"""The errors of the ratings: how far each fitted rating may be from the truth.

Once the weights are settled, a rating is a weighted sum of the matches' scores and fines. So if a matrix A turns
scores into ratings, and the scores have covariance V, the ratings have covariance A V A'. This is the "sandwich"
estimate of regression. Matches are independent, so V is a small block for each match, and each block has two parts:

- The *luck of the cards* is measured from board to board within the match.
- The *luck of the table*, such as opponents who happen to suit a bot or a bot's changing moods, is whatever more an
  entry's results vary from match to match than the cards explain.

A is the sum of three paths, since a rating is a fitted strength, less the cost of the entry's lapses, less its fines
(see `fit.py`). `matches.py` explains the shapes of the arrays.
"""

import numpy as np
import scipy

from arena.ratings.matches import PLACES, SCORE_PER_CHIP, SCORE_PER_FINE, Floats, Matches, ratio, row_sums
from arena.ratings.strengths import Strengths

MIN_BOARDS = 20
"""Chips are skewed, and with fewer boards than this an interval would not cover as often as it says."""

_LEAST_OF_TABLES = 0.08
"""The luck of the tables is taken to be at least this share of the luck of the cards.

Real bots have about this much, which is too little to measure in most runs.
"""
_OWN_RISK = 0.005
"""This is the chance that the cards alone make an entry's results seem to vary from table to table."""
_CENTRE = np.eye(PLACES) - 1 / PLACES
"""Multiplying a match's four values by this matrix subtracts their mean from each."""
_SCORES_PER_SUM = np.repeat([SCORE_PER_CHIP, SCORE_PER_FINE], PLACES)
_CHIPS, _FINES = slice(None, PLACES), slice(PLACES, None)
"""A match has eight figures: the chips of its four places, and then their fines."""


def covariance_of(strengths: Strengths, zero_slopes: Floats) -> tuple[Floats, Floats]:
    """Return the covariance of the ratings, and each one's degrees of freedom, which are 0 if it has too few boards.

    `zero_slopes` says how the zero that each entry is measured from moves with each strength.
    """
    sandwich = _Sandwich(strengths, zero_slopes)
    matches, covariance = strengths.matches, sandwich.covariance
    effective_boards = ratio(np.ones(1), matches.by_entry(sandwich.shares**2 / matches.boards[:, None]))
    # Allow for one unseen board on which a solo goes the other way, or entries that have yet to differ would seem
    # to be equal for certain.
    unseen_solo = ratio(np.array(SCORE_PER_CHIP * strengths.noise.swing), effective_boards)
    covariance += np.diag(2 * unseen_solo**2)
    # These are Welch and Satterthwaite's degrees of freedom, for the sum of the two kinds of luck.
    table_share = np.minimum(ratio(sandwich.table_variance, np.diag(covariance)), 1)
    table_term = table_share**2 / np.maximum(sandwich.table_freedom, 1)
    card_term = (1 - table_share) ** 2 / np.maximum(effective_boards - 1, 1)
    return covariance, np.where(matches.boards_of_each >= MIN_BOARDS, 1 / (table_term + card_term), 0)


class _Sandwich:
    """The sandwich estimate: each match's luck, followed into the ratings by the fit, by lapses and by fines."""

    def __init__(self, strengths: Strengths, zero_slopes: Floats) -> None:
        self._matches = matches = strengths.matches
        self._shared, own = (_as_contrasts(weights) for weights in strengths.weights)
        own_totals = matches.by_entry(_diagonal(own))[matches.entries]
        self.shares = _diagonal(own) / own_totals
        """Each place's share in its entry's rating. An entry's shares add up to 1."""

        # First comes V, the covariance of each match's scores.
        leverage = self._leverage(strengths.inverse)
        fine_residuals = matches.fines - matches.fines_of_each[matches.entries]
        cards = _luck_of_cards(matches, np.hstack([strengths.residuals @ _CENTRE, fine_residuals]), leverage)
        # This turns a match's four scores into each place's lead over the weighted mean of its opponents.
        to_leads = own / _diagonal(own)[:, :, None]
        lead_residuals = row_sums(to_leads * strengths.residuals[:, None])
        lead_variances = row_sums((to_leads @ cards[:, _CHIPS, _CHIPS]) * to_leads)
        tables, self.table_freedom = _luck_of_tables(matches, lead_residuals, lead_variances, self.shares, leverage)
        self.table_variance = tables * matches.by_entry(self.shares**2)
        """The part of each rating's variance that is the luck of its tables. `table_freedom` belongs to this part."""
        luck = cards[:, _CHIPS, _CHIPS] + tables[matches.entries][:, :, None] * np.eye(PLACES)

        # Then comes A V A'. An entry's lapses are the part of its residuals that its own weights count and the
        # shared weights forgive. A residual is a score less a strength, so lapses also alter the path by the fit.
        to_lapses = (own - self._shared) / own_totals[:, :, None]
        by_fit = strengths.inverse
        if to_lapses.any():
            by_fit = by_fit - matches.by_pair(to_lapses) @ by_fit
        self._by_fit = by_fit - zero_slopes @ by_fit
        """The matrix that turns each entry's total of weighted leads into ratings, by way of the fitted strengths."""
        self.covariance = self._by_fit @ matches.by_pair(self._shared @ luck @ self._shared) @ self._by_fit.T
        if to_lapses.any():
            self._add_lapses(to_lapses, luck, np.eye(matches.count) - zero_slopes)
        if matches.fines.any():
            self._add_fines(fine_residuals, cards)

    def _leverage(self, inverse: Floats) -> Floats:
        """Return how far each place's score pulls the fit towards itself, from 0 to 1.

        A residual is smaller than the luck behind it by about this share, so variances must be corrected for it.
        """
        entries = self._matches.entries
        hat = self._shared @ inverse[entries[:, :, None], entries[:, None, :]]
        # Scores are measured from their table's mean, which leaves the four places three degrees of freedom.
        return np.clip((_diagonal(hat) - row_sums(hat) / PLACES) * 4 / 3, 0, 1)

    def _add_lapses(self, to_lapses: Floats, luck: Floats, from_zero: Floats) -> None:
        """Add the variance of the lapses, and their covariance with the fitted strengths."""
        by_pair = self._matches.by_pair
        lapse_luck = to_lapses @ luck
        with_lapses = by_pair(lapse_luck @ to_lapses.transpose(0, 2, 1)) @ from_zero.T
        with_fit = by_pair(lapse_luck @ self._shared) @ self._by_fit.T
        half = from_zero @ (with_fit + with_lapses / 2)
        self.covariance += half + half.T

    def _add_fines(self, residuals: Floats, cards: Floats) -> None:
        """Add the variance of the fines, and take away their covariance with the fitted strengths."""
        matches = self._matches
        # An entry's fines are a plain mean over its boards, so a match's share in that mean is also its leverage.
        shares = matches.boards[:, None] / matches.boards_of_each[matches.entries]
        fine_cards = cards[:, _FINES, _FINES]
        tables, _ = _luck_of_tables(matches, residuals, _diagonal(fine_cards), shares, leverage=shares)
        table_variance = tables * matches.by_entry(shares**2)
        card_covariance = matches.by_pair(fine_cards * _outer(shares, shares))
        with_fit = self._by_fit @ matches.by_pair(self._shared @ cards[:, _CHIPS, _FINES] * shares[:, None, :])
        self.covariance += card_covariance + np.diag(table_variance) - with_fit - with_fit.T
        self.table_variance += table_variance


def _luck_of_cards(matches: Matches, residuals: Floats, leverage: Floats) -> Floats:
    """Return the covariance of each match's four scores and four fines, from the spread of its boards about the fit."""
    boards = matches.boards[:, None, None]
    means = np.hstack([matches.scores, matches.fines])
    mean_products = matches.products * np.outer(_SCORES_PER_SUM, _SCORES_PER_SUM) / boards
    # The spread about the fit is the spread about the match's own means, plus the square of their distance from it.
    spread = mean_products - _outer(means, means) + _outer(residuals, residuals)
    freedom = boards - row_sums(leverage)[:, None, None] / PLACES
    return np.asarray(spread / np.maximum(freedom, 1e-6))


def _luck_of_tables(
    matches: Matches, residuals: Floats, card_variances: Floats, shares: Floats, leverage: Floats
) -> tuple[Floats, Floats]:
    """Return each entry's variance from match to match beyond `card_variances`, and its degrees of freedom.

    A few matches say little about that variance, so an entry is given the field's figure unless its own is clearly
    greater. If every possible table has played equally, the field's figure is zero.
    """
    # A match with a leverage of 1 is fitted exactly, so its residual says nothing.
    unfitted = 1 - leverage
    weights = shares**2 * (unfitted > 1e-6)
    total = matches.by_entry(weights * unfitted)
    expected = ratio(matches.by_entry(weights * unfitted * card_variances), total)
    excess = ratio(matches.by_entry(weights * residuals**2), total) - expected
    freedom = ratio(total**2, matches.by_entry(weights**2 * unfitted))

    # An entry's own figure is the part of its excess that a chi-squared test cannot put down to the cards.
    some_freedom = np.maximum(freedom, 1)
    largest_chance_ratio = scipy.special.chdtri(some_freedom, _OWN_RISK) / some_freedom
    own = excess - expected * (largest_chance_ratio - 1)

    # The field's figure is a weighted mean, in which an entry whose own is clearly greater counts for little.
    errors = expected * np.sqrt(ratio(np.array(2.0), freedom)) + np.maximum(own, 0) / 4
    precisions = ratio(np.ones(1), errors**2)
    mean_excess = precisions @ excess / (precisions.sum() or 1)
    field = np.maximum(mean_excess, _LEAST_OF_TABLES * expected) * (not matches.is_even)
    return np.maximum(own, field), np.where(own > field, freedom + 2, freedom.sum() * 3 / 4)


def _as_contrasts(weights: Floats) -> Floats:
    """Return for each match the matrix that turns its four scores into each place's total of weighted leads."""
    return row_sums(weights)[:, :, None] * np.eye(PLACES) - weights


def _diagonal(matrices: Floats) -> Floats:
    return np.asarray(np.einsum("mii->mi", matrices))


def _outer(first: Floats, second: Floats) -> Floats:
    return first[:, :, None] * second[:, None, :]
