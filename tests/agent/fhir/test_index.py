import os
import shutil
import stat
import subprocess
import sys

import pytest

from chartside_agent.errors import BadInput
from chartside_agent.fhir.index import open_index
from tests.agent.fhir.records import indexed, ndjson, observation, patient, save

COUNT = """
import sys, pathlib
from chartside_agent.fhir.index import Search, open_index
with open_index(*map(pathlib.Path, sys.argv[1:])) as index:
    print(index.count(Search("Observation")))
"""


def start_indexing(data, cache):
    return subprocess.Popen([sys.executable, "-c", COUNT, data, cache], stdout=subprocess.PIPE, text=True)


def test_files_of_unchanged_size_and_time_are_not_read_again(data, cache):
    file = save(data, {"x.json": patient("a")}) / "x.json"
    indexed(data, cache)
    written = file.stat().st_mtime_ns
    save(data, {"x.json": patient("b"), "README.md": "new"})
    os.utime(file, ns=(written, written))
    assert set(indexed(data, cache)) == {"Patient/a"}
    os.utime(file, ns=(written, written + 10**9))
    assert set(indexed(data, cache)) == {"Patient/b"}


def test_a_new_index_replaces_the_old_without_disturbing_its_reader(data, cache):
    with open_index(save(data, {"x.json": patient("a")}), cache) as old:
        (data / "x.json").unlink()
        assert set(indexed(save(data, {"y.json": patient("b")}), cache)) == {"Patient/b"}
        assert old.read("Patient", "a")
    assert len(list(cache.rglob("index.*"))) == 1


def test_the_index_of_deleted_files_goes_at_the_next_build(data, cache):
    save(data, {f"{name}/x.json": patient(name) for name in ("kept", "deleted", "new")})
    indexed(data / "kept", cache)
    indexed(data / "deleted", cache)
    shutil.rmtree(data / "deleted")
    indexed(data / "new", cache)
    assert {note.read_text() for note in cache.rglob("source")} == {str(data / "kept"), str(data / "new")}


def test_only_the_owner_can_read_the_index(data, cache):
    indexed(save(data, {"x.json": patient("a")}), cache)
    assert {stat.S_IMODE(path.stat().st_mode) for path in cache.rglob("*")} == {0o700, 0o600}


@pytest.mark.parametrize("kept_bytes", [0, 50, 20_000])
def test_a_broken_index_is_built_again(data, cache, kept_bytes):
    indexed(save(data, {"x.json": patient("a")}), cache)
    os.truncate(next(cache.rglob("index.sqlite")), kept_bytes)
    assert set(indexed(data, cache)) == {"Patient/a"}


def test_a_cache_that_cannot_be_written_is_an_error(data, cache):
    cache.write_text("a file, not a folder")
    with pytest.raises(BadInput, match="index can't be written"):
        indexed(save(data, {"x.json": patient("a")}), cache)


def test_two_starts_at_once_recover_from_one_that_was_killed(data, cache):
    save(data, {"x.ndjson": ndjson(*(observation(str(number)) for number in range(20_000)))})
    with start_indexing(data, cache) as killed:
        while killed.poll() is None and not list(cache.glob("*/*/index.partial")):
            pass
        killed.kill()
    with start_indexing(data, cache) as first, start_indexing(data, cache) as second:
        assert [first.communicate()[0], second.communicate()[0]] == ["20000\n", "20000\n"]
    assert [path.name for path in cache.rglob("index.*")] == ["index.sqlite"]
