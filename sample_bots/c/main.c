// The plumbing: a Request on each line of stdin, and its Response on a line of stdout. The moves are in strategy.c.
#define _POSIX_C_SOURCE 200809L

#include <cjson/cJSON.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "whist.h"

#define NAMED(value) {#value, value}

static const struct {
    const char *name;
    int number;
} NAMES[] = {
    NAMED(SEAT_NORTH), NAMED(SEAT_EAST), NAMED(SEAT_SOUTH), NAMED(SEAT_WEST),
    NAMED(SUIT_SPADES), NAMED(SUIT_HEARTS), NAMED(SUIT_DIAMONDS), NAMED(SUIT_CLUBS),
    NAMED(CALL_PASS), NAMED(CALL_PROP), NAMED(CALL_COP), NAMED(CALL_SOLO), NAMED(CALL_MISERE), NAMED(CALL_ABUNDANCE),
    NAMED(CALL_ABUNDANCE_IN_TRUMPS), NAMED(CALL_OPEN_MISERE), NAMED(CALL_ABUNDANCE_DECLARED),
    NAMED(CONTRACT_PROP_AND_COP), NAMED(CONTRACT_SOLO), NAMED(CONTRACT_MISERE), NAMED(CONTRACT_ABUNDANCE),
    NAMED(CONTRACT_ABUNDANCE_IN_TRUMPS), NAMED(CONTRACT_OPEN_MISERE), NAMED(CONTRACT_ABUNDANCE_DECLARED),
    NAMED(VARIANT_ONE_ROUND), NAMED(VARIANT_NO_PROP_AND_COP), NAMED(VARIANT_OVERTRICKS), NAMED(VARIANT_MISERE_HIGHER),
    NAMED(VARIANT_GOULASH),
};

static Game game;

static const cJSON *field(const cJSON *message, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(message, name);
}

static double real(const cJSON *json) { return cJSON_IsNumber(json) ? json->valuedouble : 0; }

// A whole number, or the number of an enum's name. Zero if the name is unknown.
static int number(const cJSON *json) {
    static const char suits[] = "SHDC", ranks[] = "23456789TJQKA";
    const char *name = cJSON_GetStringValue(json);
    if (!name) return (int)real(json);
    if (strlen(name) == 7 && !strncmp(name, "CARD_", 5)) {
        const char *suit = strchr(suits, name[5]), *rank = strchr(ranks, name[6]);
        return suit && rank ? card_of((Suit)(suit - suits + 1), (int)(rank - ranks + 2)) : 0;
    }
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (!strcmp(name, NAMES[i].name)) return NAMES[i].number;
    return 0;
}

static List list(const cJSON *array) {
    List items = {0};
    const cJSON *item;
    cJSON_ArrayForEach(item, array) {
        if (items.count < PACK_SIZE) append(&items, number(item));
    }
    return items;
}

static Turn read_turn(const cJSON *json) {
    // A string, since a JSON number cannot hold 64 bits.
    const char *deal_id = cJSON_GetStringValue(field(json, "dealId"));
    Turn turn = {
        .deal_id = deal_id ? strtoull(deal_id, NULL, 10) : 0,
        .seed = (uint32_t)real(field(json, "seed")),
        .seat = number(field(json, "seat")),
        .dealer = number(field(json, "dealer")),
        .turned = number(field(json, "turned")),
        .hand = list(field(json, "hand")),
        .calls = list(field(json, "calls")),
        .callers = list(field(json, "callers")),
        .contract = number(field(json, "contract")),
        .bidders = list(field(json, "bidders")),
        .trump = number(field(json, "trump")),
        .played = list(field(json, "played")),
        .played_by = list(field(json, "playedBy")),
        .tricks = list(field(json, "tricks")),
        .legal_cards = list(field(json, "legalCards")),
        .legal_calls = list(field(json, "legalCalls")),
        .legal_trumps = list(field(json, "legalTrumps")),
        .open_hand = list(field(json, "openHand")),
        .game = &game,
    };
    const cJSON *hands = field(json, "thrownIn"), *hand;
    cJSON_ArrayForEach(hand, hands) {
        if (turn.thrown_in_count < MOST_GOULASHES) turn.thrown_in[turn.thrown_in_count++] = list(field(hand, "cards"));
    }
    return turn;
}

