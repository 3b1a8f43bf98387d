"""The matches of release 0.1 get their own contracts, which that release kept only as a sum for each version.

A match needs them in order to be taken out of that sum when it no longer counts. They are read from its replay, so a
match whose replay has been pruned stays without them.
"""

from typing import Any

from django.db import migrations

from arena.referee.chunks import Chunk
from arena.report.contracts import contract_tallies


def recover_contracts(apps: Any, schema_editor: Any) -> None:
    places, replays = (
        apps.get_model("site", name).objects.using(schema_editor.connection.alias) for name in ("Place", "Replay")
    )
    lacking = replays.filter(match__in=places.filter(contracts__isnull=True).values("match"))
    for match, boards in list(lacking.values_list("match", "match__boards")):
        chunk = Chunk(match, 0, boards, "", bytes(replays.get(match=match).records))
        for index, contracts in enumerate(contract_tallies(chunk.unpack())):
            places.filter(match=match, index=index).update(contracts=contracts)


class Migration(migrations.Migration):
    dependencies = [("site", "0013_one_copy_of_figures")]

    operations = [migrations.RunPython(recover_contracts, migrations.RunPython.noop)]
