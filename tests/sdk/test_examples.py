import re

import pytest
import torch

from support.runner import ROOT
from support.sdk import output_of

EXAMPLES = ROOT / "examples"


def test_the_demo_prints_pytorchs_results(sdk):
    printed = output_of(sdk.foothill("run", EXAMPLES / "five_operators.cpp", FOOTHILL_THREADS=3))
    *sections, summary = printed.split("\n\n")
    hard, soft, bicubic, nll, cast = (
        {
            name: torch.tensor([float(v) for v in values])
            for name, *values in map(str.split, section.splitlines()[1:])
        }
        for section in sections
    )
    aten = torch.ops.aten
    for shown, expected in (
        (hard["out"], aten.hardshrink_backward(hard["gradOutput"], hard["self"], 0.5)),
        (soft["out"], aten.softshrink(soft["self"], 0.5)),
        (
            bicubic["gradInput"],
            aten.upsample_bicubic2d_backward(
                bicubic["gradOut"].view(1, 1, 2, 4), (2, 4), (1, 1, 1, 2), False
            ),
        ),
        (nll["out"], aten.nll_loss(nll["self"].view(2, 3), nll["target"].long(), nll["weight"])),
        (cast["FLOAT16"], cast["FLOAT"].half()),
        (cast["INT8"], cast["FLOAT"].int().to(torch.int8)),
    ):
        assert [f"{value:g}" for value in shown] == [
            f"{value:g}" for value in expected.flatten() + 0.0
        ]
    assert re.match(
        r"All five operators ran. Instruction set: (avx512|avx2|neon|scalar). Threads: 3 ", summary
    )


@pytest.mark.parametrize("source", ["five_operators.cpp", "vendor_style/two_streams.cpp"])
def test_an_example_passes_every_check(sdk, source):
    assert output_of(sdk.foothill("run", "--check=all", EXAMPLES / source))


def test_a_vendor_style_project_builds_after_sourcing_set_env(sdk, tmp_path):
    script = 'cmake -G Ninja -S "$SOURCE" -B . >&2; cmake --build . >&2; ./two_streams'
    printed = sdk.shell(script, cwd=tmp_path, SOURCE=EXAMPLES / "vendor_style")
    assert printed == "The last of 1000000 quarters truncates to 249999.\n"


def test_find_package(sdk, tmp_path):
    source = EXAMPLES / "find_package"
    output_of(
        sdk.run(
            "cmake", "-G", "Ninja", "-S", source, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={sdk.root}"
        )
    )
    output_of(sdk.run("cmake", "--build", tmp_path))
    assert "All five operators ran" in output_of(sdk.run(tmp_path / "five_operators"))
