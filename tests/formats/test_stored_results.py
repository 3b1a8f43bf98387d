"""Results that a release wrote open, whole, in every later one. The folders here must never be written again."""

import hashlib
import shutil
from pathlib import Path

import pytest
from support import run_arena

EXPORTS = {"1/match": "d42e84165c01a8b9", "1/comparison": "67ab5e799f114ebc"}


@pytest.mark.parametrize(("folder", "digest"), EXPORTS.items())
def test_a_stored_run_verifies_and_exports_the_same_deals(folder, digest):
    shutil.copytree(Path(__file__).parent / folder, "copy")
    run_arena("verify", "copy")

    assert hashlib.sha256(run_arena("export", "copy").stdout.encode()).hexdigest()[:16] == digest
