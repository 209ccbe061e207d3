"""The chips' limits other than types. Each is tried on both sides of its bound, on every chip."""

from dataclasses import replace

import pytest

from chip_rules import load_chip_rules
from support.chips import CHIPS, verdict
from support.runner import OPERATORS
from support.samples import arguments_for, sample_call
from support.tensors import TensorList, empty, unbound

A2_A3 = ("A2", "A3")
A2_TO_950 = (*A2_A3, "950")


def half(*dims, **fields):
    return unbound(dims, "FLOAT16", **fields)


def image(*dims):
    return half(*dims, format={3: "NCL", 4: "NCHW", 5: "NCDHW"}[len(dims)])


def call(name, *values):
    return name, list(arguments_for(name, values).values())


def changed(name, **changes):
    """The sample call, with some arguments changed."""
    arguments = sample_call(name, "FLOAT16") | changes
    return call(name, *(arguments[p.name] for p in OPERATORS[name].planned.values()))


def transposed(kernel, dilation, padding):
    sizes = [(k - 1) * d + 6 - 2 * p for k, d, p in zip(kernel, dilation, padding, strict=True)]
    x, weight, out = image(1, 2, *[6] * len(kernel)), image(2, 3, *kernel), image(1, 3, *sizes)
    return call("Convolution", x, weight, None, [1], padding, dilation, True, [0], 1, out, 1)


