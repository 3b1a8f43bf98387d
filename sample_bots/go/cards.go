package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"bot/pb"
)

// The ranks above the ten.
const (
	jack = iota + 11
	queen
	king
	ace
)

var suits = []pb.Suit{pb.Suit_SUIT_SPADES, pb.Suit_SUIT_HEARTS, pb.Suit_SUIT_DIAMONDS, pb.Suit_SUIT_CLUBS}

func suitOf(card pb.Card) pb.Suit { return pb.Suit((card-1)/13 + 1) }

func rankOf(card pb.Card) int { return int(card-1)%13 + 2 }

func cardOf(suit pb.Suit, rank int) pb.Card { return pb.Card(int(suit-1)*13 + rank - 1) }

// beats reports whether card takes over a trick that best is winning.
func beats(card, best pb.Card, trump pb.Suit) bool {
	if suitOf(card) == suitOf(best) {
		return card > best
	}
	return suitOf(card) == trump
}

// lowest goes by rank, and ties go in the order S, H, D, C.
func lowest(cards []pb.Card) pb.Card {
	return slices.MinFunc(cards, func(a, b pb.Card) int { return cmp.Or(rankOf(a)-rankOf(b), int(a-b)) })
}

func filter(cards []pb.Card, test func(pb.Card) bool) []pb.Card {
	return slices.DeleteFunc(slices.Clone(cards), func(card pb.Card) bool { return !test(card) })
}

func count(cards []pb.Card, test func(pb.Card) bool) (n int) {
	for _, card := range cards {
		if test(card) {
			n++
		}
	}
	return n
}

// A Turn is one decision. bot.proto describes the fields of the message within it.
type Turn struct {
	*pb.Turn
	Rules *pb.Rules
	// Parameters are those in bot.toml, and any that follow the bot's name, as in mine@solo=4.5.
	Parameters map[string]string
	// SecondsLeft is this turn's even share of the CPU time that its batch has earned. The bank is left out.
	SecondsLeft float64
	// Note may be set, to keep up to 100 characters with the move.
	Note   string
	random *rand.Rand
}

// Rand is seeded from the turn, so that a run can be repeated.
func (turn *Turn) Rand() *rand.Rand {
	if turn.random == nil {
		turn.random = rand.New(rand.NewPCG(uint64(turn.Seed), 0))
	}
	return turn.random
}

// NumberParameter is the named parameter, or fallback if it is not set. It panics if the value is not a number.
func (t *Turn) NumberParameter(name string, fallback float64) float64 {
	text, isSet := t.Parameters[name]
	if !isSet {
		return fallback
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		panic(fmt.Sprintf("the parameter %q should be a number, not %q", name, text))
	}
	return number
}

// IsMisere reports whether the contract is a misere, open or not.
func (t *Turn) IsMisere() bool {
	return t.Contract == pb.Contract_CONTRACT_MISERE || t.Contract == pb.Contract_CONTRACT_OPEN_MISERE
}

// IsPartner reports whether another seat is on this seat's side, bidding or defending.
func (t *Turn) IsPartner(seat pb.Seat) bool {
	return len(t.Bidders) > 0 && seat != t.Seat && slices.Contains(t.Bidders, seat) == slices.Contains(t.Bidders, t.Seat)
}

// Trick is the trick in progress, with the lead first.
func (t *Turn) Trick() []pb.Card {
	return t.Played[len(t.Played)/4*4:]
}

// Winning is the card that is winning the trick, and who played it. A card must have been led.
func (t *Turn) Winning() (pb.Card, pb.Seat) {
	best := len(t.Played) - len(t.Trick())
	for i := best + 1; i < len(t.Played); i++ {
		if beats(t.Played[i], t.Played[best], t.Trump) {
			best = i
		}
	}
	return t.Played[best], t.PlayedBy[best]
}
