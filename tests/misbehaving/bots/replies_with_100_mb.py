def reply(honest):
    return honest + bytes(100 * 1024 * 1024)
