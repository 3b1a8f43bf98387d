"""Installs the host's packages: wheels only, so that none of their code runs outside the sandbox."""

import os
import subprocess
import sys
import tempfile
import venv

with tempfile.TemporaryDirectory() as tools:
    builder = venv.EnvBuilder(with_pip=True, symlinks=os.name == "posix")
    builder.create(tools)
    install = [builder.ensure_directories(tools).env_exe, "-m", "pip", "install", "--disable-pip-version-check"]
    install += ["--no-cache-dir", "--only-binary", ":all:", "--target", "packages", "--requirement", "packages.txt"]
    status = subprocess.run(install).returncode
sys.exit(status)
