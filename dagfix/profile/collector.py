"""Adds the full garbage collections that the DAG processor's parses pay for over a long run.

Python runs one when the objects that have grown old since the last make up a quarter of all. A fork inherits
that count. The probe's parent stays at zero, but Airflow's gains a little with each file, until it collects
and starts again. So in the long run a fork finds the count anywhere in that range, however quiet the
processor is, and a parse sets off a collection as often as its own objects bridge the rest.
"""

from __future__ import annotations

from dataclasses import replace

from dagfix.live.observation import LOOKUPS, Observation


def with_collections(seen: Observation) -> Observation:
    """Charges each parse with the cost of a collection, times the chance that it sets one off."""
    if not (full := seen.parent.get("collection")):
        return seen
    objects, seconds = max(1, full["objects"]), full["seconds"]
    if not any(event.kind in LOOKUPS for file in seen.files.values() for event in file.events):
        # Airflow 3 then never builds the routes of its API server, which are most of what it would walk.
        walked = max(1, objects - full["frozen"])
        objects, seconds = walked, seconds * walked / objects
    files = {
        path: replace(file, seconds=file.seconds + min(1.0, 4 * file.survivors / objects) * seconds)
        for path, file in seen.files.items()
    }
    return replace(seen, files=files)
