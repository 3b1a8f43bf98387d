def on_turn(turn):
    return turn.unseen[0] if turn.contract else None
