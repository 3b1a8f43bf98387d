// A simple player to improve on.
//
// The referee plays many boards at once, so one turn and the next are from different deals. Keep nothing between turns:
// each one carries all that your seat may know, including every card played so far.

package main

import (
	"slices"

	"bot/pb"
)

func length(hand []pb.Card, suit pb.Suit) int {
	return count(hand, func(card pb.Card) bool { return suitOf(card) == suit })
}

// strength is roughly the tricks that a hand will take: its queens, kings and aces, and its trumps beyond the third.
func strength(hand []pb.Card, trump pb.Suit) int {
	return count(hand, func(card pb.Card) bool { return rankOf(card) >= queen }) + max(0, length(hand, trump)-3)
}

// isMaster counts cards: it reports whether every higher card of the suit has been played, or is in this hand.
func isMaster(card pb.Card, turn *Turn) bool {
	for rank := rankOf(card) + 1; rank <= ace; rank++ {
		higher := cardOf(suitOf(card), rank)
		if !slices.Contains(turn.Played, higher) && !slices.Contains(turn.Hand, higher) {
			return false
		}
	}
	return true
}

func bid(turn *Turn) pb.Call {
	// bot.toml sets this parameter. Try another value with `arena compare .@solo=6 .`, or many with `arena tune`.
	soloTricks := turn.NumberParameter("solo", 7)
	may := func(call pb.Call) bool { return slices.Contains(turn.LegalCalls, call) }
	isLong := slices.ContainsFunc(suits, func(suit pb.Suit) bool { return strength(turn.Hand, suit) >= 10 })
	isLow := !slices.ContainsFunc(turn.Hand, func(card pb.Card) bool { return rankOf(card) > 9 })
	tricks := strength(turn.Hand, suitOf(turn.Turned))
	switch {
	case isLong && may(pb.Call_CALL_ABUNDANCE):
		return pb.Call_CALL_ABUNDANCE
	case isLow && may(pb.Call_CALL_MISERE):
		return pb.Call_CALL_MISERE
	case float64(tricks) >= soloTricks && may(pb.Call_CALL_SOLO):
		return pb.Call_CALL_SOLO
	case tricks >= 4 && may(pb.Call_CALL_COP):
		return pb.Call_CALL_COP
	case tricks >= 5 && may(pb.Call_CALL_PROP):
		return pb.Call_CALL_PROP
	}
	return pb.Call_CALL_PASS
}

func chooseTrump(turn *Turn) pb.Suit {
	return slices.MaxFunc(turn.LegalTrumps, func(a, b pb.Suit) int {
		return length(turn.Hand, a) - length(turn.Hand, b)
	})
}

func play(turn *Turn) pb.Card {
	if turn.IsMisere() {
		return lowest(turn.LegalCards)
	}
	if len(turn.Trick()) == 0 {
		return lowestPreferring(turn.LegalCards, func(card pb.Card) bool { return isMaster(card, turn) })
	}
	best, winner := turn.Winning()
	if turn.IsPartner(winner) {
		return lowest(turn.LegalCards)
	}
	return lowestPreferring(turn.LegalCards, func(card pb.Card) bool { return beats(card, best, turn.Trump) })
}

// lowestPreferring is the lowest of the cards that are wanted or, if none is, of them all.
func lowestPreferring(cards []pb.Card, isWanted func(pb.Card) bool) pb.Card {
	if wanted := filter(cards, isWanted); len(wanted) > 0 {
		return lowest(wanted)
	}
	return lowest(cards)
}
