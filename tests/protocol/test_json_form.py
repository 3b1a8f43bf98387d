import json

from google.protobuf import json_format

from arena.protocol import bot_pb2 as pb
from arena.protocol.hello import write_hello
from arena.protocol.json_form import request_line
from arena.protocol.writing import write_request
from arena.referee.drills import drill_deals, others_move
from arena.rules import Rules

RULES = Rules(["goulash"], {"solo": 2})


def requests():
    yield "Hello", write_hello(RULES, 0.1, 10, {"solo": "4.5", "style": "bold"})
    for drill, live in drill_deals(RULES):
        yield ("Bid", "ChooseTrump", "Play")[live.deal.phase], write_request([live.turn()], 1.5)
        while not live.deal.is_over:
            live.move(others_move(live))
        yield "Report", write_request([live.report(drill.seat)], 0.25)


def test_a_request_is_as_the_library_would_write_it():
    for method, request in requests():
        message = getattr(pb, f"{method}Request").FromString(request)
        expected = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)

        assert list(json.loads(request_line(method, request)).values()) == [expected]
