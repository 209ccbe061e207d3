"""Reductions, running sums and sorting."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from model_sizes import Sized, Tensors

Shape = tuple[int, ...]
FLOATS = ("f32", "bf16")
VOCABULARY = 49152

HIDDEN = (4, 512, 768)
IMAGES = (16, 64, 56, 56)
# A shape, and the axes to reduce.
LAST, FIRST, MIDDLE = (HIDDEN, (2,)), (HIDDEN, (0, 1)), (HIDDEN, (1,))
ALL_BUT_ONE, ALL = (IMAGES, (0, 2, 3)), (HIDDEN, (0, 1, 2))
POOLED = ((32, 512, 7, 7), (2, 3))
HEADS = ((4, 3, 3, 256, 64), (2,))
# The gradients of biases, and of a position embedding.
BIASES = [
    (shape, (0,))
    for shape in [(600, 2304), (300, 8000), (147, 3072), (300, 768), (8192, 128), (2, 230400)]
]
TOKEN = ((1, 1, 576), (2,))


def named(shape: Shape) -> str:
    return "x".join(map(str, shape))


def values(t: Tensors, shape: Shape) -> torch.Tensor:
    if t.dtype.is_floating_point:
        return t.normal(*shape)
    return t.mask(*shape) if t.dtype == torch.bool else t.indices(*shape, below=VOCABULARY)


def over_axes(
    operator: str,
    peer: Callable[..., Any],
    layouts: Sequence[tuple[Shape, Shape]],
    arguments: Callable[[Tensors, Shape], list[Any]],
    dtypes: Sequence[str] = FLOATS,
) -> list[Sized]:
    """`arguments` gives those after the tensor."""

    def case(shape: Shape, axes: Shape) -> Sized:
        name = f"{named(shape)} over {list(axes)}"
        return Sized(
            operator, name, lambda t: [values(t, shape), *arguments(t, axes)], peer, dtypes
        )

    return [case(*layout) for layout in layouts]


def of_whole(operator: str, peer: Callable[..., Any], shape: Shape, *dtypes: str) -> Sized:
    return Sized(operator, named(shape), lambda t: [values(t, shape)], peer, dtypes)


def of_mask(operator: str, peer: Callable[..., Any], shape: Shape, axes: Shape) -> Sized:
    """No element settles the result early."""
    share = 1 if operator == "All" else 0
    name = f"{named(shape)} over {list(axes)}"
    return Sized(
        operator, name, lambda t: [t.mask(*shape, share=share), axes, False], peer, ["bool"]
    )


def twins(t: Tensors) -> list[torch.Tensor]:
    x = values(t, HIDDEN)
    return [x, t.of(x)]


def top(shape: Shape, k: int) -> Sized:
    """PyTorch leaves the order of ties open, so a stable sort gives the expected result."""
    return Sized(
        "Topk",
        f"{k} of {named(shape)}",
        lambda t: [t.normal(*shape), k, -1, True, True],
        torch.topk,
        expected=lambda x, *_: [part[:, :k] for part in x.sort(stable=True, descending=True)],
    )


def sum_in(x: torch.Tensor, axes: Shape, keep: bool, _: torch.dtype) -> torch.Tensor:
    return x.sum(axes, keep)


def mean_in(x: torch.Tensor, axes: Shape, keep: bool, _: torch.dtype) -> torch.Tensor:
    return x.mean(axes, keep)


def sum_type(t: Tensors) -> torch.dtype:
    return t.dtype if t.dtype.is_floating_point else torch.int64


def with_dtype(t: Tensors, axes: Shape) -> list[Any]:
    return [axes, True, sum_type(t)]


def one_axis(_: Tensors, axes: Shape) -> list[Any]:
    return [axes[0], False]


LOGITS, LAST_LOGITS = ((64, VOCABULARY), (1,)), ((1, VOCABULARY), (1,))
CLASSES, PIXEL_CLASSES = ((256, 1000), (1,)), ((4, 21, 128, 128), (1,))
EXPERTS, MASK = ((4096, 8), (1,)), ((32, 2048), (1,))

CASES = [
    *over_axes("ReduceSum", sum_in, [LAST, FIRST, MIDDLE, ALL_BUT_ONE, ALL, HEADS], with_dtype),
    *over_axes("ReduceSum", sum_in, BIASES, with_dtype),
    *over_axes("ReduceSum", sum_in, [EXPERTS], with_dtype, ["f32"]),
    *over_axes("ReduceSum", sum_in, [MASK], with_dtype, ["int64", "bool"]),
    *over_axes("Mean", mean_in, [LAST, ALL_BUT_ONE, POOLED, TOKEN], with_dtype),
    *over_axes("Amax", torch.amax, [LAST, FIRST, ALL_BUT_ONE], lambda _, axes: [axes, True]),
    of_whole("Max", torch.max, HIDDEN, *FLOATS),
    of_whole("Max", torch.max, MASK[0], "int64"),
    of_whole("Min", torch.min, HIDDEN, *FLOATS),
    of_whole("Min", torch.min, MASK[0], "int64"),
    *over_axes("MaxDim", torch.max, [CLASSES, PIXEL_CLASSES, EXPERTS], one_axis),
    *over_axes("MinDim", torch.min, [LAST, MIDDLE], one_axis),
    *over_axes("ArgMax", torch.argmax, [LOGITS, LAST_LOGITS, PIXEL_CLASSES], one_axis),
    *over_axes("ArgMax", torch.argmax, [MASK], one_axis, ["int64"]),
    of_mask("All", torch.all, (4, 512, 512), (2,)),
    of_mask("All", torch.all, (1, 128), (0, 1)),
    of_mask("Any", torch.any, (4, 512, 512), (0, 1, 2)),
    of_mask("Any", torch.any, (4, 512, 512), (1,)),
    Sized(
        "Equal",
        named(HIDDEN),
        twins,
        torch.equal,
        [*FLOATS, "int64"],
        expected=lambda x, y: torch.tensor(torch.equal(x, y)),
        results_like=lambda *_: [torch.tensor(False)],
    ),
    *over_axes("Norm", torch.norm, [LAST, ALL], lambda _, axes: [2.0, axes, True]),
    *over_axes(
        "LinalgVectorNorm",
        lambda x, p, axes, keep, _: torch.linalg.vector_norm(x, p, axes, keep),
        [LAST, FIRST],
        lambda t, axes: [2.0, axes, True, t.dtype],
    ),
    Sized(
        "LinalgVectorNorm",
        f"infinite, of {named(HIDDEN)}",
        lambda t: [t.normal(*HIDDEN), torch.inf, (0, 1, 2), False, t.dtype],
        lambda x, p, *_: torch.linalg.vector_norm(x, p),
    ),
    Sized(
        "ForeachNorm",
        "the gradients of two layers",
        lambda t: [[t.normal(rows, 576) for rows in [1, 576, 192, 192, 576, 1, 1536] * 2], 2.0],
        torch._foreach_norm,
    ),
    *over_axes(
        "VarCorrection",
        lambda x, axes, correction, keep: x.var(axes, correction=correction, keepdim=keep),
        [LAST, FIRST, ALL_BUT_ONE],
        lambda _, axes: [axes, 1, True],
    ),
    *over_axes(
        "Cumsum",
        lambda x, axis, _: x.cumsum(axis),
        [((8, VOCABULARY), (1,)), MIDDLE],
        lambda t, axes: [axes[0], t.dtype],
    ),
    *over_axes(
        "Cumsum",
        lambda x, axis, _: x.cumsum(axis),
        [MASK, ((4096, 8), (0,))],
        lambda _, axes: [axes[0], torch.int64],
        ["int64", "bool"],
    ),
    *over_axes(
        "Sort",
        lambda x, stable, axis, down: x.sort(stable=stable, dim=axis, descending=down),
        [LAST_LOGITS, ((2048, 64), (1,)), EXPERTS],
        lambda _, axes: [True, axes[0], True],
    ),
    *over_axes(
        "Argsort",
        lambda x, axis, down: x.argsort(stable=True, dim=axis, descending=down),
        [((64, 196), (1,)), ((8192,), (0,))],
        one_axis,
        ["f32", "int64"],
    ),
    top((1, VOCABULARY), 50),
    top((256, 1000), 5),
    top((4096, 8), 2),
    top((2048, 64), 8),
    Sized(
        "SearchSorted",
        "65536 among 1000",
        lambda t: [t.of(t.normal(1000).sort().values), t.normal(65536), False, False, None],
        lambda edges, x, *_: torch.searchsorted(edges, x),
        ["f32"],
    ),
]
