"""Adds the full garbage collections that a busy DAG processor's parses pay for.

Python runs one when the objects that have grown old since the last make up a quarter of all. A fork inherits
that count. The probe's parent stays at zero, but Airflow's gains a little with each file and, on Airflow 3,
with each look-up that it answers. So a large parse there sets off a collection that it would not by itself.
"""

from __future__ import annotations

from dataclasses import replace

from dagfix.live.observation import LOOKUPS, Observation

#: How many objects grow old in the real processor's parent, as measured on Airflow 2.11 and 3.3.
OBJECTS_A_FILE, OBJECTS_A_LOOKUP = 400, 90
#: The steady state is reached with this sweep.
SWEEPS = 2


def with_collections(seen: Observation, *, answers_lookups: bool) -> Observation:
    """Charges each parse with the cost of a collection, times the chance that it sets one off."""
    if not (full := seen.parent.get("collection")):
        return seen
    lookups = sum(event.kind in LOOKUPS for file in seen.files.values() for event in file.events)
    growth = OBJECTS_A_FILE * len(seen.scanned) + OBJECTS_A_LOOKUP * lookups * answers_lookups
    due_at = full["objects"] / 4
    # A fork finds the parent's count anywhere from zero to this.
    highest = min(due_at, SWEEPS * growth)
    files = {}
    for path, file in seen.files.items():
        # The parse is known not to set one off from zero, however near it comes.
        chance = min(highest / due_at, max(0.0, (highest + file.survivors - due_at) / highest))
        files[path] = replace(file, seconds=file.seconds + chance * full["seconds"])
    return replace(seen, files=files)
