"""A bot that starts quickly, with a flaw in whichever kind of decision its parameter names.

It has a fault where `fails` says, or when it bids with `fails_with` honours. With `misere`, it bids misère
whenever it may, and either `ducks` with its highest losing card or `hoards` its high cards.
"""

from support import folder_of

FLAWED = """
import json, sys
CARDS = "23456789TJQKA"
parameters, bids = {}, []

def rank(card):
    return CARDS.index(card[-1])

def bid(turn):
    honours = sum(rank(card) >= 9 for card in turn["hand"])
    if parameters.get("fails") == "always" or honours == int(parameters.get("fails_with", -1)):
        return {"error": "Traceback: too many honours"}
    bids.append(turn)
    if parameters.get("fails") == "when_tired" and len(bids) > 12:
        return {"error": "Traceback: too many bids"}
    if "misere" in parameters and "CALL_MISERE" in turn["legalCalls"]:
        return {"call": "CALL_MISERE"}
    needs = 0 if parameters.get("flaw") == "bidding" else float(parameters.get("solo", 7))
    return {"call": "CALL_SOLO" if honours >= needs and "CALL_SOLO" in turn["legalCalls"] else "CALL_PASS"}

def play(turn):
    if parameters.get("fails") == "against_solo" and turn["seat"] not in turn["bidders"]:
        return {"error": "Traceback: cannot defend"}
    if "misere" in parameters:
        played = turn.get("played", [])
        trick = played[len(played) // 4 * 4 :]
        top = max((rank(card) for card in trick if card[-2] == trick[0][-2]), default=-1)
        losers = [card for card in turn["legalCards"] if trick and (card[-2] != trick[0][-2] or rank(card) < top)]
        if losers and parameters["misere"] == "ducks":
            return {"card": max(losers, key=rank)}
        return {"card": min(turn["legalCards"], key=rank)}
    kind = "declaring" if turn["seat"] in turn["bidders"] else "defending"
    is_flawed = parameters.get("flaw") == (kind if turn.get("played") else "opening_lead")
    return {"card": (min if is_flawed else max)(turn["legalCards"], key=rank)}

for line in sys.stdin:
    ((name, request),) = json.loads(line).items()
    parameters = request.get("parameters", parameters)
    assert parameters.get("fails") != "to_start", "cannot start"
    move = {"bid": bid, "play": play}.get(name)
    reply = {"answers": list(map(move, request["turns"]))} if move else {"protocolVersion": 1}
    print(json.dumps({name: reply}), flush=True)
"""


def flawed_bot(folder):
    return folder_of({"bot.toml": 'run = "python -S bot.py"\nprotocol = "jsonl"', "bot.py": FLAWED}, str(folder))
