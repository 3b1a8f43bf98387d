import time


def at_start():
    # It computes, so that a rival that spins meanwhile gets as much of a core, however crowded the machine is.
    while time.process_time() < 2.5:
        pass
