import time


def reply(honest):
    time.sleep(1.2)
    return honest
