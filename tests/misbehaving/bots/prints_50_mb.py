def at_start():
    for _ in range(50):
        print("x" * 1024 * 1024)
