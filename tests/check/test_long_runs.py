"""The checkers' cost follows the work, and they forget nothing without saying so.

At these sizes, a cost that grew with the square of the steps would outlast the time limit.
"""

import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "long_runs"
# The steps, the most MiB, which is at least twice the need, and the faulty twin's reports.
HOST_PATTERNS = {
    "slices": (200_000, 200, ["missing-sync"]),
    "scattered_rows": (200_000, 200, ["missing-sync"]),
    "columns": (50_000, 60, ["missing-sync"]),
    "cache": (20_000, 100, ["missing-sync"]),
    "indexed_rows": (30_000, 200, ["missing-sync"]),
    "ring_of_streams": (50_000, 50, ["missing-sync"]),
    "chain_of_streams": (500, 100, ["missing-sync"]),
    "replays": (50_000, 60, ["missing-sync"]),
    "pinned_rows": (100_000, 120, ["pinned-in-use"]),
    "pinned_again_and_again": (50_000, 30, ["pinned-in-use"]),
    "rows_of_one_pinned_copy": (10_000, 50, ["pinned-in-use"]),
    "gaps_through_a_copy": (200_000, 100, ["uninitialised-read"]),
    "separate_pinned_pages": (9000, None, ["check-limit"]),
    "ever_new_layouts": (280_000, None, ["check-limit"]),
}
KERNEL_PATTERNS = {
    "forward": (300_000, 60, ["gm-race"]),
    "reversed": (300_000, 60, ["gm-race"]),
    "strided": (300_000, 100, ["gm-race"]),
    "transposed": (256_000, 60, ["gm-race"]),
    "many_cores": (256_000, 120, ["gm-race"]),
    "small_copies": (200_000, 100, ["pipe-hazard"]),
    "signal_halfway": (100_000, 40, ["gm-race"]),
    "barriers": (50_000, 60, ["cache-line"]),
    "local_scalars": (300_000, 60, []),
    "launches": (5000, 100, ["stream-race"]),
    "vast_output": (1, None, ["check-limit"]),
}
PATTERNS = {
    name: (source, *facts)
    for source, patterns in [
        ("host_patterns.cpp", HOST_PATTERNS),
        ("kernel_patterns.asc", KERNEL_PATTERNS),
    ]
    for name, facts in patterns.items()
}


@pytest.mark.parametrize("name", PATTERNS)
def test_a_long_run_stays_small_and_its_mistake_is_found(sdk, name):
    source, steps, most_mib, expected = PATTERNS[name]

    def run(variant):
        words = ["run", "--check", "-O0", source, "--", name, variant]
        return sdk.foothill(*words, cwd=FOLDER, STEPS=steps, OMP_WAIT_POLICY="passive")

    twin = run("correct")
    assert (twin.returncode, twin.stderr) == (0, "")
    assert most_mib is None or int(twin.stdout.split()[0]) < most_mib
    if expected:
        faulty = run("faulty").stderr
        assert sorted(re.findall(r"^foothill: .* \[([\w-]+)\]$", faulty, re.M)) == expected, faulty
