// Dealing the hidden cards at random, so that every layout that fits what a seat has seen is equally likely.
//
// Giving each card to any seat that may hold it is not uniform once a void has been shown. So this counts the layouts
// for each way of splitting each suit, and draws the splits in proportion.
#pragma once

#include "rules.h"

namespace whist {

class Sampler {
 public:
  // It uses only what `seat` may know of the deal. It reads nothing into the calls.
  Sampler(const Deal& deal, int seat) : known_(deal), hidden_(PACK & ~deal.hands[seat] & ~deal.played[seat]) {
    for (const int index : {0, 1, 2}) {
      const int other = others_[index] = (seat + 1 + index) % 4;
      if (other != deal.open_seat()) {
        known_.hands[other] = other == deal.dealer ? only(deal.turned) & ~deal.played[other] : 0;
      }
      const Set placed = known_.hands[other] | known_.played[other];
      hidden_ &= ~placed;
      room_[index] = 13 - std::popcount(placed);
    }
    ways_[4][0][0] = 1;
    for (const int suit : {3, 2, 1, 0}) {
      for (int first = 0; first <= room_[0]; ++first) {
        for (int second = 0; second <= room_[1]; ++second) {
          each_split(suit, first, second, [&](Split, double ways) { return (ways_[suit][first][second] += ways, true); });
        }
      }
    }
  }

  // A whole deal that stands where the seat's does.
  Deal sample(Rng& rng) const {
    Deal deal = known_;
    int first = room_[0], second = room_[1];
    for (const int suit : {0, 1, 2, 3}) {
      double luck = rng.fraction() * ways_[suit][first][second];
      Split chosen{};
      each_split(suit, first, second, [&](Split split, double ways) {
        chosen = split;
        return (luck -= ways) >= 0;
      });
      first -= chosen[0];
      second -= chosen[1];
      for (const int card : Members{hidden_ & suit_set(suit + 1)}) {
        const int place = rng.below(chosen[0] + chosen[1] + chosen[2]);
        const int taker = (place >= chosen[0]) + (place >= chosen[0] + chosen[1]);
        --chosen[taker];
        deal.hands[others_[taker]] |= only(card);
      }
    }
    return deal;
  }

 private:
  // How many cards go to each of the other three seats.
  using Split = std::array<int, 3>;
  static constexpr auto FACTORIALS = [] {
    std::array<double, 14> all{1};
    for (int size = 1; size < 14; ++size) all[size] = all[size - 1] * size;
    return all;
  }();

  // Each split of a suit with its share of `ways_`, until `visit` is false. Once two hands are full, the third is too.
  template <typename Visit>
  void each_split(int suit, int first, int second, Visit visit) const {
    const Set cards = suit_set(suit + 1);
    const int count = std::popcount(hidden_ & cards);
    const auto most = [&](int index) { return known_.voids[others_[index]] & cards ? 0 : count; };
    for (int one = 0; one <= std::min(most(0), first); ++one) {
      for (int two = std::max(0, count - one - most(2)); two <= std::min({most(1), second, count - one}); ++two) {
        const int three = count - one - two;
        const double orders = FACTORIALS[one] * FACTORIALS[two] * FACTORIALS[three];
        const double ways = ways_[suit + 1][first - one][second - two] / orders;
        if (ways > 0 && !visit(Split{one, two, three}, ways)) return;
      }
    }
  }

  Deal known_;
  Set hidden_;
  Split others_, room_;
  // By suit, and by the room in the first two hands: a multiple of the ways to deal that suit and the later ones.
  double ways_[5][14][14]{};
};

}  // namespace whist
