"""The projects in examples/operators pass their own tests, and break no rule of the device."""

import re

import pytest

from support.runner import ROOT
from support.sdk import output_of

EXAMPLES = ROOT / "examples" / "operators"
PROJECTS = ["hard_shrink_grad", "softshrink", "upsample_bicubic2d_backward", "nll_loss", "cast"]

# The command in its README builds one pair of dtypes for each class of kernel.
CAST_PAIRS = re.findall(r"--dtypes (\S+)", (EXAMPLES / "cast" / "README.md").read_text())

# One of its cases has scales that contradict its sizes, on purpose.
EXPECTED_WARNINGS = {"upsample_bicubic2d_backward": "device-hazard"}


def run_project(sdk, output, project, chip, dtypes=()):
    checking = int(chip == "Ascend910B1")
    options = [word for pair in dtypes for word in ("--dtypes", pair)]
    printed = output_of(
        sdk.foothill(
            "test-op",
            EXAMPLES / project,
            "--output",
            output,
            *options,
            FOOTHILL_SOC=chip,
            FOOTHILL_CHECK=checking,
            FOOTHILL_CHECKS_OFF=EXPECTED_WARNINGS.get(project, ""),
        )
    )
    assert "2 of 2 programs passed" in printed
    if project == "cast":
        assert f"Compared {len(dtypes)} pairs" in printed


# The second chip's run is in checking mode. It finds the kernels and host code in the build cache.
@pytest.mark.parametrize("chip", ["Ascend910B3", "Ascend910B1"], ids=["40 cores", "48 cores"])
@pytest.mark.parametrize("project", PROJECTS)
def test_a_project_matches_the_built_in_operator(sdk, tmp_path_factory, project, chip):
    output = tmp_path_factory.getbasetemp() / "operator packages"
    run_project(sdk, output, project, chip, CAST_PAIRS if project == "cast" else ())


def test_softshrink_also_runs_as_a_950(sdk, tmp_path):
    run_project(sdk, tmp_path, "softshrink", "ascend950")
    # Only the kernel in arch35/ loads registers.
    libraries = tmp_path.glob("vendors/**/*.so")
    assert any(b"load_register" in library.read_bytes() for library in libraries)


CAST_TYPES = ["float16", "float", "bf16", "int8", "uint8", "int16", "int32", "int64", "bool"]


@pytest.mark.sweep
@pytest.mark.parametrize("source", CAST_TYPES)
def test_cast_matches_for_every_pair(sdk, tmp_path, source):
    pairs = {f"{source},{target}" for target in CAST_TYPES if target != source}
    run_project(sdk, tmp_path, "cast", "Ascend910B3", sorted(pairs | set(CAST_PAIRS)))
