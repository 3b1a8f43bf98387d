"""The weights of the fit: how far each comparison of two bots at a table can be believed.

A match compares each two of its four entries. Among sound bots of one level, every comparison counts in full. A
comparison counts for less in four cases, each of which has a factor between 0 and 1:

- Either bot is *erratic*: its results vary far more from match to match than luck explains. The factor is the
  entry's `steadiness`.
- Either bot has a *lapse*: it did far worse in this match than it usually does. The factor is its `composure` in
  the match. Its `trust` there is its steadiness times its composure.
- The comparison is *hidden*: a third bot lost so heavily that the two had little chance to differ.
- The two are *far apart*, so that the margin says more about the weaker one's habits than about strength.

Each comparison has two weights. Strengths are fitted by the `shared` weight, which has all four factors, so a bot that
throws chips to the whole table hardly lifts a friend who sits there. The `own` weight leaves out the first bot's
composure, and `fit.py` uses it to charge that bot for its lapses. Gifts to the friend alone largely get past the
weights, and `feeding.py` looks for them. A *level* is `Noise.level`.

This is iteratively reweighted least squares, as in robust regression: `strengths.py` fits with the weights, and the
`Weigher` makes new weights from that fit's residuals. `matches.py` explains the shapes of the arrays.

A finished final is verified with these rules, so a change to them needs a new `Method`.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from arena.ratings.matches import IS_OTHER, PLACES, Floats, Matches, leads, ratio, row_sums
from arena.ratings.noise import Noise

_ERRATIC_VARIANCE = 1.5
"""An entry is erratic if its variance is more than this multiple of a sound bot's."""
_USUAL_MATCHES = 3
"""Each entry is credited with this many matches of the usual variance, so that a few odd ones prove little."""
_LAPSE_DEVIATIONS = 3.5
"""A result is a lapse if it falls short by more than this many standard deviations."""
_HIDING_DEVIATIONS = 2.5
"""A third bot's loss hides a comparison once it exceeds one level by this many standard deviations."""
_LEAST_STEADINESS, _LEAST_SHARE = 1e-5, 1e-6
"""These floors keep the equations solvable when all that links two entries is disbelieved.

A comparison's least weight is `_LEAST_SHARE` times its boards times the steadiness of both entries. That floor sinks as
an entry's other weights do, so that even the most erratic entry is rated by its better matches.
"""

# For each two places of a match, these give the other two.
_THIRD, _FOURTH = np.zeros((2, PLACES, PLACES), int)
for _first, _second, _third, _fourth in permutations(range(PLACES)):
    _THIRD[_first, _second], _FOURTH[_first, _second] = _third, _fourth


class Weights(NamedTuple):
    """The weight of each two places of each match. A comparison that counts in full weighs a quarter of its boards."""

    shared: Floats
    """Strengths are fitted by these weights, which are the same in both directions."""
    own: Floats
    """The first of the two places is rated by these weights, which do not forgive its own lapses."""

    @staticmethod
    def even(matches: Matches) -> "Weights":
        """Return the weights by which every comparison counts in full."""
        weights = matches.boards[:, None, None] * IS_OTHER / PLACES
        return Weights(weights, weights)


