"""Writing and reading the handshake, which tells a bot the rules, the time control and its parameters."""

from collections.abc import Mapping

from arena.protocol import VERSION
from arena.protocol import bot_pb2 as pb
from arena.rules import FINE, Contract, Rules, Variant


def write_hello(rules: Rules, seconds_per_decision: float, bank_seconds: float, parameters: Mapping[str, str]) -> bytes:
    """Return the handshake's request, in protobuf's wire form."""
    values = [{"contract": contract + 1, "value": value} for contract, value in rules.values.items()]
    return pb.HelloRequest(
        protocol_version=VERSION,
        rules={"variants": [variant + 1 for variant in rules.variants], "values": values, "fine": FINE},
        time_control={"seconds_per_decision": seconds_per_decision, "bank_seconds": bank_seconds},
        parameters=parameters,
    ).SerializeToString()


def read_rules(message: pb.Rules) -> Rules:
    """Return the rules that a handshake describes."""
    values = {Contract(each.contract - 1): each.value for each in message.values}
    return Rules([Variant(number - 1) for number in message.variants], values)
