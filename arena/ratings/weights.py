"""How far each comparison of two bots at a table can be believed.

A match compares each two of its four entries. Among sound bots of one level, every comparison counts in full. One
counts for less when:

- either bot is *erratic*: its results vary far more from match to match than luck explains;
- either bot has a *lapse*: it did far worse in this match than it usually does;
- it is *hidden*: a third bot lost so heavily that the two had little chance to differ;
- the two are *far apart*, so that the margin says more about the weaker one's habits than about strength.

A finished final is verified with these rules, so a change to them needs a new `Method`.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from arena.ratings.matches import IS_OTHER, PLACES, Floats, Matches, leads, ratio, row_sums
from arena.ratings.noise import Noise

_ERRATIC_VARIANCE = 1.5
"""As a multiple of a sound bot's variance. Beyond this an entry's weight falls."""
_USUAL_MATCHES = 3
"""Each entry is credited with this many matches of the usual variance, so that a few odd ones prove little."""
_LAPSE_DEVIATIONS = 3.5
_HIDING_DEVIATIONS = 2.5
_LEAST_STEADINESS, _LEAST_SHARE = 1e-5, 1e-6
"""These keep the equations solvable when all that links two entries is disbelieved. The second is a share of the
product of a pair's steadiness, so that even the most erratic entry is rated by its better matches."""

_THIRD, _FOURTH = np.zeros((2, PLACES, PLACES), int)
for _first, _second, _third, _fourth in permutations(range(PLACES)):
    _THIRD[_first, _second], _FOURTH[_first, _second] = _third, _fourth


class Weights(NamedTuple):
    """For each two places of each match, the number of boards that their comparison counts as, over four."""

    shared: Floats
    """The weights by which strengths are fitted. They are the same in both directions."""
    own: Floats
    """The weights by which the first of the two is rated. Its own lapses are not forgiven in these."""

    @staticmethod
    def even(matches: Matches) -> "Weights":
        weights = matches.boards[:, None, None] * IS_OTHER / PLACES
        return Weights(weights, weights)


class Weigher:
    """Works out the weights from fitted strengths. Fit and weights are improved in turn, as each needs the other."""

    def __init__(self, matches: Matches, noise: Noise) -> None:
        self._matches, self._level = matches, noise.level
        self._usual_variance = noise.variance(matches.boards)[:, None]
        self._unhidden = matches.boards[:, None, None] * IS_OTHER * self._share_not_hidden()
        self._steadiness = np.ones(matches.count)
        self._by_opponent = self._unhidden

    def first(self) -> Weights:
        """The weights before any fit, when every heavy loss is a lapse.

        A bot can throw its own chips away, but cannot make itself win. So of two who disagree, the loser is doubted.
        """
        surprise = self._surprise(self._matches.scores)
        return self._weights(self._composure(surprise), self._unhidden)

    def after(self, strengths: Floats) -> Weights:
        """The weights that follow from a fit with the last ones."""
        seated = strengths[self._matches.entries]
        surprise = self._surprise(self._matches.scores - seated)
        steadiness = np.clip(np.square(_ERRATIC_VARIANCE / self._variances(surprise)), _LEAST_STEADINESS, 1)
        # Only half a step, or two entries that are wild together would take turns at being trusted.
        self._steadiness = np.sqrt(self._steadiness * steadiness)
        composure = self._composure(surprise * self._steadiness[self._matches.entries] ** 0.25)
        return self._weights(composure, self._unhidden * self._fading(abs(leads(seated)) - self._level))

    def _weights(self, composure: Floats, comparable: Floats) -> Weights:
        """Least squares with a free level for each table gives a pair the product of its trusts over all four's sum."""
        steadiness = self._steadiness[self._matches.entries]
        trust = steadiness * composure
        total = row_sums(trust)[:, None]
        least = _LEAST_SHARE * IS_OTHER * (self._matches.boards[:, None] * steadiness)[:, :, None] * steadiness[:, None]
        self._by_opponent = comparable * trust[:, None, :]
        shared = self._by_opponent * (trust / total)[:, :, None]
        own = self._by_opponent * (steadiness / (total + (steadiness - trust)))[:, :, None]
        return Weights(np.maximum(shared, least), np.maximum(own, least))

    def _surprise(self, residuals: Floats) -> Floats:
        """By how much each place beat the fit, beside its trusted opponents, in a sound bot's standard deviations."""
        level = ratio(np.einsum("mij,mj->mi", self._by_opponent, residuals), row_sums(self._by_opponent))
        return np.asarray((residuals - level) / np.sqrt(self._usual_variance))

    def _variances(self, surprise: Floats) -> Floats:
        """Each entry's variance as a multiple of a sound bot's, from the matches in which it had sound opponents."""
        by_entry, shares = self._matches.by_entry, row_sums(self._by_opponent) / self._matches.boards[:, None]
        total = by_entry(shares)
        matches = ratio(total**2, by_entry(shares**2))
        mean = ratio(by_entry(shares * surprise**2), total)
        return (matches * mean + _USUAL_MATCHES) / (matches + _USUAL_MATCHES)

    @staticmethod
    def _composure(surprise: Floats) -> Floats:
        return np.asarray(np.square(np.square(_LAPSE_DEVIATIONS / np.maximum(-surprise, _LAPSE_DEVIATIONS))))

    def _share_not_hidden(self) -> Floats:
        scores = self._matches.scores
        loss = (scores[:, :, None] + scores[:, None, :]) / 2 - np.minimum(scores[:, _THIRD], scores[:, _FOURTH])
        return self._fading(loss - self._level - _HIDING_DEVIATIONS * np.sqrt(self._usual_variance)[:, :, None])

    def _fading(self, excess: Floats) -> Floats:
        """A weight that is whole with no excess, and half with an excess of one level."""
        return np.asarray(1 / (1 + np.square(np.maximum(excess, 0) / self._level)))
