package whist;

import arena.v1.Call;
import arena.v1.Card;
import arena.v1.FinishedDeal;
import arena.v1.HelloRequest;
import arena.v1.Suit;
import arena.v1.Turn;

/** What a strategy provides. Its methods are called one at a time. */
interface Player {
    /** One of {@code turn.getLegalCallsList()}. */
    Call bid(Turn turn, Context context);

    /** One of {@code turn.getLegalTrumpsList()}. */
    Suit chooseTrump(Turn turn, Context context);

    /** One of {@code turn.getLegalCardsList()}. */
    Card play(Turn turn, Context context);

    /** Called once, before the clock runs. */
    default void start(HelloRequest hello) throws Exception {}

    /** Whether {@link #finished} is to be called. */
    default boolean wantsReports() {
        return false;
    }

    default void finished(FinishedDeal deal) {}
}
