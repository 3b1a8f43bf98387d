package whist;

import arena.v1.Card;
import arena.v1.Contract;
import arena.v1.Seat;
import arena.v1.Suit;
import arena.v1.Turn;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Cards and tricks, in the protocol's own types. */
final class Cards {
    static final int JACK = 11, QUEEN = 12, KING = 13, ACE = 14;
    static final List<Suit> SUITS = List.of(Suit.SUIT_SPADES, Suit.SUIT_HEARTS, Suit.SUIT_DIAMONDS, Suit.SUIT_CLUBS);

    private Cards() {}

    static Card cardOf(Suit suit, int rank) {
        return Card.forNumber((suit.getNumber() - 1) * 13 + rank - 1);
    }

    static Suit suitOf(Card card) {
        return Suit.forNumber((card.getNumber() - 1) / 13 + 1);
    }

    static int rankOf(Card card) {
        return (card.getNumber() - 1) % 13 + 2;
    }

    /** Whether a card takes over a trick that {@code best} is winning. */
    static boolean beats(Card card, Card best, Suit trump) {
        return suitOf(card) == suitOf(best) ? rankOf(card) > rankOf(best) : suitOf(card) == trump;
    }

    static Card winningCard(List<Card> trick, Suit trump) {
        return trick.stream().reduce((best, card) -> beats(card, best, trump) ? card : best).orElseThrow();
    }

    /** Ties go in the order S, H, D, C. */
    static Card lowestCard(List<Card> cards) {
        return Collections.min(cards, Comparator.comparingInt(Cards::rankOf).thenComparing(Cards::suitOf));
    }

    /** The cards of the trick in progress, the lead first. */
    static List<Card> trickOf(Turn turn) {
        int count = turn.getPlayedCount();
        return turn.getPlayedList().subList(count - count % 4, count);
    }

    static boolean isMisere(Contract contract) {
        return contract == Contract.CONTRACT_MISERE || contract == Contract.CONTRACT_OPEN_MISERE;
    }

    /** Whether another seat is on this seat's side, bidding or defending. */
    static boolean isPartner(Turn turn, Seat other) {
        List<Seat> bidders = turn.getBiddersList();
        Seat seat = turn.getSeat();
        return !bidders.isEmpty() && other != seat && bidders.contains(other) == bidders.contains(seat);
    }
}
