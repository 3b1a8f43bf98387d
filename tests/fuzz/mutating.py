"""Making odd inputs from sound ones. Every choice comes from the generator that is passed in."""

import copy
import json

ODD_TEXT = [
    "", " ", "\0", "\n", "\r", "\t", "\x1b[2J", "\x7f", "\x85", "\u2028", "\ufeff", "\u00a0", "\ud800", "\U0010ffff",
    "\u0301\u0316", "\ufdfa", "ß", "²", '"', "'", "\\", "\\u", "\\ud800", "\\U00110000", "..", "../", "/", ".", "a.",
    '"a".', "-", "=", "#", ",", ";", ":", "[", "]", "[]", "[[", "{", "}", "{}", "{a=", '{"a":', "0", "9", "-1", "0x",
    "1e999", "nan", "inf", "NaN", "null", "true", "1979-05-27", "a ", "%s", "SA", "pass", "bot.toml", "name",
]  # fmt: skip
ODD_VALUES = [
    None, True, 0, 1, -1, 3, 4, 52, 255, 256, 2**31, 2**32, 2**63, -(2**63) - 1, 10**400, 0.5, 1e308, float("nan"),
    [], [[]], [None], [0], {}, {"": 0}, *ODD_TEXT,
]  # fmt: skip
ODD_BYTES = [
    *(text.encode(errors="surrogatepass") for text in ODD_TEXT),
    b"\xff", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\x80", b"\0\0\0\0", b"\n\0", b"\x0b", b"\x0c", b"PK\x05\x06",
]  # fmt: skip


def repeats(rng, unit_size, room):
    """Mostly one, and otherwise anything up to what fills the room, so as to find costs that grow too fast."""
    most = max(1, room // max(1, unit_size))
    return rng.choice([1, 1, 1, 1, 2, rng.randint(1, most), most, round(most ** rng.random())])


def mutated_bytes(rng, data, limit):
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randint(0, len(data))
        end = min(len(data), start + rng.choice([0, 0, 1, 1, 2, 4, 20]))
        source = rng.randint(0, len(data))
        piece = rng.choice([rng.choice(ODD_BYTES), rng.randbytes(1), data[source : source + rng.randint(1, 30)]])
        if rng.random() < 0.3:
            # In place, which keeps a binary format's offsets.
            data = data[:start] + piece + data[start + len(piece) :]
        else:
            data = data[:start] + piece * repeats(rng, len(piece), limit - len(data)) + data[end:]
    return data[:limit]


def odd_text(rng, limit):
    piece = "".join(rng.choices(ODD_TEXT, k=rng.randint(1, 3)))
    return piece * repeats(rng, len(json.dumps(piece)), limit)


def mutated_value(rng, value, limit):
    """JSON's kind of value, changed in one place."""
    if not (isinstance(value, list | dict) and value) or rng.random() < 0.1:
        odd = rng.choice([*ODD_VALUES, value, value])
        many = [odd] * repeats(rng, len(json.dumps(odd)) + 1, limit)
        return rng.choice([odd, odd, odd, many, odd_text(rng, limit), value + 1 if type(value) is int else odd])
    value = copy.copy(value)
    key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
    match rng.randrange(8):
        case 0:
            del value[key]
        case 1 if isinstance(value, dict):
            value[odd_text(rng, limit)] = value[key]
        case 2 if isinstance(value, dict):
            value |= dict.fromkeys(map(str, range(repeats(rng, 14, limit))), rng.choice(ODD_VALUES[:6]))
        case 1 | 2:
            value += [value[key]] * repeats(rng, len(json.dumps(value[key])), limit)
        case _:
            value[key] = mutated_value(rng, value[key], limit)
    return value


def mutated_json(rng, value, limit):
    if rng.random() < 0.25:
        return mutated_bytes(rng, json.dumps(value).encode(), limit)
    return json.dumps(mutated_value(rng, value, limit), separators=(",", ":")).encode()
