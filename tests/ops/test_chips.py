"""What each chip refuses. The expectations are written out here, apart from operators.toml."""

import pytest

from support.calls import bicubic_arguments
from support.runner import INVALID, OPERATORS
from support.samples import sample_call
from support.tensors import empty, unbound

BICUBIC = "UpsampleBicubic2dBackward"
CHIPS = {
    "910A": "Ascend910A",
    "310P": "Ascend310P3",
    "310B": "Ascend310B1",
    "A2": "Ascend910B3",
    "A3": "Ascend910_9391",
    "950": "Ascend950PR_9589",
}
every_family = pytest.mark.parametrize("family", CHIPS)


def bicubic(output_dims, input_dims, **fields):
    return bicubic_arguments(unbound(output_dims, **fields), unbound(input_dims, **fields))


@every_family
def test_operators_and_bfloat16(new_device, family):
    chip = new_device(soc=CHIPS[family])
    for name in OPERATORS:
        for dtype in ("FLOAT", "FLOAT16", "BF16"):
            arguments = sample_call(name, dtype).values()
            if (name, family) == ("Softshrink", "310B"):
                chip.refuses(
                    INVALID, [CHIPS[family], "910A, 310P, A2, A3 and 950"], name, *arguments
                )
            elif (
                dtype == "BF16"
                and name in ("Softshrink", "NLLLoss", BICUBIC)
                and family in ("910A", "310P", "310B")
            ):
                chip.refuses(INVALID, ["BF16", CHIPS[family], "A2, A3 and 950"], name, *arguments)
            else:
                chip.call(name, *arguments)


@every_family
def test_only_950_takes_nhwc(new_device, family):
    chip, arguments = (
        new_device(soc=CHIPS[family]),
        bicubic((1, 4, 4, 2), (1, 2, 2, 2), format="NHWC"),
    )
    if family == "950":
        chip.call(BICUBIC, *arguments, plan_only=True)
    else:
        chip.refuses(INVALID, ["gradOut has format NHWC", "accept it: 950"], BICUBIC, *arguments)


@every_family
def test_a2_lacks_the_newest_types(new_device, family):
    chip = new_device(soc=CHIPS[family])
    for dtype in (
        "COMPLEX32",
        "HIFLOAT8",
        "FLOAT8_E5M2",
        "FLOAT8_E4M3FN",
        "FLOAT4_E2M1",
        "FLOAT4_E1M2",
        "INT4",
    ):
        for source, target in [("FLOAT", dtype), (dtype, "FLOAT")][: 1 if dtype == "INT4" else 2]:
            arguments = (empty((2,), source), target, empty((2,), target))
            if family == "A2":
                chip.refuses(INVALID, [dtype, "Ascend910B3", "not documented"], "Cast", *arguments)
            else:
                chip.call("Cast", *arguments)


@every_family
def test_size_limits(new_device, planner, family):
    chip, most = new_device(soc=CHIPS[family]), 2**31 - 1
    chip.call(BICUBIC, *bicubic((1, 1, most, 2), (1, 1, 2, most)), plan_only=True)
    for too_large in (
        bicubic((1, 1, 2, most + 1), (1, 1, 2, 2)),
        bicubic((1, 1, 2, 2), (1, 1, most + 1, 2)),
        bicubic((2**11, 2**10, 2**10, 2), (2**11, 2**10, 2, 2)),
    ):
        planner.call(BICUBIC, *too_large, plan_only=True)
        if family in ("A2", "A3"):
            chip.refuses(INVALID, ["is 2147483648", CHIPS[family], "950"], BICUBIC, *too_large)
        else:
            chip.call(BICUBIC, *too_large, plan_only=True)


@pytest.mark.parametrize(
    ("excluded", "allowed"),
    [
        (((1, 1, 2, 130000), (1, 1, 2, 130001)), ((1, 1, 2, 130001), (1, 1, 2, 130000))),
        (((1, 1, 2, 4), (1, 1, 101, 4)), ((1, 1, 2, 4), (1, 1, 100, 4))),
        (((1, 26, 2, 2), (1, 26, 2, 102)), ((1, 25, 2, 2), (1, 25, 2, 102))),
        (((1, 10001, 51, 51), (1, 10001, 1, 1)), ((1, 10001, 50, 51), (1, 10001, 1, 1))),
    ],
)
def test_shapes_without_a_deterministic_kernel_warn_once(new_device, planner, excluded, allowed):
    options = {"plan_only": True, "deterministic": True}
    for indifferent in (planner, new_device(soc="ascend950")):
        indifferent.call(BICUBIC, *bicubic(*excluded), **options)
    for soc in ("ascend910b", "ascend910_93"):
        chip = new_device(soc=soc)
        chip.call(BICUBIC, *bicubic(*excluded), plan_only=True)
        chip.call(BICUBIC, *bicubic(*allowed), **options)
        printed = chip.call(BICUBIC, *bicubic(*excluded), warns=True, **options)
        assert printed.startswith("foothill: warning:")
        assert "ACL_OPT_DETERMINISTIC" in printed
        chip.call(BICUBIC, *bicubic(*excluded), **options)
