// A simple player to improve on.
//
// The referee plays many boards at once, so one turn and the next are from different deals. Keep nothing between turns:
// each one carries all that your seat may know, including every card played so far.
#include <stdio.h>

#include "whist.h"

static int length(const List *hand, Suit suit) {
    int count = 0;
    for (int i = 0; i < hand->count; i++) count += suit_of(hand->at[i]) == suit;
    return count;
}

static int count_from(const List *hand, int rank) {
    int count = 0;
    for (int i = 0; i < hand->count; i++) count += rank_of(hand->at[i]) >= rank;
    return count;
}

static Suit longest_suit(const List *hand) {
    Suit longest = SUIT_SPADES;
    for (Suit suit = SUIT_HEARTS; suit <= SUIT_CLUBS; suit++)
        if (length(hand, suit) > length(hand, longest)) longest = suit;
    return longest;
}

// Roughly the tricks that a hand will take: its queens, kings and aces, and its trumps beyond the third.
static int strength(const List *hand, Suit trump) {
    int trumps = length(hand, trump);
    return count_from(hand, QUEEN) + (trumps > 3 ? trumps - 3 : 0);
}

// Counts cards: whether every higher card of the suit has been played, or is in this hand.
static bool is_master(Card card, const Turn *turn) {
    for (int rank = rank_of(card) + 1; rank <= ACE; rank++) {
        Card higher = card_of(suit_of(card), rank);
        if (!contains(&turn->played, higher) && !contains(&turn->hand, higher)) return false;
    }
    return true;
}

// Called once, before the clock runs.
void start(Game *game) { (void)game; }

Call bid(Turn *turn) {
    // bot.toml sets this parameter. Try another value with `arena compare .@solo=6 .`, or many with `arena tune`.
    double solo_tricks = number_parameter(turn, "solo", 7);
    const List *hand = &turn->hand, *legal = &turn->legal_calls;
    int tricks = strength(hand, suit_of(turn->turned));
    if (contains(legal, CALL_ABUNDANCE) && strength(hand, longest_suit(hand)) >= 10) return CALL_ABUNDANCE;
    if (contains(legal, CALL_MISERE) && count_from(hand, 10) == 0) return CALL_MISERE;
    if (contains(legal, CALL_SOLO) && tricks >= solo_tricks) return CALL_SOLO;
    if (contains(legal, CALL_COP) && tricks >= 4) return CALL_COP;
    if (contains(legal, CALL_PROP) && tricks >= 5) return CALL_PROP;
    return CALL_PASS;
}

Suit choose_trump(Turn *turn) { return longest_suit(&turn->hand); }

Card play(Turn *turn) {
    const List *legal = &turn->legal_cards;
    if (is_misere(turn->contract)) return lowest_card(legal);

    List winners = {0};
    if (is_leading(turn)) {
        for (int i = 0; i < legal->count; i++)
            if (is_master(legal->at[i], turn)) append(&winners, legal->at[i]);
    } else {
        int best = winning_index(turn);
        if (is_partner(turn, turn->played_by.at[best])) return lowest_card(legal);
        for (int i = 0; i < legal->count; i++)
            if (beats(legal->at[i], turn->played.at[best], turn->trump)) append(&winners, legal->at[i]);
    }
    return lowest_card(winners.count ? &winners : legal);
}
