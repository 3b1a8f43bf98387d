"""Playing SDK bots in this process, for training and tuning. docs/library.md has an example."""

from arena.training.loading import at_home, load
from arena.training.playing import Played, play

__all__ = ["Played", "at_home", "load", "play"]
