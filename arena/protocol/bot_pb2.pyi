from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Seat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SEAT_UNSPECIFIED: _ClassVar[Seat]
    SEAT_NORTH: _ClassVar[Seat]
    SEAT_EAST: _ClassVar[Seat]
    SEAT_SOUTH: _ClassVar[Seat]
    SEAT_WEST: _ClassVar[Seat]

class Suit(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SUIT_UNSPECIFIED: _ClassVar[Suit]
    SUIT_SPADES: _ClassVar[Suit]
    SUIT_HEARTS: _ClassVar[Suit]
    SUIT_DIAMONDS: _ClassVar[Suit]
    SUIT_CLUBS: _ClassVar[Suit]

class Call(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CALL_UNSPECIFIED: _ClassVar[Call]
    CALL_PASS: _ClassVar[Call]
    CALL_PROP: _ClassVar[Call]
    CALL_COP: _ClassVar[Call]
    CALL_SOLO: _ClassVar[Call]
    CALL_MISERE: _ClassVar[Call]
    CALL_ABUNDANCE: _ClassVar[Call]
    CALL_ABUNDANCE_IN_TRUMPS: _ClassVar[Call]
    CALL_OPEN_MISERE: _ClassVar[Call]
    CALL_ABUNDANCE_DECLARED: _ClassVar[Call]

class Contract(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CONTRACT_UNSPECIFIED: _ClassVar[Contract]
    CONTRACT_PROP_AND_COP: _ClassVar[Contract]
    CONTRACT_SOLO: _ClassVar[Contract]
    CONTRACT_MISERE: _ClassVar[Contract]
    CONTRACT_ABUNDANCE: _ClassVar[Contract]
    CONTRACT_ABUNDANCE_IN_TRUMPS: _ClassVar[Contract]
    CONTRACT_OPEN_MISERE: _ClassVar[Contract]
    CONTRACT_ABUNDANCE_DECLARED: _ClassVar[Contract]

class Variant(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VARIANT_UNSPECIFIED: _ClassVar[Variant]
    VARIANT_ONE_ROUND: _ClassVar[Variant]
    VARIANT_NO_PROP_AND_COP: _ClassVar[Variant]
    VARIANT_OVERTRICKS: _ClassVar[Variant]
    VARIANT_MISERE_HIGHER: _ClassVar[Variant]
    VARIANT_GOULASH: _ClassVar[Variant]

class Card(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CARD_UNSPECIFIED: _ClassVar[Card]
    CARD_S2: _ClassVar[Card]
    CARD_S3: _ClassVar[Card]
    CARD_S4: _ClassVar[Card]
    CARD_S5: _ClassVar[Card]
    CARD_S6: _ClassVar[Card]
    CARD_S7: _ClassVar[Card]
    CARD_S8: _ClassVar[Card]
    CARD_S9: _ClassVar[Card]
    CARD_ST: _ClassVar[Card]
    CARD_SJ: _ClassVar[Card]
    CARD_SQ: _ClassVar[Card]
    CARD_SK: _ClassVar[Card]
    CARD_SA: _ClassVar[Card]
    CARD_H2: _ClassVar[Card]
    CARD_H3: _ClassVar[Card]
    CARD_H4: _ClassVar[Card]
    CARD_H5: _ClassVar[Card]
    CARD_H6: _ClassVar[Card]
    CARD_H7: _ClassVar[Card]
    CARD_H8: _ClassVar[Card]
    CARD_H9: _ClassVar[Card]
    CARD_HT: _ClassVar[Card]
    CARD_HJ: _ClassVar[Card]
    CARD_HQ: _ClassVar[Card]
    CARD_HK: _ClassVar[Card]
    CARD_HA: _ClassVar[Card]
    CARD_D2: _ClassVar[Card]
    CARD_D3: _ClassVar[Card]
    CARD_D4: _ClassVar[Card]
    CARD_D5: _ClassVar[Card]
    CARD_D6: _ClassVar[Card]
    CARD_D7: _ClassVar[Card]
    CARD_D8: _ClassVar[Card]
    CARD_D9: _ClassVar[Card]
    CARD_DT: _ClassVar[Card]
    CARD_DJ: _ClassVar[Card]
    CARD_DQ: _ClassVar[Card]
    CARD_DK: _ClassVar[Card]
    CARD_DA: _ClassVar[Card]
    CARD_C2: _ClassVar[Card]
    CARD_C3: _ClassVar[Card]
    CARD_C4: _ClassVar[Card]
    CARD_C5: _ClassVar[Card]
    CARD_C6: _ClassVar[Card]
    CARD_C7: _ClassVar[Card]
    CARD_C8: _ClassVar[Card]
    CARD_C9: _ClassVar[Card]
    CARD_CT: _ClassVar[Card]
    CARD_CJ: _ClassVar[Card]
    CARD_CQ: _ClassVar[Card]
    CARD_CK: _ClassVar[Card]
    CARD_CA: _ClassVar[Card]
SEAT_UNSPECIFIED: Seat
SEAT_NORTH: Seat
SEAT_EAST: Seat
SEAT_SOUTH: Seat
SEAT_WEST: Seat
SUIT_UNSPECIFIED: Suit
SUIT_SPADES: Suit
SUIT_HEARTS: Suit
SUIT_DIAMONDS: Suit
SUIT_CLUBS: Suit
CALL_UNSPECIFIED: Call
CALL_PASS: Call
CALL_PROP: Call
CALL_COP: Call
CALL_SOLO: Call
CALL_MISERE: Call
CALL_ABUNDANCE: Call
CALL_ABUNDANCE_IN_TRUMPS: Call
CALL_OPEN_MISERE: Call
CALL_ABUNDANCE_DECLARED: Call
CONTRACT_UNSPECIFIED: Contract
CONTRACT_PROP_AND_COP: Contract
CONTRACT_SOLO: Contract
CONTRACT_MISERE: Contract
CONTRACT_ABUNDANCE: Contract
CONTRACT_ABUNDANCE_IN_TRUMPS: Contract
CONTRACT_OPEN_MISERE: Contract
CONTRACT_ABUNDANCE_DECLARED: Contract
VARIANT_UNSPECIFIED: Variant
VARIANT_ONE_ROUND: Variant
VARIANT_NO_PROP_AND_COP: Variant
VARIANT_OVERTRICKS: Variant
VARIANT_MISERE_HIGHER: Variant
VARIANT_GOULASH: Variant
CARD_UNSPECIFIED: Card
CARD_S2: Card
CARD_S3: Card
CARD_S4: Card
CARD_S5: Card
CARD_S6: Card
CARD_S7: Card
CARD_S8: Card
CARD_S9: Card
CARD_ST: Card
CARD_SJ: Card
CARD_SQ: Card
CARD_SK: Card
CARD_SA: Card
CARD_H2: Card
CARD_H3: Card
CARD_H4: Card
CARD_H5: Card
CARD_H6: Card
CARD_H7: Card
CARD_H8: Card
CARD_H9: Card
CARD_HT: Card
CARD_HJ: Card
CARD_HQ: Card
CARD_HK: Card
CARD_HA: Card
CARD_D2: Card
CARD_D3: Card
CARD_D4: Card
CARD_D5: Card
CARD_D6: Card
CARD_D7: Card
CARD_D8: Card
CARD_D9: Card
CARD_DT: Card
CARD_DJ: Card
CARD_DQ: Card
CARD_DK: Card
CARD_DA: Card
CARD_C2: Card
CARD_C3: Card
CARD_C4: Card
CARD_C5: Card
CARD_C6: Card
CARD_C7: Card
CARD_C8: Card
CARD_C9: Card
CARD_CT: Card
CARD_CJ: Card
CARD_CQ: Card
CARD_CK: Card
CARD_CA: Card

class HelloRequest(_message.Message):
    __slots__ = ("protocol_version", "rules", "time_control", "parameters")
    class ParametersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    TIME_CONTROL_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    protocol_version: int
    rules: Rules
    time_control: TimeControl
    parameters: _containers.ScalarMap[str, str]
    def __init__(self, protocol_version: _Optional[int] = ..., rules: _Optional[_Union[Rules, _Mapping]] = ..., time_control: _Optional[_Union[TimeControl, _Mapping]] = ..., parameters: _Optional[_Mapping[str, str]] = ...) -> None: ...

class HelloResponse(_message.Message):
    __slots__ = ("protocol_version", "wants_reports")
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    WANTS_REPORTS_FIELD_NUMBER: _ClassVar[int]
    protocol_version: int
    wants_reports: bool
    def __init__(self, protocol_version: _Optional[int] = ..., wants_reports: _Optional[bool] = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("variants", "values", "fine")
    VARIANTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    FINE_FIELD_NUMBER: _ClassVar[int]
    variants: _containers.RepeatedScalarFieldContainer[Variant]
    values: _containers.RepeatedCompositeFieldContainer[ContractValue]
    fine: int
    def __init__(self, variants: _Optional[_Iterable[_Union[Variant, str]]] = ..., values: _Optional[_Iterable[_Union[ContractValue, _Mapping]]] = ..., fine: _Optional[int] = ...) -> None: ...

class ContractValue(_message.Message):
    __slots__ = ("contract", "value")
    CONTRACT_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    contract: Contract
    value: int
    def __init__(self, contract: _Optional[_Union[Contract, str]] = ..., value: _Optional[int] = ...) -> None: ...

class TimeControl(_message.Message):
    __slots__ = ("seconds_per_decision", "bank_seconds")
    SECONDS_PER_DECISION_FIELD_NUMBER: _ClassVar[int]
    BANK_SECONDS_FIELD_NUMBER: _ClassVar[int]
    seconds_per_decision: float
    bank_seconds: float
    def __init__(self, seconds_per_decision: _Optional[float] = ..., bank_seconds: _Optional[float] = ...) -> None: ...

class Clock(_message.Message):
    __slots__ = ("seconds_left",)
    SECONDS_LEFT_FIELD_NUMBER: _ClassVar[int]
    seconds_left: float
    def __init__(self, seconds_left: _Optional[float] = ...) -> None: ...

class Turn(_message.Message):
    __slots__ = ("deal_id", "seed", "seat", "dealer", "turned", "hand", "calls", "callers", "contract", "bidders", "trump", "played", "played_by", "tricks", "legal_cards", "legal_calls", "legal_trumps", "open_hand", "thrown_in")
    DEAL_ID_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    DEALER_FIELD_NUMBER: _ClassVar[int]
    TURNED_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    CALLERS_FIELD_NUMBER: _ClassVar[int]
    CONTRACT_FIELD_NUMBER: _ClassVar[int]
    BIDDERS_FIELD_NUMBER: _ClassVar[int]
    TRUMP_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    PLAYED_BY_FIELD_NUMBER: _ClassVar[int]
    TRICKS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_CARDS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_CALLS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_TRUMPS_FIELD_NUMBER: _ClassVar[int]
    OPEN_HAND_FIELD_NUMBER: _ClassVar[int]
    THROWN_IN_FIELD_NUMBER: _ClassVar[int]
    deal_id: int
    seed: int
    seat: Seat
    dealer: Seat
    turned: Card
    hand: _containers.RepeatedScalarFieldContainer[Card]
    calls: _containers.RepeatedScalarFieldContainer[Call]
    callers: _containers.RepeatedScalarFieldContainer[Seat]
    contract: Contract
    bidders: _containers.RepeatedScalarFieldContainer[Seat]
    trump: Suit
    played: _containers.RepeatedScalarFieldContainer[Card]
    played_by: _containers.RepeatedScalarFieldContainer[Seat]
    tricks: _containers.RepeatedScalarFieldContainer[int]
    legal_cards: _containers.RepeatedScalarFieldContainer[Card]
    legal_calls: _containers.RepeatedScalarFieldContainer[Call]
    legal_trumps: _containers.RepeatedScalarFieldContainer[Suit]
    open_hand: _containers.RepeatedScalarFieldContainer[Card]
    thrown_in: _containers.RepeatedCompositeFieldContainer[Hand]
    def __init__(self, deal_id: _Optional[int] = ..., seed: _Optional[int] = ..., seat: _Optional[_Union[Seat, str]] = ..., dealer: _Optional[_Union[Seat, str]] = ..., turned: _Optional[_Union[Card, str]] = ..., hand: _Optional[_Iterable[_Union[Card, str]]] = ..., calls: _Optional[_Iterable[_Union[Call, str]]] = ..., callers: _Optional[_Iterable[_Union[Seat, str]]] = ..., contract: _Optional[_Union[Contract, str]] = ..., bidders: _Optional[_Iterable[_Union[Seat, str]]] = ..., trump: _Optional[_Union[Suit, str]] = ..., played: _Optional[_Iterable[_Union[Card, str]]] = ..., played_by: _Optional[_Iterable[_Union[Seat, str]]] = ..., tricks: _Optional[_Iterable[int]] = ..., legal_cards: _Optional[_Iterable[_Union[Card, str]]] = ..., legal_calls: _Optional[_Iterable[_Union[Call, str]]] = ..., legal_trumps: _Optional[_Iterable[_Union[Suit, str]]] = ..., open_hand: _Optional[_Iterable[_Union[Card, str]]] = ..., thrown_in: _Optional[_Iterable[_Union[Hand, _Mapping]]] = ...) -> None: ...

class Hand(_message.Message):
    __slots__ = ("cards",)
    CARDS_FIELD_NUMBER: _ClassVar[int]
    cards: _containers.RepeatedScalarFieldContainer[Card]
    def __init__(self, cards: _Optional[_Iterable[_Union[Card, str]]] = ...) -> None: ...

class BidRequest(_message.Message):
    __slots__ = ("turns", "clock")
    TURNS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    turns: _containers.RepeatedCompositeFieldContainer[Turn]
    clock: Clock
    def __init__(self, turns: _Optional[_Iterable[_Union[Turn, _Mapping]]] = ..., clock: _Optional[_Union[Clock, _Mapping]] = ...) -> None: ...

class BidResponse(_message.Message):
    __slots__ = ("answers",)
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    answers: _containers.RepeatedCompositeFieldContainer[BidAnswer]
    def __init__(self, answers: _Optional[_Iterable[_Union[BidAnswer, _Mapping]]] = ...) -> None: ...

class BidAnswer(_message.Message):
    __slots__ = ("call", "note", "error")
    CALL_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    call: Call
    note: str
    error: str
    def __init__(self, call: _Optional[_Union[Call, str]] = ..., note: _Optional[str] = ..., error: _Optional[str] = ...) -> None: ...

class ChooseTrumpRequest(_message.Message):
    __slots__ = ("turns", "clock")
    TURNS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    turns: _containers.RepeatedCompositeFieldContainer[Turn]
    clock: Clock
    def __init__(self, turns: _Optional[_Iterable[_Union[Turn, _Mapping]]] = ..., clock: _Optional[_Union[Clock, _Mapping]] = ...) -> None: ...

class ChooseTrumpResponse(_message.Message):
    __slots__ = ("answers",)
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    answers: _containers.RepeatedCompositeFieldContainer[ChooseTrumpAnswer]
    def __init__(self, answers: _Optional[_Iterable[_Union[ChooseTrumpAnswer, _Mapping]]] = ...) -> None: ...

class ChooseTrumpAnswer(_message.Message):
    __slots__ = ("trump", "note", "error")
    TRUMP_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    trump: Suit
    note: str
    error: str
    def __init__(self, trump: _Optional[_Union[Suit, str]] = ..., note: _Optional[str] = ..., error: _Optional[str] = ...) -> None: ...

class PlayRequest(_message.Message):
    __slots__ = ("turns", "clock")
    TURNS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    turns: _containers.RepeatedCompositeFieldContainer[Turn]
    clock: Clock
    def __init__(self, turns: _Optional[_Iterable[_Union[Turn, _Mapping]]] = ..., clock: _Optional[_Union[Clock, _Mapping]] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("answers",)
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    answers: _containers.RepeatedCompositeFieldContainer[PlayAnswer]
    def __init__(self, answers: _Optional[_Iterable[_Union[PlayAnswer, _Mapping]]] = ...) -> None: ...

class PlayAnswer(_message.Message):
    __slots__ = ("card", "note", "error")
    CARD_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    card: Card
    note: str
    error: str
    def __init__(self, card: _Optional[_Union[Card, str]] = ..., note: _Optional[str] = ..., error: _Optional[str] = ...) -> None: ...

class ReportRequest(_message.Message):
    __slots__ = ("deals", "clock")
    DEALS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    deals: _containers.RepeatedCompositeFieldContainer[FinishedDeal]
    clock: Clock
    def __init__(self, deals: _Optional[_Iterable[_Union[FinishedDeal, _Mapping]]] = ..., clock: _Optional[_Union[Clock, _Mapping]] = ...) -> None: ...

class FinishedDeal(_message.Message):
    __slots__ = ("view", "chips")
    VIEW_FIELD_NUMBER: _ClassVar[int]
    CHIPS_FIELD_NUMBER: _ClassVar[int]
    view: Turn
    chips: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, view: _Optional[_Union[Turn, _Mapping]] = ..., chips: _Optional[_Iterable[int]] = ...) -> None: ...

class ReportResponse(_message.Message):
    __slots__ = ("error",)
    ERROR_FIELD_NUMBER: _ClassVar[int]
    error: str
    def __init__(self, error: _Optional[str] = ...) -> None: ...

class Request(_message.Message):
    __slots__ = ("hello", "bid", "choose_trump", "play", "report")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    BID_FIELD_NUMBER: _ClassVar[int]
    CHOOSE_TRUMP_FIELD_NUMBER: _ClassVar[int]
    PLAY_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    hello: HelloRequest
    bid: BidRequest
    choose_trump: ChooseTrumpRequest
    play: PlayRequest
    report: ReportRequest
    def __init__(self, hello: _Optional[_Union[HelloRequest, _Mapping]] = ..., bid: _Optional[_Union[BidRequest, _Mapping]] = ..., choose_trump: _Optional[_Union[ChooseTrumpRequest, _Mapping]] = ..., play: _Optional[_Union[PlayRequest, _Mapping]] = ..., report: _Optional[_Union[ReportRequest, _Mapping]] = ...) -> None: ...

class Response(_message.Message):
    __slots__ = ("hello", "bid", "choose_trump", "play", "report")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    BID_FIELD_NUMBER: _ClassVar[int]
    CHOOSE_TRUMP_FIELD_NUMBER: _ClassVar[int]
    PLAY_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    hello: HelloResponse
    bid: BidResponse
    choose_trump: ChooseTrumpResponse
    play: PlayResponse
    report: ReportResponse
    def __init__(self, hello: _Optional[_Union[HelloResponse, _Mapping]] = ..., bid: _Optional[_Union[BidResponse, _Mapping]] = ..., choose_trump: _Optional[_Union[ChooseTrumpResponse, _Mapping]] = ..., play: _Optional[_Union[PlayResponse, _Mapping]] = ..., report: _Optional[_Union[ReportResponse, _Mapping]] = ...) -> None: ...
