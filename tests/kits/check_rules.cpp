// Reads `arena cases`. For each it prints the layouts that the sampler gives late in the play, and their chi-square.

#include <iostream>

#include "sampler.h"

using namespace whist;

int next() {
  int number;
  if (!(std::cin >> number)) std::exit(0);
  return number;
}

void require(bool is_right, const char* what) {
  if (!is_right) throw std::logic_error(what);
}

void report_samples(const Deal& deal) {
  const Sampler sampler(deal, deal.to_move);
  std::map<std::array<Set, 4>, int> counts;
  Rng rng{1};
  for (int each = 0; each < 10000; ++each) ++counts[sampler.sample(rng).hands];
  double expected = 10000.0 / counts.size(), spread = 0;
  for (const auto& [_, count] : counts) spread += (count - expected) * (count - expected) / expected;
  std::cout << counts.size() << ' ' << spread;
}

int main() {
  for (int index = 0;; ++index) {
    pb::Rules rules;
    for (int left = next(); left; --left) rules.add_variants(pb::Variant(next()));
    for (int left = 7; left; --left) {
      auto& each = *rules.add_values();
      each.set_contract(Contract(next()));
      each.set_value(next());
    }
    const int dealer = next() - 1, turned = next();
    std::array<Set, 4> hands{};
    for (int card = 0; card < 52; ++card) hands[card / 13] |= only(next());
    Deal deal(rules, hands, dealer, turned);
    for (int left = next(); left; --left) {
      require(deal.to_move == next() - 1, "the seat to move");
      Set legal = 0;
      for (int count = next(); count; --count) legal |= only(next());
      require(deal.legal() == legal, "the legal moves");
      const Set held = deal.hands[0] | deal.hands[1] | deal.hands[2] | deal.hands[3];
      if (index < 100 && std::popcount(held) == 10) report_samples(deal);
      deal.apply(next());
    }
    require(deal.phase == Phase::OVER, "the end");
    for (const int chips : deal.chips()) require(chips == next(), "the chips");
    std::cout << '\n';
  }
}
