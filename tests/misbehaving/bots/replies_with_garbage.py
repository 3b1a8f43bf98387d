def reply(honest):
    return b"\xff" * 99
