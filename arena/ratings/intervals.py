"""How far fitted ratings may be from the truth.

Once the weights are settled, a rating is a weighted sum of the matches' scores and fines. Its variance follows from
theirs, which has two parts. The luck of the cards is measured from board to board within each match. The luck of the
table, such as opponents who happen to suit a bot or a bot's changing moods, is whatever more an entry's results vary
from match to match than the cards explain.
"""

import numpy as np
import scipy

from arena.ratings.matches import PLACES, SCORE_PER_CHIP, SCORE_PER_FINE, Floats, Matches, ratio, row_sums
from arena.ratings.strengths import Strengths

MIN_BOARDS = 20
"""Chips are skewed, and with fewer boards than this an interval would not cover as often as it says."""

_LEAST_OF_TABLES = 0.08
"""As a share of the luck of the cards. Real bots have about this much, which is too little to measure in most runs."""
_OWN_RISK = 0.005
"""The chance that the cards alone give an entry a variance from table to table of its own."""
_CENTRE = np.eye(PLACES) - 1 / PLACES
_SCORES_PER_SUM = np.repeat([SCORE_PER_CHIP, SCORE_PER_FINE], PLACES)
_CHIPS, _FINES = slice(None, PLACES), slice(PLACES, None)


def covariance_of(strengths: Strengths, zero_slopes: Floats) -> tuple[Floats, Floats]:
    """The covariance of the ratings, and each one's degrees of freedom. With too few boards an entry has none.

    `zero_slopes` says how the zero that each entry is measured from moves with each strength.
    """
    errors = _Errors(strengths, zero_slopes)
    matches, covariance = strengths.matches, errors.covariance
    boards = ratio(np.ones(1), matches.by_entry(errors.shares**2 / matches.boards[:, None]))
    # One unseen board on which a solo goes the other way, so that entries which have not yet differed are not equal.
    covariance += np.diag(2 * ratio(np.array(SCORE_PER_CHIP * strengths.noise.swing), boards) ** 2)
    # Welch and Satterthwaite's degrees of freedom, for the sum of the two kinds of luck.
    of_tables = np.minimum(ratio(errors.of_tables, np.diag(covariance)), 1)
    freedom = 1 / (of_tables**2 / np.maximum(errors.freedom, 1) + (1 - of_tables) ** 2 / np.maximum(boards - 1, 1))
    return covariance, np.where(matches.boards_of_each >= MIN_BOARDS, freedom, 0)


class _Errors:
    """Follows each match's luck into the ratings. It gets there by the fit, by an entry's lapses, and by its fines."""

    def __init__(self, strengths: Strengths, zero_slopes: Floats) -> None:
        self._matches = matches = strengths.matches
        self._shared, own = (_as_contrasts(weights) for weights in strengths.weights)
        own_totals = matches.by_entry(_diagonal(own))[matches.entries]
        self.shares = _diagonal(own) / own_totals
        """Each place's share in its entry's rating."""

        # How far each match pulls the fit towards itself, which makes its residuals look smaller than they are.
        pull = self._shared @ strengths.inverse[matches.entries[:, :, None], matches.entries[:, None, :]]
        pull = np.clip((_diagonal(pull) - row_sums(pull) / PLACES) * 4 / 3, 0, 1)
        fine_residuals = matches.fines - matches.fines_of_each[matches.entries]
        cards = _luck_of_cards(matches, np.hstack([strengths.residuals @ _CENTRE, fine_residuals]), pull)
        to_leads = own / _diagonal(own)[:, :, None]
        of_leads = row_sums((to_leads @ cards[:, _CHIPS, _CHIPS]) * to_leads)
        surprises = row_sums(to_leads * strengths.residuals[:, None])
        tables, self.freedom = _luck_of_tables(matches, surprises, of_leads, self.shares, pull)
        self.of_tables = tables * matches.by_entry(self.shares**2)
        """The part of each rating's variance that is the luck of its tables, which `freedom` is for."""
        luck = cards[:, _CHIPS, _CHIPS] + tables[matches.entries][:, :, None] * np.eye(PLACES)

        to_lapses = (own - self._shared) / own_totals[:, :, None]
        by_fit = strengths.inverse
        if to_lapses.any():
            by_fit = by_fit - matches.by_pair(to_lapses) @ by_fit
        self._by_fit = by_fit - zero_slopes @ by_fit
        self.covariance = self._by_fit @ matches.by_pair(self._shared @ luck @ self._shared) @ self._by_fit.T
        if to_lapses.any():
            self._add_lapses(to_lapses, luck, np.eye(matches.count) - zero_slopes)
        if matches.fines.any():
            self._add_fines(fine_residuals, cards)

    def _add_lapses(self, to_lapses: Floats, luck: Floats, from_zero: Floats) -> None:
        half, by_pair = to_lapses @ luck, self._matches.by_pair
        alone = by_pair(half @ to_lapses.transpose(0, 2, 1)) @ from_zero.T
        crossed = from_zero @ (by_pair(half @ self._shared) @ self._by_fit.T + alone / 2)
        self.covariance += crossed + crossed.T

    def _add_fines(self, residuals: Floats, cards: Floats) -> None:
        matches = self._matches
        shares, of_fines = matches.boards[:, None] / matches.boards_of_each[matches.entries], cards[:, _FINES, _FINES]
        of_tables = _luck_of_tables(matches, residuals, _diagonal(of_fines), shares, shares)[0] * matches.by_entry(
            shares**2
        )
        crossed = self._by_fit @ matches.by_pair(self._shared @ cards[:, _CHIPS, _FINES] * shares[:, None, :])
        self.covariance += matches.by_pair(of_fines * _outer(shares, shares)) + np.diag(of_tables) - crossed - crossed.T
        self.of_tables += of_tables


