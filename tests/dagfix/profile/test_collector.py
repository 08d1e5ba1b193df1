"""The share of a full garbage collection that `profile` adds to a parse."""

import gc
import sys

import pytest

from dagfix.live.observation import Event, FileObservation, Observation
from dagfix.probe.collector import count_survivors
from dagfix.profile.collector import with_collections


def added(survivors, lookups, answers_lookups=True):
    """To the one file of a sweep, where a collection takes a second and is due at 100,000 objects."""
    events = (Event("variable", "zone", ()),) * lookups
    file = FileObservation("a.py", events=events, survivors=survivors)
    seen = Observation(["a.py"], {"a.py": file}, parent={"collection": {"seconds": 1.0, "objects": 400_000}})
    return with_collections(seen, answers_lookups=answers_lookups).files["a.py"].seconds


def test_a_busy_processors_parse_pays_by_its_share_of_the_objects():
    assert [added(survivors, 1000) for survivors in (0, 25_000, 70_000)] == pytest.approx([0, 0.25, 0.7])


def test_a_quiet_processors_parse_pays_next_to_nothing():
    assert added(70_000, 10) == added(70_000, 1000, answers_lookups=False) == 0
    assert added(101_000, 10) < 0.03


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="it has no full collections")
@pytest.mark.parametrize(("generation", "is_counted"), [(1, True), (2, False)])
def test_survivors_count_until_a_full_collection_runs(generation, is_counted):
    result = {}
    gc.collect()
    gc.disable()
    try:
        stop = count_survivors(len(gc.get_objects()))
        kept = [[] for _ in range(5000)]
        gc.collect(1)
        gc.collect(generation)
        stop(result)
    finally:
        gc.enable()
    assert (result.get("survivors", 0) > len(kept) / 2) is is_counted