static void add_text(cJSON *message, const char *name, char text[TEXT_BYTES]) {
    text[TEXT_BYTES - 1] = '\0';
    size_t end = strlen(text);
    // A full buffer may end in half a character, which would spoil the whole reply.
    if (end == TEXT_BYTES - 1)
        while (end && text[end - 1] & 0x80) text[--end] = '\0';
    if (end) cJSON_AddStringToObject(message, name, text);
}

const char *text_parameter(const Game *game, const char *name, const char *fallback) {
    const char *text = cJSON_GetStringValue(field(game->parameters, name));
    return text ? text : fallback;
}

double number_parameter(Turn *turn, const char *name, double fallback) {
    const char *text = text_parameter(turn->game, name, NULL);
    if (!text) return fallback;
    char *rest;
    double value = strtod(text, &rest);
    if (*text && !*rest && isfinite(value)) return value;
    snprintf(turn->error, sizeof turn->error, "the parameter \"%s\" should be a number, not \"%s\"", name, text);
    return fallback;
}

static void hello(const cJSON *request, cJSON *response) {
    const cJSON *rules = field(request, "rules"), *time_control = field(request, "timeControl");
    const cJSON *values = field(rules, "values"), *value;
    cJSON_ArrayForEach(value, values) game.values[number(field(value, "contract"))] = number(field(value, "value"));
    game.variants = list(field(rules, "variants"));
    game.fine = number(field(rules, "fine"));
    game.seconds_per_decision = real(field(time_control, "secondsPerDecision"));
    game.bank_seconds = real(field(time_control, "bankSeconds"));
    // A copy, since the request is freed once it is answered.
    game.parameters = cJSON_Duplicate(field(request, "parameters"), true);
    start(&game);
    cJSON_AddNumberToObject(response, "protocolVersion", 1);
    cJSON_AddBoolToObject(response, "wantsReports", game.finished != NULL);
}

static void decide(const char *method, const cJSON *request, cJSON *response) {
    const cJSON *turns = field(request, "turns"), *json;
    double share = real(field(field(request, "clock"), "secondsLeft")) / cJSON_GetArraySize(turns);
    cJSON *answers = cJSON_AddArrayToObject(response, "answers");
    cJSON_ArrayForEach(json, turns) {
        Turn turn = read_turn(json);
        turn.seconds_left = share;
        srand(turn.seed);
        cJSON *answer = cJSON_CreateObject();
        if (!strcmp(method, "bid")) cJSON_AddNumberToObject(answer, "call", bid(&turn));
        else if (!strcmp(method, "play")) cJSON_AddNumberToObject(answer, "card", play(&turn));
        else cJSON_AddNumberToObject(answer, "trump", choose_trump(&turn));
        add_text(answer, "note", turn.note);
        add_text(answer, "error", turn.error);
        cJSON_AddItemToArray(answers, answer);
    }
}

static void report(const cJSON *request, cJSON *response) {
    const cJSON *deals = field(request, "deals"), *deal;
    cJSON_ArrayForEach(deal, deals) {
        Turn view = read_turn(field(deal, "view"));
        List chips = list(field(deal, "chips"));
        if (game.finished) game.finished(&view, &chips);
        if (!field(response, "error")) add_text(response, "error", view.error);
    }
}

int main(void) {
    // Replies keep the real stdout to themselves, so that no printf can spoil one.
    FILE *replies = fdopen(dup(STDOUT_FILENO), "w");
    if (!replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        perror("cannot redirect stdout");
        return EXIT_FAILURE;
    }
    // The referee ends a bot without warning, so nothing may wait in a buffer.
    setvbuf(stdout, NULL, _IONBF, 0);

    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        cJSON *request = cJSON_Parse(line);
        if (!cJSON_IsObject(request) || !request->child) {
            fprintf(stderr, "not a Request: %.200s\n", line);
            return EXIT_FAILURE;
        }
        const char *method = request->child->string;
        cJSON *response = cJSON_CreateObject(), *body = cJSON_AddObjectToObject(response, method);
        if (!strcmp(method, "hello")) hello(request->child, body);
        else if (!strcmp(method, "report")) report(request->child, body);
        else decide(method, request->child, body);

        char *reply = cJSON_PrintUnformatted(response);
        fprintf(replies, "%s\n", reply);
        fflush(replies);
        cJSON_free(reply);
        cJSON_Delete(response);
        cJSON_Delete(request);
    }
    free(line);
    return EXIT_SUCCESS;
}
