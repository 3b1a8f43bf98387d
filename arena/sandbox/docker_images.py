"""The images that containers start from. A bot's files travel in an image, since the engine may share none with us."""

import hashlib
import io
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

from docker.errors import APIError, ImageNotFound, NotFound
from urllib3.exceptions import ReadTimeoutError

from arena.errors import HostError
from arena.limits import MB, Limits
from arena.sandbox.base import BOT_FOLDER
from arena.sandbox.cleanup import CleanupTask
from arena.sandbox.docker_containers import new_container
from arena.sandbox.docker_engine import LABEL, ImageFailure, engine, engine_errors
from arena.system import system

Tell = Callable[[str], None]

RELAY = "/arena-relay"
_KEEP_BOT_IMAGES_DAYS = 7
_NEEDS_BUILDKIT = re.compile(
    rb"(?i)# ?syntax ?=|--(mount|chmod|link|checksum|parents|exclude|network)\b|<<|\$\{?BUILDPLATFORM"
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def toolchain_image(name: str, files: Mapping[PurePosixPath, bytes], tell: Tell) -> str:
    """The tag of the image that `files` describe, which the host builds once, with the network."""
    base = os.environ.get("ARENA_DOCKER_BASE")
    tag = f"{LABEL}/{name}:{_digest(base, sorted(files.items()))}"
    with engine_errors():
        if name != "relay":
            _relay(tell)
        if not _exists(tag):
            context = io.BytesIO()
            with tarfile.open(fileobj=context, mode="w") as archive:
                for path, content in files.items():
                    _add(archive, str(path), content)
            try:
                _build(context, tag, tell, buildargs={"BASE": base} if base else {}, network_mode="host")
            except ImageFailure as failure:
                raise HostError(f"the {name} image could not be made; this needs the network:\n{failure}") from None
    return tag


def _own_tag(folder: Path) -> str:
    """The folder's name is the hash of its contents."""
    return f"{LABEL}/own:{folder.name}"


def is_built(folder: Path) -> bool:
    """Whether the engine already has the image of the Dockerfile in a bot's snapshot."""
    with engine_errors():
        return _exists(_own_tag(folder))


def built_image(folder: Path, limits: Limits, network: bool, tell: Tell) -> str:
    """Build a bot's own Dockerfile, if that is not yet done, and return the image's tag. No sandbox confines this."""
    tag = _own_tag(folder)
    if not (folder / "Dockerfile").exists():
        raise ImageFailure("There is no Dockerfile, and bot.toml names no image.")
    with engine_errors():
        _relay(tell)
        if _exists(tag):
            return tag
        mode = "host" if network else "none"
        if _NEEDS_BUILDKIT.search((folder / "Dockerfile").read_bytes()):
            _build_by_command(folder, tag, tell, limits.build_seconds, mode)
            return tag
        with _archive_of(folder, ".") as context:
            memory = {"memory": limits.build_mb * MB, "memswap": limits.build_mb * MB}
            _build(context, tag, tell, limits.build_seconds, network_mode=mode, container_limits=memory)
    return tag


def _build_by_command(folder: Path, tag: str, tell: Tell, seconds: float, network: str) -> None:
    """The client library has only the older builder, which alone can limit memory."""
    if not shutil.which("docker"):
        raise HostError("that Dockerfile needs BuildKit, and so the `docker` command, which is not installed")
    command = ["docker", "build", "--progress=plain", f"--network={network}", f"--tag={tag}", str(folder)]
    lines: deque[str] = deque(maxlen=30)
    tell("")
    output: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
    with system.start_group(command, env=os.environ | {"DOCKER_BUILDKIT": "1"}, **output) as building:
        task = CleanupTask("group", str(building.pid))
        timer = threading.Timer(seconds, task.do)
        timer.start()
        try:
            for line in building.stdout or ():
                lines.append(line.rstrip()[:500])
                tell(lines[-1])
            building.wait()
        finally:
            timer.cancel()
            task.do()
    if building.returncode:
        raise ImageFailure("\n".join([*lines, *([_too_slow(seconds)] if building.returncode < 0 else [])]))


def _too_slow(seconds: float | None) -> str:
    return f"It took more than {seconds:g} s (--build-seconds)."


def named_image(name: str, tell: Tell) -> str:
    """The id of an image, which is pulled if the engine lacks it."""
    with engine_errors():
        _relay(tell)
        try:
            if not _exists(name):
                for event in engine().pull(name, stream=True, decode=True):
                    tell(event.get("status", ""))
            return str(engine().inspect_image(name)["Id"])
        except APIError as error:
            # A registry that cannot be reached is no fault of the bot's.
            if error.is_server_error():
                raise
            raise ImageFailure(error.explanation) from None


@cache
def bot_image(base: str, folder: Path) -> tuple[str, dict[str, Any]]:
    """The tag of `base` with the relay and the folder added, and the configuration of `base`."""
    relay, config = _relay(lambda line: None), engine().inspect_image(base)["Config"] or {}
    repository, version = f"{LABEL}/bot", _digest(base, folder.name, hashlib.sha256(relay).digest())
    if not _exists(f"{repository}:{version}"):
        _prune_bot_images(repository)
        with _container_of(base) as container, _archive_of(folder, BOT_FOLDER, relay) as files:
            engine().put_archive(container, "/", files)
            engine().commit(container, repository, version)
    return f"{repository}:{version}", config


def _prune_bot_images(repository: str) -> None:
    """Every edit of a bot makes one. Any that is still wanted is made again in a moment."""
    for image in engine().images(repository):
        if image["Created"] < time.time() - _KEEP_BOT_IMAGES_DAYS * 86_400:
            with suppress(APIError):
                engine().remove_image(image["Id"])


_relays: dict[str, bytes] = {}


def _relay(tell: Tell) -> bytes:
    source = Path(__file__).parent / "relay"
    tag = toolchain_image("relay", {PurePosixPath(path.name): path.read_bytes() for path in source.iterdir()}, tell)
    if tag not in _relays:
        with _container_of(tag) as container:
            stream, _ = engine().get_archive(container, RELAY)
            with tarfile.open(fileobj=io.BytesIO(b"".join(stream))) as archive:
                _relays[tag] = (archive.extractfile(RELAY.lstrip("/")) or io.BytesIO()).read()
    return _relays[tag]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _exists(name: str) -> bool:
    try:
        engine().inspect_image(name)
    except (ImageNotFound, NotFound):
        return False
    return True


@contextmanager
def _container_of(image: str) -> Iterator[str]:
    """One that is never started."""
    with ExitStack() as cleanup:
        yield new_container(cleanup, image=image, command=[RELAY])


def _add(archive: tarfile.TarFile, name: str, content: bytes) -> None:
    info = tarfile.TarInfo(name.lstrip("/"))
    info.size, info.mode = len(content), 0o755
    archive.addfile(info, io.BytesIO(content))


@contextmanager
def _archive_of(folder: Path, name: str, relay: bytes = b"") -> Iterator[IO[bytes]]:
    def owned_by_root(info: tarfile.TarInfo) -> tarfile.TarInfo:
        info.uid, info.gid, info.uname, info.gname = 0, 0, "", ""
        return info

    with tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            archive.add(folder, name, filter=owned_by_root)
            if relay:
                _add(archive, RELAY, relay)
        file.seek(0)
        yield file


def _build(context: IO[bytes], tag: str, tell: Tell, seconds: float | None = None, **options: Any) -> None:
    tell("")
    context.seek(0)
    lines: deque[str] = deque(maxlen=30)
    deadline = time.monotonic() + (seconds or threading.TIMEOUT_MAX)
    try:
        events = engine().build(
            fileobj=context,
            custom_context=True,
            tag=tag,
            rm=True,
            forcerm=True,
            decode=True,
            timeout=seconds,
            use_config_proxy=not seconds,
            **options,
        )
        for event in events:
            for line in (event.get("stream") or event.get("error") or event.get("status") or "").splitlines():
                if line := _COLOUR.sub("", line).rstrip():
                    lines.append(line[:500])
                    tell(line)
            if "error" in event:
                raise ImageFailure("\n".join(lines))
            if time.monotonic() > deadline:
                raise ReadTimeoutError(None, "", "")  # type: ignore[arg-type]
    except APIError as error:
        raise ImageFailure(error.explanation) from None
    except ReadTimeoutError:
        raise ImageFailure("\n".join([*lines, _too_slow(seconds)])) from None
