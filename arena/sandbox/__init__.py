"""This package starts, meters and stops confined processes. It knows nothing of the game.

`base.py` has the interface: a `Sandbox` starts a `Program` and returns a `Process`. Each subclass of `Sandbox` is
called a back end. There are three: two real sandboxes, and `none`. `choice.py` picks a back end, and `remedies.py` says
how to mend a back end that does not work.

- `bubblewrap.py` uses Linux namespaces, with limits from `cgroups.py` and a system call filter from `seccomp.py`.
- `docker.py` uses containers. `docker_engine.py` reaches the engine, `docker_containers.py` makes containers,
  and `docker_images.py` makes images. `docker_stream.py` talks to the relay, a small program (in `relay/`) that starts
  the bot inside each container.
- `plain.py` is `none`, which confines nothing. Like `bubblewrap.py`, it starts a child process through `local.py`.

A new sandbox must be listed in `choice.REAL_SANDBOXES` and in the option `--sandbox` (`arena/cli/options.py`), and
needs advice in `remedies.py`. Some code, such as `arena/bots/runtime.py`, also tests a back end's `name`.

Two kinds of process need no back end: `forked.py` starts the house bot through `fork_server.py`, and `attached.py`
stands for a bot that its author has started.

The other modules are helpers:

- `meters.py` measures processes that have no cgroup, `host.py` measures the machine, and `spent.py` totals CPU time.
- `output.py` keeps what a process prints.
- `cleanup.py` removes the bots' processes, cgroups, folders and containers even if the arena itself is killed.
  Otherwise whoever started a `Process` calls its `stop`, which is needed after `kill` too.
- `capped.py` is no sandbox. It runs the arena's own code on a stranger's file, with caps on memory and time.
"""
