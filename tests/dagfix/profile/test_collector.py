"""The share of a full garbage collection that `profile` adds to a parse."""

import gc
import sys

import pytest

from dagfix.live.observation import Event, FileObservation, Observation
from dagfix.probe.collector import count_survivors
from dagfix.profile.collector import with_collections


def added(survivors, objects=400_000, frozen=0, lookups=0):
    """To the one file of a sweep, where a collection takes a second and is due at a quarter of `objects`."""
    file = FileObservation("a.py", events=(Event("variable", "zone", ()),) * lookups, survivors=survivors)
    collection = {"seconds": 1.0, "objects": objects, "frozen": frozen}
    seen = Observation(["a.py"], {"a.py": file}, parent={"collection": collection})
    return with_collections(seen).files["a.py"].seconds


def test_a_parse_pays_by_its_share_of_the_objects_however_quiet_the_processor():
    assert [added(survivors) for survivors in (0, 25_000, 70_000)] == pytest.approx([0, 0.25, 0.7])


def test_a_parse_is_charged_one_collection_at_most():
    assert added(130_000) == added(5000, objects=0) == 1


def test_what_airflow_3_froze_counts_only_once_there_is_a_look_up():
    assert added(70_000, frozen=320_000) == pytest.approx(0.2)
    assert added(70_000, frozen=320_000, lookups=1) == pytest.approx(0.7)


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
