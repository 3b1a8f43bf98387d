"""All that differs between Windows and other systems. Both modules have the same names, which `posix` explains."""

import sys

if sys.platform == "win32":
    from arena.system import windows as system
else:
    from arena.system import posix as system

__all__ = ["system"]
