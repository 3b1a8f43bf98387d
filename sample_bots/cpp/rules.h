// The rules, for a bot that searches: a deal that can be copied and played out.
//
// A move is its number in the protocol. A set of moves or cards has a bit for each number. Seats are 0 to 3, from north.
#pragma once

#include <bit>

#include "whist.h"

namespace whist {

using Set = std::uint64_t;
constexpr Set only(int number) { return Set{1} << number; }
constexpr bool has(Set set, int number) { return set >> number & 1; }
inline constexpr Set PACK = (only(52) - 1) << 1;

// The cards of the suit with this number, or none for 0.
constexpr Set suit_set(int suit) { return suit ? Set{0x1FFF} << (13 * suit - 12) : 0; }

constexpr Set set_of(const auto& numbers) {
  Set set = 0;
  for (const int number : numbers) set |= only(number);
  return set;
}

// `for (int card : Members{set})` goes from the lowest number up.
struct Members {
  Set left;
  Members begin() const { return *this; }
  Members end() const { return {0}; }
  int operator*() const { return std::countr_zero(left); }
  void operator++() { left &= left - 1; }
  bool operator==(const Members&) const = default;
};

// The late phases follow a prop that nobody took up.
enum class Phase { AUCTION, LATE_COP, LATE_RAISE, TRUMP_CHOICE, PLAY, OVER };

// The whole state of a deal. It ends when it is thrown in, though a goulash may follow.
class Deal {
 public:
  Phase phase = Phase::AUCTION;
  int to_move, dealer, turned;
  std::array<Set, 4> hands, played{};
  // For each seat, all the cards of the suits in which it has failed to follow.
  std::array<Set, 4> voids{};
  // The highest bid so far, or 0. Once the auction is over, the contract.
  int bid = 0;
  // Who holds that bid: a bit for each seat.
  Set bidders = 0;
  // A suit's number, or 0.
  int trump = 0;
  std::array<int, 4> tricks{};
  // Of the trick in progress: how many cards it has, the suit led, the best card and who played that.
  int placed = 0, led = 0, best = 0, winner = 0;

  Deal(const pb::Rules& rules, std::array<Set, 4> hands, int dealer, int turned)
      : to_move((dealer + 1) % 4), dealer(dealer), turned(turned), hands(hands), variants_(set_of(rules.variants())) {
    std::uint16_t above = 0;
    for (int index = rules.values_size() - 1; index >= 0; --index) {
      const auto& each = rules.values(index);
      values_[each.contract()] = each.value();
      higher_[each.contract()] = std::exchange(above, above | only(each.contract()));
    }
  }

  // Where a turn stands, with the hidden hands empty. A Sampler fills them in.
  explicit Deal(const Turn& turn) : Deal(turn.rules, {}, turn.dealer - 1, turn.turned) {
    for (const Call call : turn.calls) advance(call);
    if (phase == Phase::TRUMP_CHOICE && turn.trump) advance(turn.trump);
    for (const Card card : turn.played) advance(card);
    if (open_seat() >= 0) hands[open_seat()] = set_of(turn.open_hand);
    hands[to_move] = set_of(turn.hand);
  }

  bool is_bidder(int seat) const { return has(bidders, seat); }
  bool is_misere() const { return bid == CONTRACT_MISERE || bid == CONTRACT_OPEN_MISERE; }

  // The seat whose cards lie face up, or -1.
  int open_seat() const { return bid == CONTRACT_OPEN_MISERE && tricks != std::array<int, 4>{} ? first_bidder() : -1; }

  // Calls, suits or cards, according to the phase.
  Set legal() const {
    const Set pass = only(CALL_PASS), solo_and_above = higher_[CALL_COP];
    switch (phase) {
      case Phase::AUCTION:
        if (!bid) return pass | (has(variants_, pb::VARIANT_NO_PROP_AND_COP) ? 0 : only(CALL_PROP)) | solo_and_above;
        return pass | (bid == CALL_PROP ? only(CALL_COP) | solo_and_above : higher_[bid]);
      case Phase::LATE_COP: return pass | only(CALL_COP);
      case Phase::LATE_RAISE: return pass | solo_and_above;
      case Phase::TRUMP_CHOICE: return set_of(SUITS);
      case Phase::PLAY: return hands[to_move] & suit_set(led) ? hands[to_move] & suit_set(led) : hands[to_move];
      default: return 0;
    }
  }

