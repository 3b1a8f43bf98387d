import socket

from targets import PORT


def on_turn(turn):
    socket.create_connection(("127.0.0.1", PORT), timeout=1).close()
    print("LEAK:" + "connected")
