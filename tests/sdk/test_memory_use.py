"""Resident memory, addresses and mappings follow what is live. memory_use.cc has the patterns."""

import re
from pathlib import Path

import pytest

from support.sdk import output_of

SOURCE = Path(__file__).with_name("memory_use.cc")
each_kind = pytest.mark.parametrize("kind", ["device", "pinned"])


@pytest.fixture(scope="module")
def run(sdk):
    built = sdk.foothill("run", SOURCE)
    assert (built.returncode, built.stderr) == (3, "")
    program = max(sdk.cache.rglob("program"), key=lambda path: path.stat().st_mtime)
    return lambda *words, **variables: sdk.run(program, *words, FOOTHILL_THREADS=1, **variables)


@pytest.fixture(params=["with guard markers", "without"])
def has_guard_markers(run, request, monkeypatch):
    if request.param == "without":
        monkeypatch.setenv("NO_GUARD_MARKERS", "1")
    return figures(run("has_guard_markers")) == [1]


def figures(result):
    return [int(word) for word in output_of(result).split()]


def errors(result):
    return re.findall(r"^foothill: error: .* \[([\w-]+)\]$", result.stderr, re.M)


@each_kind
def test_freed_blocks_serve_other_sizes(run, kind):
    (peak,) = figures(run("drifting_sizes", kind))
    assert peak < 200  # 35 MiB are live at most, and 950 pass through.


def test_a_size_is_not_rounded_up_to_huge_pages(run):
    (resident,) = figures(run("awkward_sizes"))
    assert 192 <= resident < 260


def test_freed_pages_go_back_to_the_system(run):
    (resident,) = figures(run("freed_for_good"))
    assert resident < 160  # Of 384 MiB.


def test_a_loop_stops_paying_for_fresh_pages(run):
    first_round, ten_later_rounds = figures(run("steady_loop"))
    assert ten_later_rounds < first_round / 2


@each_kind
@pytest.mark.parametrize("check", ["off", "1"])
def test_a_limit_on_addresses_binds_only_what_is_live(run, kind, check):
    refusal = output_of(run("under_address_limit", kind, FOOTHILL_CHECK=check))
    assert "ulimit" in refusal


def test_a_stale_pointer_is_refused_until_its_address_is_someone_elses(run):
    assert output_of(run("stale_pointers")) == ""


def test_an_idle_thread_keeps_no_large_work_area(run):
    (added,) = figures(run("idle_threads"))
    assert added < 60  # Each of five threads uses 30 MiB.


@each_kind
def test_checking_holds_more_buffers_than_there_are_mappings(run, kind, has_guard_markers):
    result = run("many_correct", kind, FOOTHILL_CHECK=1)
    assert (result.returncode, errors(result)) == (0, []), result.stdout
    assert int(result.stdout) < (15000 if kind == "pinned" else 1000)
    assert ("[check-limit]" in result.stderr) == (kind == "pinned" and not has_guard_markers)


@each_kind
def test_checking_finds_faults_among_many_buffers(run, kind, has_guard_markers):
    by_calls = ["use-after-free", "out-of-bounds"]
    if kind == "device":
        expected = ["use-after-free", "host-access", *by_calls]
    else:
        by_host = ["use-after-free", "out-of-bounds"] if has_guard_markers else []
        expected = [*by_host, *by_calls, "pinned-in-use"]
    result = run("many_faulty", kind, FOOTHILL_CHECK=1)
    assert (result.returncode, errors(result)) == (1, expected), result.stderr


@pytest.mark.parametrize("limit", ["no_file_size", "no_descriptors"])
def test_checking_needs_no_files_for_pinned_memory(run, limit):
    result = run(limit, "pinned", FOOTHILL_CHECK=1)
    assert (result.returncode, errors(result)) == (0, []), result.stdout


def test_the_sources_of_many_uploads_are_protected(run, has_guard_markers):
    result = run("many_uploads", "pinned", FOOTHILL_CHECK=1)
    assert (result.returncode, errors(result)) == (1, ["pinned-in-use"]), result.stderr
    assert ("[check-limit]" not in result.stderr) == has_guard_markers


def test_the_host_is_let_into_any_number_of_device_buffers(run):
    result = run("many_touched", FOOTHILL_CHECK=1)
    assert (result.returncode, errors(result)) == (1, ["host-access"]), result.stdout
    assert int(result.stdout) < 30000


def test_a_child_gets_only_the_pinned_pages_that_are_used(run):
    result = run("sparse_across_fork", "pinned", FOOTHILL_CHECK=1)
    in_child, in_parent = figures(result)
    assert (in_child < 32, result.stderr) == (True, "")  # Of 128 MiB.
    has_swap = len(Path("/proc/swaps").read_text().splitlines()) > 1
    assert in_parent < 32 or has_swap


def test_a_costly_fork_is_named_once(run):
    result = run("full_across_forks", "pinned", FOOTHILL_CHECK=1)
    assert result.returncode == 0
    assert re.findall(r"copied (\d+) MiB.*\[check-limit\]", result.stderr) == ["260"]


@pytest.mark.parametrize("check", ["off", "1"])
def test_registered_memory_outlives_its_copies_at_exit(run, check):
    assert figures(run("exit_with_downloads", FOOTHILL_CHECK=check)) == [5]
