package whist;

import arena.v1.*;
import io.grpc.stub.StreamObserver;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The plumbing: hands each turn of a batch to a player. */
final class Service extends BotServiceGrpc.BotServiceImplBase {
    // So that a whole batch of notes or errors still fits in a reply.
    private static final int MOST_CHARACTERS = 500;

    private final Player player;
    private Rules rules = Rules.getDefaultInstance();
    private Map<String, String> parameters = Map.of();

    Service(Player player) {
        this.player = player;
    }

    @Override
    public void hello(HelloRequest request, StreamObserver<HelloResponse> out) {
        rules = request.getRules();
        parameters = request.getParametersMap();
        try {
            player.start(request);
        } catch (Throwable error) {
            error.printStackTrace();
            System.exit(1);
        }
        reply(out, HelloResponse.newBuilder().setProtocolVersion(1).setWantsReports(player.wantsReports()).build());
    }

    @Override
    public void bid(BidRequest request, StreamObserver<BidResponse> out) {
        List<BidAnswer> answers = answers(request.getTurnsList(), request.getClock(),
                player::bid, player::bidBatch,
                (call, note) -> BidAnswer.newBuilder().setCall(call).setNote(note).build(),
                error -> BidAnswer.newBuilder().setError(error).build());
        reply(out, BidResponse.newBuilder().addAllAnswers(answers).build());
    }

    @Override
    public void chooseTrump(ChooseTrumpRequest request, StreamObserver<ChooseTrumpResponse> out) {
        List<ChooseTrumpAnswer> answers = answers(request.getTurnsList(), request.getClock(),
                player::chooseTrump, player::chooseTrumpBatch,
                (trump, note) -> ChooseTrumpAnswer.newBuilder().setTrump(trump).setNote(note).build(),
                error -> ChooseTrumpAnswer.newBuilder().setError(error).build());
        reply(out, ChooseTrumpResponse.newBuilder().addAllAnswers(answers).build());
    }

    @Override
    public void play(PlayRequest request, StreamObserver<PlayResponse> out) {
        List<PlayAnswer> answers = answers(request.getTurnsList(), request.getClock(),
                player::play, player::playBatch,
                (card, note) -> PlayAnswer.newBuilder().setCard(card).setNote(note).build(),
                error -> PlayAnswer.newBuilder().setError(error).build());
        reply(out, PlayResponse.newBuilder().addAllAnswers(answers).build());
    }

    @Override
    public void report(ReportRequest request, StreamObserver<ReportResponse> out) {
        ReportResponse.Builder response = ReportResponse.newBuilder();
        for (FinishedDeal deal : request.getDealsList()) {
            try {
                player.finished(deal);
            } catch (Throwable error) {
                String text = logged(error);
                if (response.getError().isEmpty()) response.setError(text);
            }
        }
        reply(out, response.build());
    }

    private <M, A> List<A> answers(
            List<Turn> turns,
            Clock clock,
            BiFunction<Turn, Context, M> decide,
            BiFunction<List<Turn>, List<Context>, List<M>> decideAll,
            BiFunction<M, String, A> moved,
            Function<String, A> failed) {
        double share = clock.getSecondsLeft() / turns.size();
        Function<List<Turn>, List<A>> answerAll = some -> {
            List<Context> contexts =
                    some.stream().map(turn -> new Context(rules, parameters, share, turn.getSeed())).toList();
            List<M> moves = decideAll.apply(some, contexts);
            if (moves == null && some.size() > 1) return null;
            List<A> answers = new ArrayList<>();
            for (int i = 0; i < some.size(); i++) {
                M move = moves == null ? decide.apply(some.get(i), contexts.get(i)) : moves.get(i);
                Objects.requireNonNull(move, "the strategy returned null");
                answers.add(moved.apply(move, cut(contexts.get(i).note())));
            }
            return answers;
        };
        try {
            List<A> answers = turns.size() > 1 ? answerAll.apply(turns) : null;
            if (answers != null) return answers;
        } catch (Throwable error) { // Asked one at a time, only the bad turns fail.
            logged(error);
        }
        List<A> answers = new ArrayList<>();
        for (Turn turn : turns) {
            try {
                answers.addAll(answerAll.apply(List.of(turn)));
            } catch (Throwable error) { // A stack overflow or a failed assertion also costs only this turn.
                answers.add(failed.apply(logged(error)));
            }
        }
        return answers;
    }

    private static String logged(Throwable error) {
        // The frames from this class down are the same every time, and would fill the log.
        error.setStackTrace(Arrays.stream(error.getStackTrace())
                .takeWhile(frame -> !frame.getClassName().equals(Service.class.getName()))
                .toArray(StackTraceElement[]::new));
        StringWriter trace = new StringWriter();
        error.printStackTrace(new PrintWriter(trace));
        System.err.print(trace);
        return cut(trace.toString());
    }

    private static String cut(String text) {
        return text.substring(0, Math.min(text.length(), MOST_CHARACTERS));
    }

    private static <R> void reply(StreamObserver<R> out, R response) {
        out.onNext(response);
        out.onCompleted();
    }
}