  // The cards that would take over a trick from this one.
  Set beating(int card) const {
    const int suit = suit_of(Card(card));
    return (suit_set(suit) & ~Set{1} << card) | (suit == trump ? 0 : suit_set(trump));
  }

  // Throws if the move is not legal.
  void apply(int move) {
    if (move < 0 || move > 52 || !has(legal(), move)) throw std::invalid_argument("that move is not legal");
    advance(move);
  }

  int bidders_tricks() const {
    int taken = 0;
    for (const int seat : Members{bidders}) taken += tricks[seat];
    return taken;
  }

  // What each seat collects. All zero until the deal is over.
  std::array<int, 4> chips() const {
    if (phase != Phase::OVER || !bidders) return {};
    constexpr int TARGETS[] = {0, 0, 0, 8, 5, 0, 9, 9, 0, 13};
    const int over = bidders_tricks() - TARGETS[bid];
    int payment = values_[bid];
    if (has(variants_, pb::VARIANT_OVERTRICKS)) {
      if (bid == CONTRACT_PROP_AND_COP || bid == CONTRACT_SOLO) payment += std::abs(over);
      if (bid == CONTRACT_ABUNDANCE || bid == CONTRACT_ABUNDANCE_IN_TRUMPS) payment += std::max(2 * over, -over);
    }
    if (is_misere() ? over > 0 : over < 0) payment = -payment;
    std::array<int, 4> chips{-payment, -payment, -payment, -payment};
    for (const int seat : Members{bidders}) chips[seat] = bid == CONTRACT_PROP_AND_COP ? payment : 3 * payment;
    return chips;
  }

 private:
  Set silent_ = 0, variants_;
  // By a bid's number: its value, and the bids that outrank it.
  std::array<std::uint16_t, 10> values_{}, higher_{};

  int first_bidder() const { return std::countr_zero(bidders); }
  int eldest() const { return (dealer + 1) % 4; }

  void hand_to(Phase next, int seat) {
    phase = next;
    to_move = seat;
  }

  void advance(int move) {
    if (phase == Phase::PLAY) return play(move);
    if (phase == Phase::TRUMP_CHOICE) return begin_play(move);
    call(move);
  }

  void call(int call) {
    const bool is_one_round = has(variants_, pb::VARIANT_ONE_ROUND);
    if (call != CALL_PASS) {
      bid = call;
      bidders = only(to_move) | (call == CALL_COP ? bidders : 0);
    }
    if (call == CALL_PASS || is_one_round) silent_ |= only(to_move);
    if (phase == Phase::AUCTION) {
      for (const int step : {1, 2, 3}) {
        if (!has(silent_ | bidders, (to_move + step) % 4)) return hand_to(phase, (to_move + step) % 4);
      }
      if (bid == CALL_PROP && !is_bidder(eldest())) return hand_to(Phase::LATE_COP, eldest());
    }
    if (bid == CALL_PROP && phase != Phase::LATE_RAISE && !is_one_round) {
      return hand_to(Phase::LATE_RAISE, first_bidder());
    }
    if (bid == CONTRACT_ABUNDANCE) return hand_to(Phase::TRUMP_CHOICE, first_bidder());
    if (bid > CALL_PROP) return begin_play(is_misere() || bid == CONTRACT_ABUNDANCE_DECLARED ? 0 : suit_of(Card(turned)));
    phase = Phase::OVER;
    bidders = bid = 0;
  }

  void begin_play(int suit) {
    trump = suit;
    hand_to(Phase::PLAY, bid == CONTRACT_ABUNDANCE_DECLARED ? first_bidder() : eldest());
  }

  void play(int card) {
    const int seat = to_move;
    hands[seat] &= ~only(card);
    played[seat] |= only(card);
    if (!placed) led = suit_of(Card(card));
    if (!has(suit_set(led), card)) voids[seat] |= suit_set(led);
    if (!placed || has(beating(best), card)) {
      best = card;
      winner = seat;
    }
    if (++placed < 4) return hand_to(phase, (seat + 1) % 4);
    ++tricks[winner];
    placed = led = 0;
    const bool is_lost = is_bidder(winner) ? is_misere() : bid == CONTRACT_ABUNDANCE_DECLARED;
    hand_to(is_lost || std::popcount(played[seat]) == 13 ? Phase::OVER : phase, winner);
  }
};

}  // namespace whist
