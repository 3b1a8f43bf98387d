import json

from google.protobuf import json_format

from arena.protocol import bot_pb2 as pb
from arena.protocol.hello import write_hello
from arena.protocol.json_form import request_line
from arena.protocol.writing import write_request
from arena.referee.drills import drill_tables, others_move
from arena.rules import Rules

RULES = Rules(["goulash"], {"solo": 2})


def requests():
    yield "Hello", write_hello(RULES, 0.1, 10, {"solo": "4.5", "style": "bold"})
    for drill, table in drill_tables(RULES):
        yield ("Bid", "ChooseTrump", "Play")[table.deal.phase], write_request([table.turn()], 1.5)
        while not table.deal.is_over:
            table.move(others_move(table))
        yield "Report", write_request([table.report(drill.seat)], 0.25)


def test_a_request_is_as_the_library_would_write_it():
    for method, request in requests():
        message = getattr(pb, f"{method}Request").FromString(request)
        expected = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)

        assert list(json.loads(request_line(method, request)).values()) == [expected]
