"""A real Dask scheduler on loopback, and workers that are processes with caches of their own."""

import datetime
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from support import running, wait_for_line


class Cluster:
    def __init__(self, *tls):
        self._tls, self._processes, self._port = tls, [], 0
        self.start_scheduler()

    def start_scheduler(self):
        """On a free port at first, and on the same one after that."""
        options = ("--host=127.0.0.1", f"--port={self._port}", f"--protocol={'tls' if self._tls else 'tcp'}")
        self.scheduler = self._start("scheduler", *options, ready=r"Scheduler at: +(\S+:(\d+))\n")
        self.address, self._port = self.scheduler.announcement.groups()

    def add_worker(self, **environment):
        cache = Path(f"cache-{len(self._processes)}").resolve()
        options = (self.address, "--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--local-directory=.")
        worker = self._start("worker", *options, ready="Registered to", **{"ARENA_CACHE": str(cache)} | environment)
        worker.cache = cache
        return worker

    def _start(self, role, *options, ready, **environment):
        log = Path(f"{role}-{len(self._processes)}.log")
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *self._tls]
        command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        with log.open("w") as file:
            process = psutil.Popen(command, stdout=file, stderr=file, env=os.environ | environment)
        self._processes.append(process)
        process.announcement = wait_for_line(ready, log, process)
        return process

    def close(self):
        for process in self._processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


def is_playing(worker):
    """A sandboxed bot is three processes. Both copies run only in a block."""
    return len(running("./mine.py", worker)) > 3


def only_on_path(name, *programs):
    Path(name).mkdir()
    for program in programs:
        Path(name, program).symlink_to(shutil.which(program))
    return {"PATH": str(Path(name).resolve()), "DOCKER_HOST": f"unix://{Path(name).resolve()}/none"}


def tls_options(name, trusting=None):
    """A certificate that signs itself."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(x509.BasicConstraints(True, None), True).sign(key, hashes.SHA256())
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    Path(f"{name}.pem").write_bytes(certificate.public_bytes(pem))
    Path(f"{name}.key").write_bytes(key.private_bytes(pem, form, serialization.NoEncryption()))
    return f"--tls-ca-file={trusting or name}.pem", f"--tls-cert={name}.pem", f"--tls-key={name}.key"
