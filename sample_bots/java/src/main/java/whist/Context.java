package whist;

import arena.v1.Rules;
import java.util.Random;

/** What goes with one turn. */
final class Context {
    private final Rules rules;
    private final double secondsLeft;
    private final Random random;
    private String note = "";

    Context(Rules rules, double secondsLeft, int seed) {
        this.rules = rules;
        this.secondsLeft = secondsLeft;
        this.random = new Random(seed);
    }

    Rules rules() {
        return rules;
    }

    /** This turn's even share of the CPU time that its batch may use. */
    double secondsLeft() {
        return secondsLeft;
    }

    /** Seeded from the turn, so that a run can be repeated. */
    Random random() {
        return random;
    }

    /** Keeps up to 100 characters with the move. */
    void setNote(String text) {
        note = String.valueOf(text);
    }

    String note() {
        return note;
    }
}
