def reply(honest):
    return honest + honest[:4]
