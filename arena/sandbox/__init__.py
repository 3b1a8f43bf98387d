"""This package starts, meters and stops confined processes. It knows nothing of the game.

`base.py` has the interface: a `Sandbox` starts a `Program` and returns a `Process`. `choice.py` picks one of three back
ends, and `remedies.py` says how to mend a back end that does not work.

- `bubblewrap.py` uses Linux namespaces, with limits from `cgroups.py` and a system call filter from `seccomp.py`.
- `docker.py` uses containers. `docker_engine.py` reaches the engine, `docker_containers.py` makes containers,
  `docker_images.py` makes the images, and
  `docker_stream.py` talks to the program from `relay/`, which runs in each container.
- `plain.py` confines nothing. It shares `local.py`, which starts a child process, with `bubblewrap.py`.

Two kinds of process need no back end: `forked.py` starts the house bot through `fork_server.py`, and `attached.py`
stands for a bot that its author has started.

- `meters.py` measures processes that have no cgroup, `host.py` measures the machine, and `spent.py` totals CPU time.
- `output.py` keeps what a process prints.
- `cleanup.py` removes whatever a killed process has left behind.
- `capped.py` is no sandbox. It runs the arena's own code on a stranger's file, with caps on memory and time.
"""
