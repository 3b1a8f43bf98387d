// A simple player to improve on.
//
// The referee plays many boards at once, so one turn and the next are from different deals. Keep nothing between turns:
// each one carries all that your seat may know, including every card played so far.

#include <algorithm>
#include <iterator>

#include "whist.h"

namespace whist {
namespace {

int length(const Cards& hand, Suit suit) { return std::ranges::count(hand, suit, suit_of); }

// Roughly the tricks that a hand will take: its queens, kings and aces, and its trumps beyond the third.
int strength(const Cards& hand, Suit trump) {
  const int honours = std::ranges::count_if(hand, [](Card card) { return rank_of(card) >= QUEEN; });
  return honours + std::max(0, length(hand, trump) - 3);
}

// Counts cards: whether every higher card of the suit has been played, or is in this hand.
bool is_master(Card card, const Turn& turn) {
  for (int rank = rank_of(card) + 1; rank <= ACE; ++rank) {
    const Card higher = card_of(suit_of(card), rank);
    if (!contains(turn.played, higher) && !contains(turn.hand, higher)) return false;
  }
  return true;
}

// The lowest of the cards that are wanted or, if none is, of them all.
Card lowest_preferring(const Cards& cards, auto is_wanted) {
  Cards wanted;
  std::ranges::copy_if(cards, std::back_inserter(wanted), is_wanted);
  return lowest(wanted.empty() ? cards : wanted);
}

}  // namespace

Call bid(const Turn& turn) {
  // bot.toml sets this parameter. Try another value with `arena compare .@solo=6 .`, or many with `arena tune`.
  const double solo_tricks = turn.number_parameter("solo", 7);
  const auto may = [&](Call call) { return contains(turn.legal_calls, call); };
  const bool is_long = std::ranges::any_of(SUITS, [&](Suit suit) { return strength(turn.hand, suit) >= 10; });
  const bool is_low = std::ranges::all_of(turn.hand, [](Card card) { return rank_of(card) <= 9; });
  const int tricks = strength(turn.hand, suit_of(turn.turned));
  if (is_long && may(CALL_ABUNDANCE)) return CALL_ABUNDANCE;
  if (is_low && may(CALL_MISERE)) return CALL_MISERE;
  if (tricks >= solo_tricks && may(CALL_SOLO)) return CALL_SOLO;
  if (tricks >= 4 && may(CALL_COP)) return CALL_COP;
  if (tricks >= 5 && may(CALL_PROP)) return CALL_PROP;
  return CALL_PASS;
}

Suit choose_trump(const Turn& turn) {
  return *std::ranges::max_element(turn.legal_trumps, {}, [&](Suit suit) { return length(turn.hand, suit); });
}

Card play(const Turn& turn) {
  if (turn.is_misere()) return lowest(turn.legal_cards);
  if (turn.trick().empty()) {
    return lowest_preferring(turn.legal_cards, [&](Card card) { return is_master(card, turn); });
  }
  const auto [winner, best] = turn.winning();
  if (turn.is_partner(winner)) return lowest(turn.legal_cards);
  return lowest_preferring(turn.legal_cards, [&, best = best](Card card) { return beats(card, best, turn.trump); });
}

Hooks hooks() { return {}; }

}  // namespace whist
