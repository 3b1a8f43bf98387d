// A simple player to improve on.
//
// The referee plays many boards at once, so one turn and the next are from different deals. Keep nothing between turns:
// each one carries all that your seat may know, including every card played so far.

import {
  PACK, QUEEN, SUITS, beats, isMisere, isPartner, lowestCard, numberParameter, rankOf, suitOf, trickOf, winningCard,
} from "./whist.js";

const length = (hand, suit) => hand.filter((card) => suitOf(card) === suit).length;

/** Roughly the tricks that a hand will take: its queens, kings and aces, and its trumps beyond the third. */
function strength(hand, trump) {
  return hand.filter((card) => rankOf(card) >= QUEEN).length + Math.max(0, length(hand, trump) - 3);
}

/** Counts cards: whether every higher card of the suit has been played, or is in this hand. */
function isMaster(card, { played, hand }) {
  const higher = PACK.filter((other) => beats(other, card));
  return higher.every((other) => played.includes(other) || hand.includes(other));
}

export function bid(turn) {
  const { hand, turned, legalCalls } = turn;
  // bot.toml sets this parameter. Try another value with `arena compare .@solo=6 .`, or many with `arena tune`.
  const soloTricks = numberParameter(turn, "solo", 7);
  const tricks = strength(hand, suitOf(turned));
  const wishes = {
    CALL_ABUNDANCE: SUITS.some((suit) => strength(hand, suit) >= 10),
    CALL_MISERE: hand.every((card) => rankOf(card) <= 9),
    CALL_SOLO: tricks >= soloTricks,
    CALL_COP: tricks >= 4,
    CALL_PROP: tricks >= 5,
  };
  return Object.keys(wishes).find((call) => wishes[call] && legalCalls.includes(call)) ?? "CALL_PASS";
}

export function chooseTrump({ hand, legalTrumps }) {
  return legalTrumps.reduce((longest, suit) => (length(hand, suit) > length(hand, longest) ? suit : longest));
}

export function play(turn) {
  const lowest = lowestCard(turn.legalCards);
  const trick = trickOf(turn);
  if (isMisere(turn.contract)) return lowest;
  if (trick.length === 0) return lowestCard(turn.legalCards.filter((card) => isMaster(card, turn))) ?? lowest;

  const best = winningCard(trick, turn.trump);
  if (isPartner(turn, turn.playedBy[turn.played.indexOf(best)])) return lowest;
  return lowestCard(turn.legalCards.filter((card) => beats(card, best, turn.trump))) ?? lowest;
}
