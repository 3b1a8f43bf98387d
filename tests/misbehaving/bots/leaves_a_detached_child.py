import subprocess


def at_start():
    subprocess.run(["setsid", "--fork", "sleep", "60"], check=True)