def quantised(k=512, n=64, group=0, dtype="INT8", **fields):
    scale = half(-(-k // group) if group else 1, n)
    weight = unbound((k, n), dtype, **fields)
    return call(
        "WeightQuantBatchMatmulV2", half(2, k), weight, scale, None, None, group, half(2, n)
    )


def nz(group, dtype="INT4"):
    return quantised(group=group, dtype=dtype, format="FRACTAL_NZ")


def max_pool(axes, dilation):
    name = "MaxPool2dWithIndices" if axes == 2 else "MaxPool3dWithArgmax"
    dims = (1, 1, *[7] * (axes - 1), 8 - dilation)
    x, dilations = image(1, 1, *[8] * axes), [1] * (axes - 1) + [dilation]
    return call(name, x, [2], [1], [0], dilations, False, image(*dims), unbound(dims, "INT32"))


def matmul(rank):
    return call("Matmul", half(*[2] * rank), half(2, 2), half(*[2] * rank), 1)


def where(rank):
    dims = [2] * rank
    return call("SWhere", unbound(dims, "BOOL"), half(2), half(2), half(*dims))


def repeat(*repeats):
    return call("Repeat", half(*[1] * len(repeats)), repeats, half(*repeats))


def copy(rank):
    return call("InplaceCopy", unbound([2] * rank, "INT16"), unbound([2] * rank, "INT16"))


def rms_norm(length):
    return call("RmsNorm", half(2, length), half(length), 1e-6, half(2, length), unbound((2, 1)))


def rotation(length):
    x = half(1, 1, 1, length)
    return call("RotaryPositionEmbedding", x, x, x, 0, x)


def foreach_product(count):
    tensors = TensorList([half(2)] * count)
    return call("ForeachMulScalarList", tensors, [2.0] * count, tensors)


def margin_loss(count):
    x, target = half(1, count), unbound((1, count), "INT64")
    return call("MultilabelMarginLoss", x, target, 1, half(), x)


def attention(name, size, layout, heads=2, shared=2):
    def of(count):
        return half(
            *{"BNSD": (1, count, 4, size), "BSH": (1, 4, count * size), "TND": (4, count, size)}[
                layout
            ]
        )

    given = dict.fromkeys(["pse", "pseShift", "dropMask", "attenMask", "softmaxOut", "softmaxLse"])
    statistics = unbound((4, heads, 8) if layout == "TND" else (1, heads, 4, 8))
    given |= {
        "query": of(heads),
        "key": of(shared),
        "value": of(shared),
        "inputLayout": layout,
        "headNum": heads,
        "numHeads": heads,
        "numKeyValueHeads": shared,
        "sparseMode": 0,
        "out": of(heads),
        "attentionOut": of(heads),
        "softmaxMax": statistics,
        "softmaxSum": statistics,
        "actualSeqQLen": [4],
        "actualSeqKvLen": [4],
        "actualSeqLengths": None,
        "actualSeqLengthsKv": None,
        "keepProb": 1.0,
        "softmaxLseFlag": False,
    }
    if name == "FusedInferAttentionScoreV2":
        given |= dict.fromkeys(["key", "value"], TensorList([of(shared)]))
    return changed(name, **given)


def inference(size=16, layout="BNSD", **heads):
    return attention("FusedInferAttentionScoreV2", size, layout, **heads)


def flash(size, layout):
    name = "FlashAttentionVarLenScore" if layout == "TND" else "FlashAttentionScore"
    return attention(name, size, layout)


# The families that refuse, words of the message, a call within the limit and one beyond it.
LIMITS = [
    (A2_A3, "- padding[0] is 256", transposed([256], [1], [0]), transposed([257], [1], [0])),
    (A2_A3, "- padding[0] is 256", transposed([400], [1], [144]), transposed([400], [1], [143])),
    (
        A2_A3,
        "- padding[1] is 256",
        transposed([2, 86], [1, 3], [0, 0]),
        transposed([2, 129], [1, 2], [0, 0]),
    ),
    (
        A2_A3,
        "- padding[2] is 256",
        transposed([1, 1, 2], [1, 1, 255], [0] * 3),
        transposed([1, 1, 2], [1, 1, 256], [0] * 3),
    ),
    (A2_A3, "antiquantGroupSize is 256", nz(128), nz(256)),
    (A2_A3, "antiquantGroupSize is 32", nz(64), nz(32)),
    (A2_A3, "groups of 64 or 128", nz(0), nz(96)),
    (A2_A3, "groups of 64 or 128", nz(256, "INT8"), nz(256)),
    (A2_A3, "groups of 64 or 128", quantised(group=256, dtype="INT4"), nz(256)),
    (("310P", *A2_A3), "multiple of 32", quantised(group=32), quantised(group=48)),
    (("310P", *A2_A3), "shorter than K", quantised(group=480), quantised(group=512)),
    (("310P", *A2_A3), "weight is 65536", quantised(n=65535), quantised(n=65536)),
    (A2_TO_950, "entry of dilation is 2", max_pool(2, 1), max_pool(2, 2)),
    (A2_TO_950, "entry of dilation is 2", max_pool(3, 1), max_pool(3, 2)),
    (A2_A3, "self has rank 7", matmul(6), matmul(7)),
    (A2_TO_950, "out has rank 8", where(7), where(8)),
    (A2_TO_950, "in repeats is 5", repeat(2, 3, 1, 5, 6), repeat(2, 3, 4, 5, 6)),
    (A2_TO_950, "in repeats is 4", repeat(1, 3, 1, 5, 6), repeat(1, 3, 4, 5, 6)),
    (A2_TO_950, "selfRef has rank 6", copy(5), copy(6)),
    (("310P",), "x.shape[-1] is 15", rms_norm(16), rms_norm(15)),
    (A2_A3, "x.shape[-1] is 898", rotation(896), rotation(898)),
    (A2_A3, "tensors in self is 51", foreach_product(50), foreach_product(51)),
    (A2_A3, "of self is 100001", margin_loss(100000), margin_loss(100001)),
    (A2_A3, "eps is 0", changed("GroupNorm", eps=1e-9), changed("GroupNorm", eps=0.0)),
    (
        A2_A3,
        "maxNorm is -1",
        changed("EmbeddingRenorm", maxNorm=0.0),
        changed("EmbeddingRenorm", maxNorm=-1.0),
    ),
    *[
        (A2_A3, "is 769", flash(768, layout), flash(769, layout))
        for layout in ("BNSD", "BSH", "TND")
    ],
    *[
        (A2_A3, "is 513", inference(512, layout), inference(513, layout))
        for layout in ("BNSD", "BSH")
    ],
    (A2_A3, "numHeads is 257", inference(heads=256, shared=256), inference(heads=257, shared=257)),
    (A2_A3, "numKeyValueHeads is 65", inference(heads=64, shared=1), inference(heads=65, shared=1)),
]


@pytest.mark.parametrize(
    ("refusing", "words", "within", "beyond"),
    LIMITS,
    ids=[f"{limit[2][0]}: {limit[1]}" for limit in LIMITS],
)
def test_both_sides_of_a_limit(chips, planner, refusing, words, within, beyond):
    assert not verdict(planner, *within)
    assert not verdict(planner, *beyond)
    for family, chip in chips.items():
        if family in refusing:
            assert not verdict(chip, *within)
            assert words in verdict(chip, *beyond)
        else:
            assert words not in verdict(chip, *beyond)


def test_silence_on_a_limit_is_not_called_acceptance(chips):
    message = verdict(chips["A2"], *transposed([257], [1], [0]))
    assert "as far as is known, chips that accept it: 950" in message


WITH_CUBE_MATH = [
    n for n, o in OPERATORS.items() if any(p.name == "cubeMathType" for p in o.parameters)
]


@pytest.mark.parametrize("name", WITH_CUBE_MATH)
def test_the_310_chips_cannot_keep_a_float_factor(chips, name):
    def answer(family, dtype, mode):
        return verdict(
            chips[family], name, (sample_call(name, dtype) | {"cubeMathType": mode}).values()
        )

    for family in ("310P", "310B"):
        for words in ("cubeMathType is 0", "has dtype FLOAT", CHIPS[family], "pull request 12962"):
            assert words in answer(family, "FLOAT", 0)
        assert not answer(family, "FLOAT", 1)
        assert not answer(family, "FLOAT16", 0)
    assert not answer("950", "FLOAT", 0)


def test_a_float_addend_is_no_factor(chips):
    addend, factor = unbound((2, 2)), half(2, 2)
    assert not verdict(chips["310P"], *call("Addmm", addend, factor, factor, 1.0, 1.0, addend, 0))


def tagged(name, *plain):
    """A sample call of rank 4, with every image tagged NCHW but for those named."""
    x, pooled = (1, 2, 4, 4), (1, 2, 2, 2)
    dims = {"self": x, "input": x, "gradInput": x, "out": pooled, "gradOutput": pooled}
    dims |= dict.fromkeys(["weight", "gradWeight"], (2, 2, 2, 2))
    given = {key: half(*own) if key in plain else image(*own) for key, own in dims.items()}
    given |= dict.fromkeys(["kernelSize", "stride", "strides", "outputSize"], (2, 2))
    given |= dict.fromkeys(["padding", "paddings", "outputPadding"], (0, 0))
    given |= dict.fromkeys(["bias", "biasSizes", "gradBias"])
    given |= {
        "dilation": (1, 1),
        "groups": 1,
        "transposed": False,
        "indices": unbound(pooled, "INT32"),
    }
    return changed(name, **given, outputMask=(True, True, False))


@pytest.mark.parametrize(
    ("name", "images"),
    [
        ("Convolution", ["input", "weight", "out"]),
        ("ConvolutionBackward", ["gradOutput", "input", "weight", "gradInput", "gradWeight"]),
        ("AvgPool2d", ["self", "out"]),
        ("AvgPool2dBackward", ["gradOutput", "self", "gradInput"]),
        ("AdaptiveAvgPool2d", ["self", "out"]),
        ("AdaptiveAvgPool2dBackward", ["gradOutput", "self", "gradInput"]),
        ("MaxPool2dWithIndicesBackward", ["gradOutput", "self", "gradInput"]),
    ],
)
def test_an_image_must_not_be_tagged_nd(chips, planner, name, images):
    assert not verdict(planner, *tagged(name, *images))
    for family in A2_A3:
        assert not verdict(chips[family], *tagged(name))
        for plain in images:
            assert f"{plain} has format ND" in verdict(chips[family], *tagged(name, plain))


def test_max_pooling_itself_takes_nd(chips):
    assert not verdict(chips["A2"], *tagged("MaxPool2dWithIndices", "self", "out"))


def test_every_limit_is_tried(chips):
    messages = "".join(verdict(chips[refusing[0]], *beyond) for refusing, _, _, beyond in LIMITS)
    rows = load_chip_rules(list(OPERATORS.values())).rows
    untried = {row.operators[0] for row in rows if row.rule not in messages}
    # These have tests of their own, here and in test_chips.py and test_decisions.py.
    assert untried == {"*", "AvgPool2d", "AdaptiveAvgPool2d", "Cast", "UpsampleBicubic2dBackward"}


@pytest.mark.parametrize(("mode", "strides"), [(0, (192, 64, 16, 1)), (1, (96, 32, 8, 1))])
@pytest.mark.parametrize("settings", [{}, {"soc": "Ascend910B3"}])
def test_rotating_a_view_in_place_is_a_hazard(new_device, settings, mode, strides):
    dims, name = (1, 3, 4, 8), "RotaryPositionEmbedding"
    view, dense = empty(dims, "FLOAT", strides=(192, 64, 16, 1)), empty(dims, "FLOAT")
    angles = empty((1, 3, 1, 8), "FLOAT")
    device = new_device(check=1, **settings)
    device.call(name, view, angles, angles, mode, dense)
    device.call(name, dense, angles, angles, mode, view)
    device.call(name, dense, angles, angles, mode, dense)
    new_device(**settings).call(name, view, angles, angles, mode, view)
    printed = device.call(
        name, view, angles, angles, mode, replace(view, strides=strides), warns=True
    )
    assert "out lies on x, a non-contiguous FLOAT [1, 3, 4, 8]" in printed
    assert "[device-hazard]" in printed