class Weigher:
    """A weigher works out weights from fitted strengths, over several passes, since each depends on the other."""

    def __init__(self, matches: Matches, noise: Noise) -> None:
        self._matches, self._level = matches, noise.level
        self._usual_variance = noise.variance(matches.boards)[:, None]
        """The variance that luck gives a sound bot's lead, in each match."""
        self._unhidden_boards = matches.boards[:, None, None] * IS_OTHER * self._share_not_hidden()
        """The boards that each comparison is worth, after allowing for a third bot's heavy loss."""
        self._steadiness = np.ones(matches.count)
        self._opponent_weights = self._unhidden_boards
        """How good a yardstick the second of each two places is for the first, as of the latest pass."""

    def first(self) -> Weights:
        """Return the weights before any fit, when all entries are taken as equal and so every heavy loss is a lapse.

        A bot can throw its own chips away, but cannot make itself win. So of two who disagree, the loser is doubted.
        """
        surprise = self._surprise(self._matches.scores)
        return self._weights(_composure(surprise), self._unhidden_boards)

    def after(self, strengths: Floats) -> Weights:
        """Return the next weights, given the strengths that were fitted with the previous weights."""
        entries = self._matches.entries
        seated = strengths[entries]
        surprise = self._surprise(self._matches.scores - seated)
        steadiness = np.clip(np.square(_ERRATIC_VARIANCE / self._variances(surprise)), _LEAST_STEADINESS, 1)
        # The geometric mean goes only half way, or two entries that are wild together would take turns to be trusted.
        self._steadiness = np.sqrt(self._steadiness * steadiness)
        # An erratic entry's deviations are larger, so it takes more for a result of that entry to be a lapse.
        own_surprise = surprise * self._steadiness[entries] ** 0.25
        nearness = self._fading(abs(leads(seated)) - self._level)
        return self._weights(_composure(own_surprise), self._unhidden_boards * nearness)

    def _weights(self, composure: Floats, comparable_boards: Floats) -> Weights:
        """Share each comparison's boards out by the trust in its two places.

        Least squares with a free mean for each table weighs a pair by the product of its two trusts, over the sum of
        all four. For `own` the first place's composure is taken to be 1, so that its trust is just its steadiness.
        """
        steadiness = self._steadiness[self._matches.entries]
        trust = steadiness * composure
        total = row_sums(trust)[:, None]
        total_without_own_lapse = total + (steadiness - trust)
        self._opponent_weights = comparable_boards * trust[:, None, :]
        shared = self._opponent_weights * (trust / total)[:, :, None]
        own = self._opponent_weights * (steadiness / total_without_own_lapse)[:, :, None]
        steady_boards = self._matches.boards[:, None] * steadiness
        least = _LEAST_SHARE * IS_OTHER * steady_boards[:, :, None] * steadiness[:, None]
        return Weights(np.maximum(shared, least), np.maximum(own, least))

    def _surprise(self, residuals: Floats) -> Floats:
        """Return by how much each place's residual exceeds its opponents', in a sound bot's standard deviations."""
        weights = self._opponent_weights
        opponents_mean = ratio(np.einsum("mij,mj->mi", weights, residuals), row_sums(weights))
        return np.asarray((residuals - opponents_mean) / np.sqrt(self._usual_variance))

    def _variances(self, surprise: Floats) -> Floats:
        """Return each entry's variance as a multiple of a sound bot's, from its matches with trusted opponents."""
        by_entry = self._matches.by_entry
        weights = row_sums(self._opponent_weights) / self._matches.boards[:, None]
        total = by_entry(weights)
        effective_matches = ratio(total**2, by_entry(weights**2))
        mean_square = ratio(by_entry(weights * surprise**2), total)
        return (effective_matches * mean_square + _USUAL_MATCHES) / (effective_matches + _USUAL_MATCHES)

    def _share_not_hidden(self) -> Floats:
        """Return a factor for each two places, which falls as the worse of the other two loses beyond all luck."""
        scores = self._matches.scores
        pair_mean = (scores[:, :, None] + scores[:, None, :]) / 2
        loss = pair_mean - np.minimum(scores[:, _THIRD], scores[:, _FOURTH])
        luck = _HIDING_DEVIATIONS * np.sqrt(self._usual_variance)[:, :, None]
        return self._fading(loss - self._level - luck)

    def _fading(self, excess: Floats) -> Floats:
        """Return a factor that is 1 where there is no excess, and a half where the excess is one level."""
        return np.asarray(1 / (1 + np.square(np.maximum(excess, 0) / self._level)))


def _composure(surprise: Floats) -> Floats:
    """Return a factor that is 1 up to a shortfall of `_LAPSE_DEVIATIONS`, and then falls with its fourth power."""
    return np.asarray(np.square(np.square(_LAPSE_DEVIATIONS / np.maximum(-surprise, _LAPSE_DEVIATIONS))))
