"""Building a bot inside the sandbox. Its files go in read-only, and what it makes comes out as a stream."""

import dataclasses
import os
import select
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from arena.bots import cache
from arena.bots.sources import SourceFile, copy_files, safe_parts
from arena.bots.zips import SmallReads
from arena.errors import OutOfMemory
from arena.limits import MB, Limits
from arena.sandbox.base import Process, Program, Sandbox, Usage
from arena.sandbox.host import LoadMeter
from arena.sandbox.output import Output

MAX_BUILT_FILES = 100_000

_SCRIPT = """
set -e
exec 9>&1 >&2 </dev/null
cp -R . "$TMPDIR/bot"
cd "$TMPDIR/bot"
(
    if [ -f "${ARENA_RUNTIME:-}/before-build.sh" ]; then . "$ARENA_RUNTIME/before-build.sh"; fi
    "$@"
) 9>&-
exec tar -chf - . >&9
"""
_PROCESSES = 512
_POLL_SECONDS = 0.05


class BuildFailure(Exception):
    """Its text follows "the build" in a sentence."""

    def __init__(self, summary: str, limit: str = "") -> None:
        """`limit` is the option of the one that it passed."""
        super().__init__(summary)
        self.limit = limit


def build(
    program: Program,
    target: Path,
    sandbox: Sandbox,
    limits: Limits,
    kept_mb: int,
    output: Output,
    tell: Callable[[str], None],
) -> None:
    """Run `program` in a copy of its folder, and publish that copy, of up to `kept_mb`, as `target`."""
    builder = dataclasses.replace(program, command=("sh", "-c", _SCRIPT, "build", *program.command), uses_stdio=True)
    room = Limits(memory_mb=limits.build_mb, scratch_mb=limits.build_mb, processes=_PROCESSES)
    with cache.draft() as scratch, cache.draft() as built:
        process = sandbox.start(builder, room, output)
        try:
            with (scratch / "built.tar").open("wb") as archive:
                _watch(process, archive, limits, lambda: tell(output.last_lines(count=1)))
        finally:
            process.stop()
        try:
            with closing(SmallReads(scratch / "built.tar", MB, "a header is too large")) as file:
                members = _members(tarfile.open(fileobj=cast(IO[bytes], file), mode="r:"))  # noqa: SIM115
                copy_files(members, built, kept_mb, MAX_BUILT_FILES)
        except (tarfile.TarError, ValueError, RecursionError) as error:
            raise BuildFailure(f"left files that cannot be used: {error}") from None
        cache.publish(built, target)


def _watch(process: Process, archive: IO[bytes], limits: Limits, tick: Callable[[], None]) -> None:
    load, seconds, cpu_seconds = LoadMeter(), 0.0, 0.0
    is_streaming, status, next_tick = True, None, 0.0
    while status is None or (is_streaming and not status):
        if not is_streaming:
            time.sleep(_POLL_SECONDS / 5)
        elif select.select([process.stdout], [], [], _POLL_SECONDS / 2)[0]:
            is_streaming = bool(archive.write(os.read(process.stdout, MB)))
        if archive.tell() > limits.build_mb * MB:
            raise BuildFailure(f"made more than {limits.build_mb} MB of files", "build-mb")
        status = process.exit_status()
        if time.monotonic() > next_tick or status:
            next_tick = time.monotonic() + _POLL_SECONDS
            tick()
            usage = process.usage()
            _refuse_breach(usage, limits)
            # Like a bot's, its wall clock runs slower on a busy machine.
            seconds += load.tick().wall_seconds(usage.cpu_seconds - cpu_seconds)
            cpu_seconds = usage.cpu_seconds
            if seconds > limits.build_seconds:
                raise BuildFailure(f"took more than {limits.build_seconds:g} s", "build-seconds")
    if status:
        raise BuildFailure(f"failed with status {status}")


def _refuse_breach(usage: Usage, limits: Limits) -> None:
    if usage.breach == "host memory":
        raise OutOfMemory
    if usage.breach == "memory":
        raise BuildFailure(f"used more than {limits.build_mb} MB of memory and files", "build-mb")
    if usage.breach:
        raise BuildFailure(f"reached its limit of {_PROCESSES} threads and processes")


def _members(archive: tarfile.TarFile) -> Iterator[SourceFile]:
    """The build may have written the stream itself, so nothing in it is trusted."""
    plain: dict[str, tarfile.TarInfo] = {}
    for count, member in enumerate(archive):
        if count > 2 * MAX_BUILT_FILES:
            raise ValueError(f"there are more than {MAX_BUILT_FILES:,}")
        path = PurePosixPath(*safe_parts(member.name))
        if member.isdir():
            continue
        content = plain.get(member.linkname) if member.islnk() else member
        if not content or not content.isfile():
            raise ValueError(f"{member.name} is a link or a special file")
        plain[member.name] = content
        yield SourceFile(path, content.size, cast(Callable[[], IO[bytes]], partial(archive.extractfile, content)))