def _luck_of_cards(matches: Matches, residuals: Floats, pull: Floats) -> Floats:
    """The covariance of each match's four scores and four fines, from the spread of its boards about the fit."""
    boards = matches.boards[:, None, None]
    means = np.hstack([matches.scores, matches.fines])
    squares = matches.products * np.outer(_SCORES_PER_SUM, _SCORES_PER_SUM) / boards
    spread = squares - _outer(means, means) + _outer(residuals, residuals)
    return np.asarray(spread / np.maximum(boards - row_sums(pull)[:, None, None] / PLACES, 1e-6))


def _luck_of_tables(
    matches: Matches, residuals: Floats, of_cards: Floats, shares: Floats, pull: Floats
) -> tuple[Floats, Floats]:
    """Each entry's variance from match to match beyond that `of_cards`, and the degrees of freedom that it rests on.

    A few matches say little of that, so an entry is given the field's figure unless its own is clearly greater. If
    all tables have played equally, the field's figure is zero.
    """
    weights = shares**2 * (1 - pull > 1e-6)
    total = matches.by_entry(weights * (1 - pull))
    usual = ratio(matches.by_entry(weights * (1 - pull) * of_cards), total)
    excess = ratio(matches.by_entry(weights * residuals**2), total) - usual
    freedom = ratio(total**2, matches.by_entry(weights**2 * (1 - pull)))
    own = excess - usual * (scipy.special.chdtri(np.maximum(freedom, 1), _OWN_RISK) / np.maximum(freedom, 1) - 1)

    # The field's figure is a weighted mean, in which an entry whose own is clearly greater counts for little.
    errors = usual * np.sqrt(ratio(np.array(2.0), freedom)) + np.maximum(own, 0) / 4
    precisions = ratio(np.ones(1), errors**2)
    of_field = np.maximum(precisions @ excess / (precisions.sum() or 1), _LEAST_OF_TABLES * usual) * (
        not matches.is_even
    )
    return np.maximum(own, of_field), np.where(own > of_field, freedom + 2, freedom.sum() * 3 / 4)


def _as_contrasts(weights: Floats) -> Floats:
    """For each match, the matrix that turns its four scores into each place's weighted leads."""
    return row_sums(weights)[:, :, None] * np.eye(PLACES) - weights


def _diagonal(matrices: Floats) -> Floats:
    return np.asarray(np.einsum("mii->mi", matrices))


def _outer(first: Floats, second: Floats) -> Floats:
    return first[:, :, None] * second[:, None, :]
