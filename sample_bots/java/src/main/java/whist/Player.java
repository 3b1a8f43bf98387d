package whist;

import arena.v1.Call;
import arena.v1.Card;
import arena.v1.FinishedDeal;
import arena.v1.HelloRequest;
import arena.v1.Suit;
import arena.v1.Turn;
import java.util.List;

/** What a strategy provides. Its methods are called one at a time. */
interface Player {
    /** One of {@code turn.getLegalCallsList()}. */
    Call bid(Turn turn, Context context);

    /** One of {@code turn.getLegalTrumpsList()}. */
    Suit chooseTrump(Turn turn, Context context);

    /** One of {@code turn.getLegalCardsList()}. */
    Card play(Turn turn, Context context);

    /** Override these three to take many turns at once, as a neural network would. Null means one at a time. */
    default List<Call> bidBatch(List<Turn> turns, List<Context> contexts) {
        return null;
    }

    default List<Suit> chooseTrumpBatch(List<Turn> turns, List<Context> contexts) {
        return null;
    }

    default List<Card> playBatch(List<Turn> turns, List<Context> contexts) {
        return null;
    }

    /** Called once, before the clock runs. */
    default void start(HelloRequest hello) throws Exception {}

    /** Whether {@link #finished} is to be called. */
    default boolean wantsReports() {
        return false;
    }

    default void finished(FinishedDeal deal) {}
}
