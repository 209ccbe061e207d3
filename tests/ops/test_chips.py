"""The operators and types that chips refuse. The expectations are written out, apart from the data.

test_chip_limits.py has the other limits.
"""

import pytest

from chip_rules import load_chip_rules
from support.calls import bicubic_arguments
from support.chips import CHIPS, verdict
from support.expected import NoResultError
from support.runner import INVALID, OPERATORS
from support.samples import sample_call
from support.tensors import empty, tensors_in, unbound

BICUBIC = "UpsampleBicubic2dBackward"
every_family = pytest.mark.parametrize("family", CHIPS)


def bicubic(output_dims, input_dims, **fields):
    return bicubic_arguments(unbound(output_dims, **fields), unbound(input_dims, **fields))


def sample(name, dtype):
    return list(sample_call(name, dtype).values())


@pytest.mark.parametrize("family", ["910A", "310P"])
def test_no_operator_takes_bfloat16_on_the_first_chips(chips, family):
    for name in OPERATORS:
        arguments = sample(name, "BF16")
        if any(t.dtype == "BF16" for argument in arguments for t in tensors_in(argument)):
            assert f"has dtype BF16, which {CHIPS[family]}" in verdict(
                chips[family], name, arguments
            )


def test_bfloat16_is_refused_in_an_output_too(chips):
    arguments = empty((2,), "FLOAT"), "BF16", empty((2,), "BF16")
    assert verdict(chips["310P"], "Cast", arguments) == (
        "aclnnCastGetWorkspaceSize: out has dtype BF16, which Ascend310P3 (310P) does not support; "
        "chips that accept it: A2, A3 and 950; not documented, and so accepted here: 310B; "
        "source: hiyouga/LlamaFactory, issue 7522"
    )


@pytest.mark.parametrize("family", ["A2", "A3", "950"])
def test_the_newer_chips_take_the_usual_floats(chips, family):
    """The sources' lists often leave one out, which must not make it a refusal."""
    refused = {
        (name, dtype)
        for name in OPERATORS
        for dtype in ("FLOAT", "FLOAT16", "BF16")
        if f"has dtype {dtype}, which" in verdict(chips[family], name, sample(name, dtype))
    }
    stated = {
        ("FusedInferAttentionScoreV2", "FLOAT"),
        ("WeightQuantBatchMatmulV2", "FLOAT"),
        ("UniqueDim", "FLOAT16"),
    }
    assert refused == (set() if family == "950" else stated)


@pytest.mark.parametrize(
    ("name", "dtype", "argument", "source"),
    [
        ("Mm", "DOUBLE", "self", "torch.md, mm"),
        ("Addmm", "INT32", "mat1", "torch.md, addmm"),
        ("Convolution", "DOUBLE", "input", "torch-nn-functional.md, conv2d"),
        ("Relu", "INT16", "self", "torch-nn-functional.md, relu"),
        ("InplaceRelu", "DOUBLE", "selfRef", "torch-nn-functional.md, relu"),
        ("Exp", "INT32", "self", "torch.md, exp"),
        ("Arange", "INT8", "out", "torch.md, arange"),
        ("Sort", "DOUBLE", "self", "torch.md, sort"),
        ("LayerNormBackward", "DOUBLE", "gradOut", "inferred from Ascend/pytorch"),
        ("ForeachExp", "DOUBLE", "self", "Ascend/op-plugin"),
        ("NLLLoss2d", "DOUBLE", "self", "torch-nn.md, NLLLoss"),
    ],
)
def test_a_lacking_type_names_its_argument_and_its_source(
    chips, planner, name, dtype, argument, source
):
    arguments = sample(name, dtype)
    assert not verdict(planner, name, arguments)
    for family in ("A2", "A3"):
        message = verdict(chips[family], name, arguments)
        assert f": {argument} has dtype {dtype}, which {CHIPS[family]}" in message
        assert source in message.partition("; source: ")[2]


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("Mul", "DOUBLE"),  # torch_npu's own tests use these.
        ("EqTensor", "DOUBLE"),
        ("Ceil", "INT32"),
        ("MaxDim", "INT32"),
        ("Abs", "COMPLEX64"),
        ("IndexPutImpl", "BOOL"),  # The list is about the indices.
        ("Embedding", "INT8"),
        ("InplaceBernoulli", "BOOL"),  # The list is about the probabilities.
        ("Gcd", "INT16"),  # There is no list.
    ],
)
def test_a_gap_in_a_list_is_no_refusal(chips, name, dtype):
    assert not verdict(chips["A2"], name, sample(name, dtype))


@pytest.mark.parametrize(
    ("name", "lacking"),
    [
        ("Softshrink", ["310B"]),
        ("ForeachSqrt", ["910A", "310P", "310B"]),
        ("FlashAttentionScore", ["910A", "310P"]),
        ("RotaryPositionEmbedding", ["910A", "310P"]),
        ("Im2col", []),  # torch_npu avoids it on a 310P, but llama.cpp calls it there.
    ],
)
def test_operators_that_a_chip_lacks(chips, name, lacking):
    for family, chip in chips.items():
        message = verdict(chip, name, sample(name, "FLOAT16"))
        assert f"the operator is aclnn{name}" in message if family in lacking else not message


def test_every_type_in_the_data_is_refused(chips):
    tried = 0
    for name, uses in load_chip_rules(list(OPERATORS.values())).uses.items():
        for use in (use for use in uses if use.places and not use.row.is_chip_wide):
            place = use.places[0]
            dtype = next(
                d for d in use.row.lacking if d in OPERATORS[name].parameters[place].dtypes
            )
            try:
                arguments = sample(name, dtype)
            except NoResultError:
                continue
            if any(t.dtype == dtype for t in tensors_in(arguments[place])):
                tried += 1
                assert f"has dtype {dtype}, which" in verdict(
                    chips[use.row.families[0]], name, arguments
                ), name
    assert tried > 250


def test_checking_mode_warns_once_and_computes(new_device, planner):
    unchecked, checked = sample("Mm", "DOUBLE"), sample("Mm", "DOUBLE")
    planner.call("Mm", *unchecked)
    device = new_device(check=1)
    printed = device.call("Mm", *checked, warns=True)
    assert printed.startswith("foothill: warning:")
    for words in (
        "self has dtype DOUBLE, which Ascend910B3 (A2)",
        "torch.md, mm",
        "[chip-refusal]",
    ):
        assert words in printed
    assert (checked[2].read() == unchecked[2].read()).all()
    device.call("Mm", *checked)
    new_device(check=1, checks_off="chip-refusal").call("Mm", *checked)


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
def test_size_limits(chips, planner, family):
    chip, most = chips[family], 2**31 - 1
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
