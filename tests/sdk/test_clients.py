"""Programs that others wrote for the NPU, built unchanged against a moved copy of the SDK."""

import pytest

from support.runner import ROOT
from support.sdk import output_of

CLIENTS = ROOT.parent / "shared" / "clients"


@pytest.mark.skipif(not CLIENTS.is_dir(), reason="../shared/clients is absent")
@pytest.mark.parametrize("name", ["cast", "nll_loss", "softshrink", "upsample_bicubic2d_backward"])
def test_client_prints_what_it_should(sdk, tmp_path, name):
    source, program = CLIENTS / f"{name}.cpp", tmp_path / name
    flags = [f"-I{sdk.root}/include", f"-L{sdk.root}/lib64", "-lascendcl", "-lnnopbase", "-lopapi"]
    output_of(sdk.run("g++", "-std=c++17", source, *flags, "-o", program))
    for result in (
        sdk.run(program, LD_LIBRARY_PATH=sdk.root / "lib64"),
        sdk.foothill("run", source),
        sdk.run(program, LD_LIBRARY_PATH=sdk.root / "lib64", FOOTHILL_CHECK="all"),
    ):
        expected = source.with_suffix(".expected").read_text()
        assert output_of(result).replace("-0.000000", "0.000000") == expected.replace(
            "-0.000000", "0.000000"
        )
