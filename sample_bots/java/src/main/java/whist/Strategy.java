package whist;

import static whist.Cards.*;

import arena.v1.Call;
import arena.v1.Card;
import arena.v1.Suit;
import arena.v1.Turn;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A simple player to improve on.
 *
 * <p>The referee plays many boards at once, so one turn and the next are from different deals. Keep nothing between
 * turns: each one carries all that your seat may know, including every card played so far.
 */
final class Strategy implements Player {
    @Override
    public Call bid(Turn turn, Context context) {
        // bot.toml sets this parameter. Try another value with `arena compare .@solo=6 .`, or many with `arena tune`.
        double soloTricks = context.numberParameter("solo", 7);
        List<Card> hand = turn.getHandList();
        List<Call> legal = turn.getLegalCallsList();
        long tricks = strength(hand, suitOf(turn.getTurned()));
        if (legal.contains(Call.CALL_ABUNDANCE) && strength(hand, longestSuit(hand)) >= 10) return Call.CALL_ABUNDANCE;
        if (legal.contains(Call.CALL_MISERE) && countFrom(hand, 10) == 0) return Call.CALL_MISERE;
        if (legal.contains(Call.CALL_SOLO) && tricks >= soloTricks) return Call.CALL_SOLO;
        if (legal.contains(Call.CALL_COP) && tricks >= 4) return Call.CALL_COP;
        if (legal.contains(Call.CALL_PROP) && tricks >= 5) return Call.CALL_PROP;
        return Call.CALL_PASS;
    }

    @Override
    public Suit chooseTrump(Turn turn, Context context) {
        return longestSuit(turn.getHandList());
    }

    @Override
    public Card play(Turn turn, Context context) {
        List<Card> legal = turn.getLegalCardsList();
        List<Card> trick = trickOf(turn);
        if (isMisere(turn.getContract())) return lowestCard(legal);
        if (trick.isEmpty()) return lowestPreferring(legal, card -> isMaster(card, turn));

        Card best = winningCard(trick, turn.getTrump());
        if (isPartner(turn, turn.getPlayedBy(turn.getPlayedList().indexOf(best)))) return lowestCard(legal);
        return lowestPreferring(legal, card -> beats(card, best, turn.getTrump()));
    }

    /** Roughly the tricks that a hand will take: its queens, kings and aces, and its trumps beyond the third. */
    private static long strength(List<Card> hand, Suit trump) {
        return countFrom(hand, QUEEN) + Math.max(0, length(hand, trump) - 3);
    }

    /** Counts cards: whether every higher card of the suit has been played, or is in this hand. */
    private static boolean isMaster(Card card, Turn turn) {
        return IntStream.rangeClosed(rankOf(card) + 1, ACE)
                .mapToObj(rank -> cardOf(suitOf(card), rank))
                .allMatch(higher -> turn.getPlayedList().contains(higher) || turn.getHandList().contains(higher));
    }

    private static long length(List<Card> hand, Suit suit) {
        return hand.stream().filter(card -> suitOf(card) == suit).count();
    }

    private static long countFrom(List<Card> hand, int rank) {
        return hand.stream().filter(card -> rankOf(card) >= rank).count();
    }

    private static Suit longestSuit(List<Card> hand) {
        return Collections.max(SUITS, Comparator.comparingLong(suit -> length(hand, suit)));
    }

    private static Card lowestPreferring(List<Card> cards, Predicate<Card> isWanted) {
        List<Card> wanted = cards.stream().filter(isWanted).toList();
        return lowestCard(wanted.isEmpty() ? cards : wanted);
    }
}
