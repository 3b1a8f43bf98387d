import subprocess


def at_start():
    subprocess.Popen(["timeout", "60", "sh", "-c", "while :; do :; done"])
