"""This module compiles the system call filter that both real sandboxes load.

The filter closes the channels that namespaces leave open between sandboxes, and the parts of the kernel that no card
player needs. Every call that `RULES` does not list is allowed.
"""

import errno
import struct
from functools import cache
from typing import NamedTuple


class Rule(NamedTuple):
    """A rule makes a system call return `error` instead of running.

    With `equals` or `has_bit`, the rule applies only when the argument at the index `argument` matches.
    """

    call: str
    numbers: tuple[int, int]
    """These are the call's numbers on x86-64 and on AArch64, with -1 where there is no such call."""
    error: int = errno.EPERM
    argument: int = 0
    equals: tuple[int, ...] = ()
    has_bit: int = 0


_NEW_USER_NAMESPACE = 0x10000000
_AF_ALG, _AF_VSOCK = 38, 40
_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW, _F_SETLEASE, _F_NOTIFY = 6, 7, 37, 38, 1024, 1026

RULES = (
    # A lock on a shared, read-only file can be seen from another sandbox. Locks seem to succeed, so SQLite still works.
    Rule("flock", (73, 32), error=0),
    Rule("fcntl", (72, 25), error=0, argument=1, equals=(_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW)),
    # Another sandbox could also see that such a file has been opened, or that it is in the page cache.
    Rule("fcntl", (72, 25), argument=1, equals=(_F_SETLEASE, _F_NOTIFY)),
    Rule("inotify_init", (253, -1), errno.ENOSYS),
    Rule("inotify_init1", (294, 26), errno.ENOSYS),
    Rule("fanotify_init", (300, 262), errno.ENOSYS),
    Rule("cachestat", (451, 451), errno.ENOSYS),
    # Keyrings and vsock belong to no namespace, and io_uring would get round this filter.
    Rule("add_key", (248, 217)),
    Rule("request_key", (249, 218)),
    Rule("keyctl", (250, 219)),
    Rule("socket", (41, 198), errno.EAFNOSUPPORT, equals=(_AF_ALG, _AF_VSOCK)),
    Rule("io_uring_setup", (425, 425), errno.ENOSYS),
    # In a user namespace of its own, a bot could mount more scratch space. clone3 hides its flags from a filter.
    Rule("unshare", (272, 97)),
    Rule("setns", (308, 268)),
    Rule("clone", (56, 220), has_bit=_NEW_USER_NAMESPACE),
    Rule("clone3", (435, 435), errno.ENOSYS),
    Rule("ptrace", (101, 117)),
    Rule("process_vm_writev", (311, 271)),
    Rule("bpf", (321, 280)),
    Rule("perf_event_open", (298, 241)),
    Rule("userfaultfd", (323, 282)),
    Rule("syslog", (103, 116)),
)

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# The filter is written in classic BPF, over the struct seccomp_data of seccomp(2).
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_ALLOW, _ERRNO, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_X32_CALLS = 0x40000000


def is_supported(machine: str) -> bool:
    """Return whether there is a filter for an architecture, which is named as `platform.machine` names it."""
    return machine in _MACHINES


@cache
def compiled_filter(machine: str) -> bytes:
    """Return the filter for an architecture, as the bytes that the kernel loads.

    Each instruction is an operation, the number of instructions to skip if its test holds, the number to skip if not,
    and a value.
    """
    column, architecture = _MACHINES[machine]
    # Another instruction set numbers its calls differently, so it is refused whole.
    program = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 1, 0, architecture),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _NUMBER),
        (_IF_AT_LEAST, 0, 1, _X32_CALLS),
        (_RETURN, 0, 0, _KILL),
    ]
    for rule in RULES:
        if rule.numbers[column] < 0:
            continue
        refuse = (_RETURN, 0, 0, _ERRNO | rule.error)
        tests = [(_IF_BIT, rule.has_bit)] if rule.has_bit else [(_IF_EQUAL, value) for value in rule.equals]
        body = [(_LOAD, 0, 0, _ARGUMENTS + 8 * rule.argument)] if tests else [refuse]
        for test, value in tests:
            body += [(test, 0, 1, value), refuse]
        program += [(_LOAD, 0, 0, _NUMBER), (_IF_EQUAL, 0, len(body), rule.numbers[column]), *body]
    program.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)
