import subprocess
import time


def on_turn(turn):
    # 2,047 processes at most, each of which ends by itself.
    script = 'f() { [ "$1" = 0 ] || { f $(($1 - 1)) & f $(($1 - 1)) & }; exec sleep 60; }; f 10'
    subprocess.Popen(["bash", "-c", script], stderr=subprocess.DEVNULL)
    time.sleep(30)
