"""Large changes to the database, made in small steps. On SQLite, one long write would stop all the others."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet


def in_batches(numbers: Sequence[int], size: int) -> Iterator[Sequence[int]]:
    """Yield a few ids at a time, for the caller to write in one transaction."""
    for start in range(0, len(numbers), size):
        began = time.monotonic()
        yield numbers[start : start + size]
        if start + size < len(numbers):
            # SQLite keeps no queue of writers. A waiting writer only looks again now and then, so it needs a gap.
            time.sleep(time.monotonic() - began)


def delete_in_batches(rows: QuerySet[Any], size: int) -> None:
    """Delete the rows, `size` at a time, and leave gaps for other writers."""
    for batch in in_batches(list(rows.values_list("pk", flat=True)), size):
        rows.filter(pk__in=batch).delete()
