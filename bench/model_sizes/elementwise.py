"""Element-wise operators, casts, copies and fills."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from model_sizes import Sized, Tensors

aten = torch.ops.aten
Inputs = Callable[[Tensors], Sequence[Any]]

HIDDEN = (2, 256, 576)  # A small Llama's hidden states.
WIDE = (8, 197, 1536)  # The inner layer of a ViT.
TOKEN = (1, 1, 1536)
MAPS = (8, 96, 14, 14)
SIZES = {"hidden states": HIDDEN, "a wide layer": WIDE}
FLOATS = ("f32", "bf16", "f16")


def case(
    operator: str, name: str, inputs: Inputs, peer: Callable[..., Any], **options: Any
) -> Sized:
    return Sized(operator, name, inputs, peer, **{"elementwise": True, **options})


def of_normals(tensors: int, *scalars: Any, shape: Sequence[int] = HIDDEN) -> Inputs:
    return lambda t: [*(t.normal(*shape) for _ in range(tensors)), *scalars]


def of_positives(tensors: int, *scalars: Any, shape: Sequence[int] = HIDDEN) -> Inputs:
    return lambda t: [*(t.uniform(*shape, low=0.1, high=4) for _ in range(tensors)), *scalars]


def of_fractions(tensors: int, shape: Sequence[int]) -> Inputs:
    return lambda t: [t.uniform(*shape, low=0, high=1) for _ in range(tensors)]


def of_wholes(tensors: int, *scalars: Any) -> Inputs:
    return lambda t: [
        *(t.of(torch.randint(1, 100, HIDDEN).to(t.dtype)) for _ in range(tensors)),
        *scalars,
    ]


def of_masks(tensors: int) -> Inputs:
    return lambda t: [t.mask(*HIDDEN) for _ in range(tensors)]


def with_alpha(peer: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, y, alpha: peer(x, y, alpha=alpha)


def with_value(peer: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, y, z, value: peer(x, y, z, value=value)


def floor_mode(x: torch.Tensor, y: Any, _mode: int) -> torch.Tensor:
    return torch.div(x, y, rounding_mode="floor")


def heads_first(t: Tensors, width: int = 64) -> torch.Tensor:
    return t.normal(2, 256, 9, 64).transpose(1, 2)[..., :width]


add = with_alpha(torch.add)

# Each has its peer, its inputs' maker, how many tensors it takes, and then its scalars.
AT_BOTH_SIZES: dict[str, tuple[Any, ...]] = {
    "Abs": (torch.abs, of_normals, 1),
    "Neg": (torch.neg, of_normals, 1),
    "Relu": (torch.relu, of_normals, 1),
    "Clamp": (torch.clamp, of_normals, 1, -1.0, 1.0),
    "Hardtanh": (functional.hardtanh, of_normals, 1, 0.0, 6.0),
    "Hardswish": (functional.hardswish, of_normals, 1),
    "Sigmoid": (torch.sigmoid, of_normals, 1),
    "Silu": (functional.silu, of_normals, 1),
    "Gelu": (partial(functional.gelu, approximate="tanh"), of_normals, 1),
    "Tanh": (torch.tanh, of_normals, 1),
    "Exp": (torch.exp, of_normals, 1),
    "Sqrt": (torch.sqrt, of_positives, 1),
    "Add": (add, of_normals, 2, 1),
    "Mul": (torch.mul, of_normals, 2),
    "Muls": (torch.mul, of_normals, 1, 0.125),
    "Div": (torch.div, of_positives, 2),
    "InplaceAdd": (with_alpha(torch.Tensor.add_), of_normals, 2, 1),
    "GeluBackward": (partial(aten.gelu_backward, approximate="tanh"), of_normals, 2),
    "SiluBackward": (aten.silu_backward, of_normals, 2),
    "ThresholdBackward": (aten.threshold_backward, of_normals, 2, 0),
    "HardtanhBackward": (aten.hardtanh_backward, of_normals, 2, 0.0, 6.0),
}
AT_ONE_SIZE: dict[str, tuple[Any, ...]] = {
    "ClampMin": (torch.clamp_min, of_normals, 1, 0.5),
    "ClampMax": (torch.clamp_max, of_normals, 1, 0.5),
    "Hardsigmoid": (functional.hardsigmoid, of_normals, 1),
    "LeakyRelu": (functional.leaky_relu, of_normals, 1, 0.1),
    "Erf": (torch.erf, of_normals, 1),
    "Sin": (torch.sin, of_normals, 1),
    "Cos": (torch.cos, of_normals, 1),
    "Log": (torch.log, of_positives, 1),
    "Rsqrt": (torch.rsqrt, of_positives, 1),
    "Reciprocal": (torch.reciprocal, of_positives, 1),
    "Adds": (add, of_normals, 1, 1e-5, 1),
    "Sub": (with_alpha(torch.sub), of_normals, 2, 1),
    "Subs": (with_alpha(torch.sub), of_normals, 1, 0.5, 1),
    "Rsub": (with_alpha(torch.rsub), of_normals, 2, 1),
    "Rsubs": (with_alpha(torch.rsub), of_normals, 1, 1.0, 1),
    "Divs": (torch.div, of_normals, 1, 3.0),
    "Maximum": (torch.maximum, of_normals, 2),
    "Minimum": (torch.minimum, of_normals, 2),
    "Addcmul": (with_value(torch.addcmul), of_normals, 3, 0.5),
    "Addcdiv": (with_value(torch.addcdiv), of_positives, 3, 0.5),
    "PowTensorScalar": (torch.pow, of_normals, 1, 2),
    "PowTensorTensor": (torch.pow, of_positives, 2),
    "FloorDivide": (torch.floor_divide, of_positives, 2),
    "FloorDivides": (torch.floor_divide, of_normals, 1, 0.25),
    "DivMod": (floor_mode, of_positives, 2, 2),
    "DivMods": (floor_mode, of_normals, 1, 0.25, 2),
    "RemainderTensorTensor": (torch.remainder, of_positives, 2),
    "RemainderTensorScalar": (torch.remainder, of_normals, 1, 0.75),
    "SigmoidBackward": (aten.sigmoid_backward, of_normals, 2),
    "TanhBackward": (aten.tanh_backward, of_normals, 2),
    "HardsigmoidBackward": (aten.hardsigmoid_backward, of_normals, 2),
    "HardswishBackward": (aten.hardswish_backward, of_fractions, 2),
    "LeakyReluBackward": (aten.leaky_relu_backward, of_normals, 2, 0.1, False),
    "IsFinite": (torch.isfinite, of_normals, 1),
    "IsClose": (torch.isclose, of_normals, 2, 1e-5, 1e-8, False),
    # An update is repeated on its own result, which must stay an ordinary number.
    "InplaceRelu": (torch.relu_, of_normals, 1),
    "InplaceClampMax": (torch.clamp_max_, of_normals, 1, 1.0),
    "InplaceHardtanh": (functional.hardtanh_, of_normals, 1, 0.0, 6.0),
    "InplaceLeakyRelu": (functional.leaky_relu_, of_positives, 1, 0.1),
    "InplaceSqrt": (torch.sqrt_, of_positives, 1),
    "InplaceAdds": (with_alpha(torch.Tensor.add_), of_normals, 1, 0.5, 1),
    "InplaceSub": (with_alpha(torch.Tensor.sub_), of_normals, 2, 1),
    "InplaceSubs": (with_alpha(torch.Tensor.sub_), of_normals, 1, 0.5, 1),
    "InplaceMuls": (torch.Tensor.mul_, of_normals, 1, -1.0),
    "InplaceDivs": (torch.Tensor.div_, of_normals, 1, -1.0),
    "InplaceAddcmul": (with_value(torch.Tensor.addcmul_), of_normals, 3, 0.5),
    "InplaceAddcdiv": (with_value(torch.Tensor.addcdiv_), of_positives, 3, 0.5),
    "InplaceLerp": (torch.Tensor.lerp_, of_fractions, 3),
    "InplaceLerps": (torch.Tensor.lerp_, of_normals, 2, 0.1),
}
COMPARISONS = {name: getattr(torch, name.lower()) for name in ("Eq", "Ne", "Lt", "Le", "Gt", "Ge")}
STREAMING = ("Neg", "Relu", "Add", "Mul", "Muls", "ThresholdBackward")
ALSO_IN_FLOAT16 = ("Relu", "Silu", "Gelu", "Add", "Mul", "Muls")


def plain_cases() -> list[Sized]:
    return [
        case(
            operator,
            size,
            maker(*arguments, shape=shape),
            peer,
            dtypes=FLOATS if operator in ALSO_IN_FLOAT16 else FLOATS[:2],
            streams=operator in STREAMING and shape == WIDE,
        )
        for operator, (peer, maker, *arguments) in (AT_BOTH_SIZES | AT_ONE_SIZE).items()
        for size, shape in SIZES.items()
        if shape == HIDDEN or operator in AT_BOTH_SIZES
    ]


def comparison_cases() -> list[Sized]:
    return [
        case(name + form, "hidden states", inputs, peer, dtypes=("f32", "bf16", "int64"))
        for name, peer in COMPARISONS.items()
        for form, inputs in {"Tensor": of_wholes(2), "Scalar": of_wholes(1, 50)}.items()
    ]


def integer_cases() -> list[Sized]:
    arithmetic: list[tuple[str, Inputs, Callable[..., Any]]] = [
        ("Add", of_wholes(2, 1), add),
        ("Mul", of_wholes(2), torch.mul),
        ("Muls", of_wholes(1, 3), torch.mul),
        ("Clamp", of_wholes(1, 10, 50), torch.clamp),
        ("BitwiseAndScalar", of_wholes(1, 15), torch.bitwise_and),
        ("BitwiseOrScalar", of_wholes(1, 15), torch.bitwise_or),
        ("FloorDivides", of_wholes(1, 7), torch.floor_divide),
        ("RemainderTensorScalar", of_wholes(1, 7), torch.remainder),
        ("RemainderTensorTensor", of_wholes(2), torch.remainder),
    ]
    logic: list[tuple[str, Inputs, Callable[..., Any]]] = [
        ("BitwiseAndTensor", of_masks(2), torch.bitwise_and),
        ("BitwiseOrTensor", of_masks(2), torch.bitwise_or),
        ("BitwiseNot", of_masks(1), torch.bitwise_not),
        ("LogicalAnd", of_masks(2), torch.logical_and),
        ("LogicalOr", of_masks(2), torch.logical_or),
        ("LogicalNot", of_masks(1), torch.logical_not),
        ("Mul", of_masks(2), torch.mul),
    ]
    return [
        case(o, "integers", i, p, dtypes=("uint8", "int32", "int64")) for o, i, p in arithmetic
    ] + [case(o, "masks", i, p, dtypes=("bool",)) for o, i, p in logic]


def ones(t: Tensors, *shape: int) -> torch.Tensor:
    return t.of(torch.ones(shape, dtype=t.dtype))


BROADCASTS: dict[str, Inputs] = {
    "a token": lambda t: [t.normal(*TOKEN), t.normal(*TOKEN)],
    "a row": lambda t: [t.normal(*HIDDEN), t.normal(HIDDEN[-1])],
    "a factor for each row": lambda t: [t.normal(*HIDDEN), t.normal(*HIDDEN[:-1], 1)],
    "a tensor of rank 0": lambda t: [t.normal(*HIDDEN), t.normal(1)[0]],
    "channels of 14x14": lambda t: [t.normal(*MAPS), t.normal(8, 96, 1, 1)],
    "channels of 7x7": lambda t: [t.normal(8, 576, 7, 7), t.normal(576, 1, 1)],
    "channels last": lambda t: [t.channels_last(*MAPS), t.normal(96, 1, 1)],
    "three colours": lambda t: [t.normal(4, 224, 224, 3), t.normal(3)],
    "rotary factors": lambda t: [heads_first(t), t.normal(1, 1, 256, 64)],
    "an outer product": lambda t: [t.normal(2048, 1), t.normal(64)],
}
COPIES: dict[str, Callable[[Tensors], torch.Tensor]] = {
    "hidden states": lambda t: t.normal(*HIDDEN),
    "heads to the front": heads_first,
    "half of each head": partial(heads_first, width=32),
    "shared heads": lambda t: t.normal(2, 3, 1, 256, 64).expand(2, 3, 3, 256, 64),
    "a transposed weight": lambda t: t.normal(1536, 576).t(),
    "transposed keys": lambda t: heads_first(t).transpose(2, 3),
    "from channels last": lambda t: t.channels_last(8, 64, 28, 28),
    "to channels last": lambda t: t.normal(8, 64, 28, 28).movedim(1, -1),
    "from three colours": lambda t: t.channels_last(4, 3, 224, 224),
    "to three colours": lambda t: t.normal(4, 3, 224, 224).movedim(1, -1),
}
CASTS = {
    "f32": (torch.bfloat16, torch.float16, torch.int64),
    "bf16": (torch.float32,),
    "int64": (torch.float32, torch.int32, torch.bool),
    "int32": (torch.int64,),
    "bool": (torch.float32, torch.int64),
    "uint8": (torch.float32,),
}


def copy_inputs(source: Callable[[Tensors], torch.Tensor], t: Tensors) -> list[torch.Tensor]:
    view = source(t)
    return [t.normal(*view.shape), view]


def two_with_channels_last(shape: Sequence[int], t: Tensors) -> list[torch.Tensor]:
    """torch_npu gives such a call a contiguous output, where PyTorch keeps the channels last."""
    return [t.channels_last(*shape), t.channels_last(*shape)]


CASES = [
    *plain_cases(),
    *comparison_cases(),
    *integer_cases(),
    *(case("Mul", name, inputs, torch.mul) for name, inputs in BROADCASTS.items()),
    case("Neg", "half of each head", lambda t: [heads_first(t, 32)], torch.neg),
    case(
        "Mul",
        "half of each row",
        lambda t: [t.normal(800, 700), t.normal(800, 1400)[:, 700:]],
        torch.mul,
    ),
    *(
        case(
            "Mul",
            f"{'x'.join(map(str, shape))} from channels last",
            partial(two_with_channels_last, shape),
            torch.mul,
            results_like=lambda x, _y: [x.contiguous()],
        )
        for shape in [(3, 192, 28, 28), (2, 256, 64, 64)]
    ),
    case(
        "Add",
        "scores and a mask",
        lambda t: [t.normal(2, 6, 197, 197), t.normal(2, 1, 197, 197), 1],
        add,
    ),
    case(
        "Add",
        "tens of millions",
        of_normals(2, 1, shape=(512, 49152)),
        add,
        dtypes=["f32"],
        streams=True,
    ),
    case(
        "InplaceMul",
        "channels of 14x14",
        lambda t: [t.normal(*MAPS), ones(t, 96, 1, 1)],
        torch.Tensor.mul_,
    ),
    case(
        "InplaceDiv",
        "a sum for each row",
        lambda t: [t.normal(12, 197, 197), ones(t, 12, 197, 1)],
        torch.Tensor.div_,
    ),
    case(
        "InplaceHardswish",
        "feature maps",
        lambda t: [t.uniform(*MAPS, low=3, high=9)],
        partial(functional.hardswish, inplace=True),
    ),
    case("PowTensorScalar", "a fractional power", of_positives(1, 2.2), torch.pow),
    case("PowScalarTensor", "frequencies", lambda t: [10.0, t.normal(256, 576)], torch.pow),
    case("Erfinv", "a weight", lambda t: [t.uniform(384, 384, low=-0.95, high=0.95)], torch.erfinv),
    case(
        "SWhere",
        "hidden states",
        lambda t: [t.mask(*HIDDEN), t.normal(*HIDDEN), t.normal(*HIDDEN)],
        torch.where,
    ),
    case(
        "SWhere",
        "scores and a mask",
        lambda t: [t.mask(197, 197), t.normal(12, 197, 197), t.normal(1)[0]],
        torch.where,
    ),
    *(
        Sized("InplaceCopy", name, partial(copy_inputs, source), torch.Tensor.copy_)
        for name, source in COPIES.items()
    ),
    *(
        Sized(
            "Cast",
            f"to {str(to).removeprefix('torch.')}",
            of_wholes(1, to),
            torch.Tensor.to,
            [source],
        )
        for source, targets in CASTS.items()
        for to in targets
    ),
    Sized("InplaceZero", "a wide layer", of_normals(1, shape=WIDE), torch.Tensor.zero_),
    Sized("InplaceOne", "hidden states", of_normals(1), lambda x: x.fill_(1)),
    Sized("InplaceFillScalar", "hidden states", of_normals(1, 2.0), torch.Tensor.fill_),
    Sized(
        "InplaceFillTensor",
        "hidden states",
        lambda t: [t.normal(*HIDDEN), t.normal(1)[0]],
        torch.Tensor.fill_,
    ),
]
