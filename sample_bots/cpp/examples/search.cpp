// A player that searches: it deals the hidden cards many times, and plays out each of its moves by rules of thumb.

#include "sampler.h"

namespace whist {
namespace {

int rank(int card) { return rank_of(Card(card)); }
int turned_suit(const Deal& deal) { return suit_of(Card(deal.turned)); }

// The member with the most merit, or 0 if there is none. Ties go to the lowest.
int best_of(Set set, auto merit) {
  int best = 0;
  for (const int each : Members{set}) best = !best || merit(each) > merit(best) ? each : best;
  return best;
}

int longest_suit(Set cards) {
  return best_of(set_of(SUITS), [&](int suit) { return std::popcount(cards & suit_set(suit)); });
}

// Roughly the tricks that a hand will take.
double strength(Set hand, int trump) {
  constexpr double WORTH[2][4] = {{0, 0.25, 0.6, 1.05}, {0.4, 0.6, 0.9, 1.05}};
  double tricks = std::max(0.0, std::popcount(hand & suit_set(trump)) - 3.2);
  for (const int card : Members{hand}) {
    if (rank(card) >= JACK) tricks += WORTH[has(suit_set(trump), card)][rank(card) - JACK];
  }
  return tricks;
}

// How far the lowest cards of each suit are from being safe at misère.
int danger(Set hand) {
  int total = 0;
  for (const Suit suit : SUITS) {
    int safe = 0;
    for (const int card : Members{hand & suit_set(suit)}) total += (safe += 2) <= 6 ? std::max(0, rank(card) - safe) : 0;
  }
  return total;
}

// How badly a layout suits the calls that were made.
double misfit(const Deal& deal, const Turn& turn) {
  double total = 0;
  for (std::size_t index = 0; index < turn.calls.size(); ++index) {
    const int seat = turn.callers[index] - 1, call = turn.calls[index];
    if (seat == deal.to_move) continue;
    const Set hand = deal.hands[seat] | deal.played[seat];
    const double tricks = strength(hand, deal.trump ? deal.trump : turned_suit(deal));
    double shortfall = 7.5 - tricks;
    if (call == CALL_PASS) shortfall = tricks - (deal.bid <= CALL_COP && !deal.is_bidder(seat) ? 3.0 : 4.6);
    if (call == CALL_PROP || call == CALL_COP) shortfall = std::max(2.8 - tricks, tricks - 4.6);
    if (call == CALL_SOLO) shortfall = 4.3 - tricks;
    if (call == CALL_MISERE || call == CALL_OPEN_MISERE) shortfall = (danger(hand) - 8) / 4.0;
    total += std::max(0.0, shortfall);
  }
  return total;
}

int quick_call(const Deal& deal) {
  const double tricks = strength(deal.hands[deal.to_move], turned_suit(deal));
  for (const auto& [call, needs] : {std::pair{CALL_SOLO, 4.6}, {CALL_COP, 2.8}, {CALL_PROP, 3.0}}) {
    if (tricks >= needs && has(deal.legal(), call)) return call;
  }
  return CALL_PASS;
}

// It sees all the hands.
int quick_card(const Deal& deal) {
  const Set legal = deal.legal(), trumps = suit_set(deal.trump);
  const Set winners = deal.placed ? legal & deal.beating(deal.best) : legal;
  const auto is_ours = [&](int seat) { return deal.is_bidder(seat % 4) == deal.is_bidder(deal.to_move); };
  const auto any_foe = [&](auto test) {
    for (int seat = deal.to_move + 1; seat < deal.to_move + 4 - deal.placed; ++seat) {
      if (!is_ours(seat) && test(deal.hands[seat % 4])) return true;
    }
    return false;
  };
  const auto cheapest = [&](Set cards) {
    return best_of(cards ? cards : legal, [&](int card) { return -rank(card) - 20 * has(trumps, card); });
  };
  if (deal.is_misere()) {
    const bool is_safe = deal.placed && is_ours(deal.winner) && !any_foe([](Set) { return true; });
    const Set harmless = is_safe && !deal.is_bidder(deal.to_move) ? legal : legal & ~winners;
    return harmless ? best_of(harmless, rank) : cheapest(legal);
  }
  const auto holds = [&](int card) {
    const Set led = suit_set(deal.placed ? deal.led : suit_of(Card(card)));
    return !any_foe([&](Set hand) { return (hand & led ? hand & led : hand) & deal.beating(card); });
  };
  Set sure = 0;
  for (const int card : Members{winners}) sure |= holds(card) ? only(card) : 0;
  if (deal.placed) return cheapest(is_ours(deal.winner) && holds(deal.best) ? legal : sure);
  const bool should_draw = deal.is_bidder(deal.to_move) && any_foe([&](Set hand) { return hand & trumps; });
  sure &= should_draw && sure & trumps ? trumps : ~trumps;
  return cheapest(sure ? sure : legal & suit_set(longest_suit(legal)));
}

// For `seat`. In the play, tricks count a little too, since they show the better card in fewer playouts.
double play_out(Deal deal, int seat, double trick_worth) {
  while (deal.phase != Phase::OVER) {
    if (deal.phase == Phase::TRUMP_CHOICE) deal.apply(longest_suit(deal.hands[deal.to_move]));
    deal.apply(deal.phase == Phase::PLAY ? quick_card(deal) : quick_call(deal));
  }
  return deal.chips()[seat] + (deal.is_bidder(seat) != deal.is_misere() ? 1 : -1) * trick_worth * deal.bidders_tricks();
}

int best_move(const Turn& turn, Set unwanted = 0) {
  const Deal seen(turn);
  const Sampler sampler(seen, seen.to_move);
  const Set moves = seen.legal() & ~unwanted;
  const bool is_play = seen.phase == Phase::PLAY;
  double totals[53]{};
  for (int left = turn.number_parameter("samples", 100) * (is_play ? 1 : 4); left > 0; --left) {
    Deal layout = sampler.sample(turn.rng);
    double least = misfit(layout, turn);
    for (int tries = 1; tries < 8 && least > 0; ++tries) {
      const Deal other = sampler.sample(turn.rng);
      if (const double its = misfit(other, turn); its < least) std::tie(layout, least) = std::pair(other, its);
    }
    for (const int move : Members{moves}) {
      Deal deal = layout;
      deal.apply(move);
      totals[move] += play_out(deal, seen.to_move, is_play ? 0.2 : 0);
    }
  }
  return best_of(moves, [&](int move) { return totals[move]; });
}

}  // namespace

Call bid(const Turn& turn) {
  // The quick defence at misère is weak, so that is tried only on a hand that is plainly low.
  return Call(best_move(turn, only(CALL_OPEN_MISERE) | (danger(set_of(turn.hand)) > 9 ? only(CALL_MISERE) : 0)));
}

Suit choose_trump(const Turn& turn) { return Suit(best_move(turn)); }

Card play(const Turn& turn) { return Card(best_move(turn)); }

Hooks hooks() { return {}; }

}  // namespace whist
