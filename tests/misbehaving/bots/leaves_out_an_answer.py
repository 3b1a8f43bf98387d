def reply(honest):
    return honest[4:]
