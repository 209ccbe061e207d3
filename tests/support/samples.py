"""Arguments by a short notation, and a small valid call of every operator."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from support.calls import NONE
from support.runner import OPERATORS
from support.tensors import Ints, Scalar, Tensor, TensorList, Text, empty, tensor


@dataclass
class Out:
    dims: tuple
    dtype: str | None = None


def arguments_for(name, values, dtype="FLOAT", rng=None):
    """By parameter name. Arrays and `Out` become tensors of `dtype` where that is allowed, and
    numbers and tuples what their parameter takes. `values` leaves out what must be null."""

    def convert(parameter, value):
        own = dtype if dtype in parameter.dtypes else next(iter(parameter.dtypes), None)
        if value is None or isinstance(value, Tensor | TensorList | Scalar | Ints | Text):
            return value
        if isinstance(value, Out):
            return empty(value.dims, value.dtype or own, rng)
        if parameter.kind == "TensorList":
            return TensorList([v if isinstance(v, Tensor) else tensor(v, own, rng) for v in value])
        if parameter.kind == "Tensor":
            return tensor(value, own, rng)
        if parameter.kind == "Scalar":
            return Scalar(value, "INT64" if isinstance(value, int) else "FLOAT")
        return {"IntArray": Ints, "String": Text}.get(parameter.kind, lambda same: same)(value)

    parameters = OPERATORS[name].parameters
    given = zip(OPERATORS[name].planned.values(), values, strict=True)
    return dict.fromkeys(p.name for p in parameters) | {p.name: convert(p, v) for p, v in given}


def result_of(device, name, *values, dtype="FLOAT", rng=None):
    """The output that the call has filled, or a list if it has several."""
    arguments = arguments_for(name, values, dtype, rng)
    device.call(name, *arguments.values())
    outputs = [arguments[p.name] for p in OPERATORS[name].parameters if p.is_output]
    return outputs[0] if len(outputs) == 1 else outputs


def ramp(*dims):
    """Quarters, whose sums and products are exact in any order."""
    count = int(np.prod(dims))
    return (np.arange(count).reshape(dims) - count // 2) / 4


def sample_call(name, dtype="FLOAT", rng=None):
    names = [parameter.name for parameter in OPERATORS[name].parameters]
    x, out = ramp(4, 6), Out((4, 6))
    matrix, image, like_image = ramp(3, 4), ramp(1, 2, 3, 4), Out((1, 2, 3, 4))
    labels = np.array([0, 5, 2, 3])

    def resizing(*options):
        sizes = [(3, 4), (1, 2, 2, 5)] if "inputSize" in names else [(2, 5)]
        return [image, *sizes, *options, Out((1, 2, 2, 5))]

    def loss(scores, target):
        shared = [scores, tensor(target, "INT64", rng), np.arange(1, 7), NONE, -100]
        if "gradInput" in names:
            return [target + 1, *shared, [15], Out(scores.shape)]
        return [*shared, Out(target.shape), Out((1,))]

    def elementwise():
        by_kind = {"Tensor": np.abs(x) + 1, "Scalar": 0.5, "Value": 1}
        return [
            out if p.is_output and not p.updated else by_kind[p.kind]
            for p in OPERATORS[name].parameters
        ]

    def attention():
        heads = [ramp(1, 3, 2, 4) / 4, [ramp(1, 5, 1, 4)], [ramp(1, 5, 1, 4)]]
        limits = [ramp(1, 2, 3, 5), np.eye(3, 5), (3,), (4,)]
        modes = [2, 0.5, 9, 9, "BSND", 1, 0, 0, 0, 0, True, 0, 0]
        return [*heads, *limits, *modes, Out((1, 3, 2, 4)), Out((1, 2, 3, 1))]

    # The first pattern that matches gives the arguments.
    samples = {
        "Cast": [x, dtype, out],
        "InplaceCopy": [out, x],
        "HardShrinkGrad": [x + 9, x, 0.5, out],
        "*shrink": [x, 0.5, out],
        "*shrinkBackward": [x + 9, x, 0.5, out],
        "NLLLoss2d*": lambda: loss(x.reshape(1, 6, 2, 2), labels.reshape(1, 2, 2)),
        "NLLLoss*": lambda: loss(x, labels),
        "*Softmax": [x, 1, out],
        "*SoftmaxBackward": [x + 9, x, 1, out],
        "UpsampleNearest2d": resizing(),
        "UpsampleNearest2d*": resizing(0.0, 0.0),
        "Upsample*": resizing(False, 0.0, 0.0),
        "SwiGlu": [image, -1, Out((1, 2, 3, 2))],
        "GeGluV3": [image, 1, 1, True, Out((1, 1, 3, 4)), Out((1, 1, 3, 4))],
        "Arange": [1.0, 4.0, 0.5, Out((6,))],
        "Cat": [[image, image + 1], 0, Out((2, 2, 3, 4))],
        "Permute": [image, (3, 0, 2, 1), Out((4, 1, 3, 2))],
        "Slice": [image, -1, 1, 4, 2, Out((1, 2, 3, 2))],
        "Repeat": [image, (2, 1, 1, 1), Out((2, 2, 3, 4))],
        "RepeatInterleave*": [image, 2, 2, 6, Out((1, 2, 6, 4))],
        "Roll": [image, (1, -1), (2, 3), like_image],
        "ConstantPadNd": [image, (1, 2), 7.0, Out((1, 2, 3, 7))],
        "ReflectionPad1d": [matrix, (1, 2), Out((3, 7))],
        "Tri[lu]": [image, 1, like_image],
        "InplaceTriu": [image, 1],
        "GatherV2": [image, 2, [[2, 0]], Out((1, 2, 1, 2, 4))],
        "IndexSelect": [image, 2, [2, 0], Out((1, 2, 2, 4))],
        "InplaceIndexCopy": [image, 2, [2, 0], ramp(1, 2, 2, 4)],
        "InplaceIndexFillTensor": [image, 2, (2, 0), 7.0],
        "ReduceSum": [image, (2,), False, dtype, Out((1, 2, 4))],
        "Mean": [image, (3,), True, dtype, Out((1, 2, 3, 1))],
        "Norm": [image, 2.0, (2,), False, Out((1, 2, 4))],
        "Cumsum": [image, 2, dtype, like_image],
        "ArgMax": [image, 2, False, Out((1, 2, 4))],
        "Argsort": [image, 2, True, like_image],
        "LayerNorm": [image, (4,), ramp(4), ramp(4), 1e-5, like_image, Out((6,)), Out((6,))],
        "GroupNorm": [image, ramp(2), ramp(2), 1, 2, 12, 2, 1e-5, like_image, Out((2,)), Out((2,))],
        "RmsNorm": [image, ramp(4), 1e-5, like_image, Out((6,))],
        "AddRmsNorm": [image, image, ramp(4), 1e-5, like_image, Out((6,)), like_image],
        "SoftmaxCross*": [matrix, np.eye(3, 4), Out((3,)), Out((3, 4))],
        "Rotary*": [image, matrix, -matrix, 1, like_image],
        "Mm": [matrix, ramp(4, 2), Out((3, 2)), 0],
        "BatchMatMul": [ramp(2, 3, 4), ramp(1, 4, 2), Out((2, 3, 2)), 0],
        "Matmul": [image, ramp(2, 4, 2), Out((1, 2, 3, 2)), 0],
        "Mv": [matrix, ramp(4), Out((3,)), 0],
        "WeightQuant*": [matrix, ramp(4, 2) * 4, ramp(2, 2), ramp(2, 2), ramp(2), 2, Out((3, 2))],
        "TransMatmulWeight": [matrix],
        "TriangularSolve": [matrix, ramp(3, 3) + 9, True, False, False, Out((3, 4)), Out((3, 3))],
        "Convolution": [
            image,
            ramp(2, 2, 2, 2),
            ramp(2),
            (1,),
            (0,),
            (1,),
            False,
            (0,),
            1,
            Out((1, 2, 2, 3)),
            0,
        ],
        "AvgPool2d": [image, (2,), (1,), (0,), False, True, 0, 0, Out((1, 2, 2, 3))],
        "MaxPool": [image, (2,), (1,), 0, (0,), (1,), 0, Out((1, 2, 2, 3))],
        "Im2col": [image, (2,), (1,), (0,), (1,), Out((1, 8, 6))],
        "FusedInfer*": attention,
        "*": elementwise,
    }
    values = next(sample for pattern, sample in samples.items() if fnmatchcase(name, pattern))
    return arguments_for(name, values() if callable(values) else values, dtype, rng)


def assert_refused(planner, name, words, status=161002, **changes):
    """Makes the sample call with some arguments changed, in the notation of `arguments_for`."""
    arguments = sample_call(name) | changes
    assert len(arguments) == len(OPERATORS[name].parameters)
    values = [arguments[p.name] for p in OPERATORS[name].planned.values()]
    planner.refuses(status, [words], name, *arguments_for(name, values).values())
