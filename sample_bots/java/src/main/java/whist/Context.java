package whist;

import arena.v1.Rules;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Random;

/** What goes with one turn. */
final class Context {
    private final Rules rules;
    private final Map<String, String> parameters;
    private final double secondsLeft;
    private final Random random;
    private String note = "";

    Context(Rules rules, Map<String, String> parameters, double secondsLeft, int seed) {
        this.rules = rules;
        this.parameters = parameters;
        this.secondsLeft = secondsLeft;
        this.random = new Random(seed);
    }

    Rules rules() {
        return rules;
    }

    /** Those in bot.toml, and any that follow the bot's name, as in {@code mine@solo=4.5}. */
    Map<String, String> parameters() {
        return parameters;
    }

    /** The named parameter, or {@code fallback} if it is not set. Throws if the value is not a number. */
    double numberParameter(String name, double fallback) {
        String text = parameters.get(name);
        if (text == null) return fallback;
        try {
            // Double.parseDouble would also take "NaN" and "7f".
            return new BigDecimal(text).doubleValue();
        } catch (NumberFormatException error) {
            throw new IllegalArgumentException(
                    "the parameter \"" + name + "\" should be a number, not \"" + text + "\"");
        }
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
