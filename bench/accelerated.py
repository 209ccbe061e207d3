"""PyTorch programs and calls with and without accelerate(). Both sides allocate their results."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import torch
import train_segmentation
from torch import nn
from torch.nn import functional

import foothill.torch
from api import Foothill
from contests import Contest, Maker

aten = torch.ops.aten
Shape = tuple[int, ...]
Work = Callable[[], object]

# No float64 call is served, so those cases time the way back to PyTorch's kernel.
DTYPES = {"f32": torch.float32, "bf16": torch.bfloat16, "f64": torch.float64}
RESIZES: tuple[tuple[Shape, Shape], ...] = (
    ((1, 1, 2, 2), (4, 4)),
    ((1, 3, 16, 16), (32, 32)),
    ((2, 21, 64, 64), (256, 256)),
    ((2, 64, 32, 32), (48, 48)),
    ((2, 3, 512, 512), (224, 224)),
)
IMAGES: tuple[Shape, ...] = ((1, 8, 8, 8), (4, 32, 56, 56), (4, 128, 7, 7))
ROWS: tuple[Shape, ...] = ((1, 16), (1, 1024), (256, 384))
SCORES: tuple[Shape, ...] = ((2, 4), (64, 100), (256, 4000), (1, 3, 4, 4), (2, 21, 128, 128))


def contest(make_work: Callable[[], Work], _: Foothill) -> Contest:
    """Registering kernels stirs the heap, and the next results then come from other blocks."""
    work = make_work()
    return Contest(
        work, {"PyTorch": work}, while_ours_runs=foothill.torch.accelerate, settling_seconds=0.03
    )


def random(shape: Shape, dtype: str, layout: str = "NCHW") -> torch.Tensor:
    values = torch.randn(shape).to(DTYPES[dtype])
    return values.contiguous(memory_format=torch.channels_last) if layout == "NHWC" else values


def four_operator_step(dtype: str, layout: str) -> Work:
    scores = random((2, 21, 64, 64), dtype, layout).requires_grad_()
    target = torch.randint(21, (2, 256, 256))

    def step() -> object:
        large = functional.interpolate(functional.softshrink(scores), None, 4, "bicubic")
        return torch.autograd.grad(functional.nll_loss(large.log_softmax(1), target), scores)

    return step


def example_step() -> Work:
    network = train_segmentation.make_network()
    optimiser = torch.optim.SGD(network.parameters(), lr=0.05, momentum=0.9)
    batch = train_segmentation.draw_batch(0)
    return partial(train_segmentation.train_step, network, optimiser, *batch)


def resize(name: str, shape: Shape, sides: Shape, dtype: str, layout: str) -> Work:
    operator = getattr(aten, name).default._op
    corners = () if "nearest" in name else (False,)
    if name.endswith("backward"):
        return partial(operator, random(shape[:2] + sides, dtype, layout), sides, shape, *corners)
    return partial(operator, random(shape, dtype, layout), sides, *corners)


def on_scores(name: str, shape: Shape, dtype: str) -> Work:
    grad, scores = random(shape, dtype), random(shape, dtype)
    loss = (scores, torch.randint(shape[1], shape[:1] + shape[2:]), None, 1, -100)
    one = torch.ones((), dtype=scores.dtype)
    arguments: tuple[object, ...]
    if "shrink" in name:
        arguments = (grad, scores, 0.25) if "backward" in name else (scores, 0.25)
    elif "softmax" in name:
        arguments = (grad, scores, 1, scores.dtype) if "backward" in name else (scores, 1, False)
    else:
        arguments = (one, *loss, one) if "backward" in name else loss
        name = name.replace("loss", "loss2d") if len(shape) == 4 else name
    return partial(getattr(aten, name).default._op, *arguments)


def text(shape: Shape) -> str:
    return "x".join(map(str, shape))


def calls() -> Iterator[tuple[str, str, Callable[[], Work]]]:
    """Each call's dtype, title and maker."""
    resizings = (
        "upsample_bicubic2d",
        "_upsample_bicubic2d_aa",
        "upsample_bilinear2d",
        "upsample_nearest2d",
    )
    for forward, suffix, (shape, sides), dtype, layout in product(
        resizings, ("", "_backward"), RESIZES, DTYPES, ("NCHW", "NHWC")
    ):
        lacking = dtype == "bf16" and forward.endswith("aa")
        if not lacking and (
            dtype != "f64" or (shape in (RESIZES[0][0], RESIZES[1][0]) and layout == "NCHW")
        ):
            make = partial(resize, forward + suffix, shape, sides, dtype, layout)
            yield dtype, f"{forward}{suffix} {text(shape)} {text(sides)} {dtype} {layout}", make
    others = ["softshrink", "softshrink_backward", "hardshrink", "hardshrink_backward"]
    others += ["_softmax", "_softmax_backward_data", "_log_softmax", "_log_softmax_backward_data"]
    for name, shape, dtype in product(
        [*others, "nll_loss_forward", "nll_loss_backward"], SCORES, DTYPES
    ):
        if dtype != "f64" or shape in SCORES[:2]:
            yield dtype, f"{name} {text(shape)} {dtype}", partial(on_scores, name, shape, dtype)


def image_layers(channels: int) -> dict[str, nn.Module]:
    return {
        "3x3 convolution": nn.Conv2d(channels, channels, 3, padding=1),
        "1x1 convolution": nn.Conv2d(channels, channels, 1),
        "depthwise convolution": nn.Conv2d(channels, channels, 3, padding=1, groups=channels),
        "batch norm": nn.BatchNorm2d(channels),
        "max pool": nn.MaxPool2d(3, 2, 1),
        "average pool": nn.AvgPool2d(2),
        "adaptive pool": nn.AdaptiveAvgPool2d(3),
    }


def row_layers(width: int) -> dict[str, nn.Module]:
    return {"linear": nn.Linear(width, width, bias=False)}


def layer(name: str, backward: bool, shape: Shape, dtype: str, layout: str) -> Work:
    module = (image_layers if len(shape) == 4 else row_layers)(shape[1])[name].to(DTYPES[dtype])
    x = random(shape, dtype, layout).requires_grad_()
    if not backward:
        return partial(module, x)
    result, leaves = module(x), [x, *module.parameters()]
    return partial(torch.autograd.grad, result, leaves, torch.randn_like(result), retain_graph=True)


def layer_calls() -> Iterator[tuple[str, Callable[[], Work]]]:
    inputs = [*product(IMAGES, ("NCHW", "NHWC")), *product(ROWS, ("rows",))]
    for (shape, layout), dtype, backward in product(inputs, ("f32", "bf16"), (False, True)):
        for name in (image_layers if len(shape) == 4 else row_layers)(4):
            title = f"{name}{' backward' * backward} {text(shape)} {dtype} {layout}"
            yield title, partial(layer, name, backward, shape, dtype, layout)


def cases() -> Iterator[tuple[str, str, Maker]]:
    for dtype, layout in (("f32", "NCHW"), ("f32", "NHWC"), ("bf16", "NCHW")):
        step = partial(four_operator_step, dtype, layout)
        yield "Training step", f"four operators {dtype} {layout}", partial(contest, step)
    yield "Training step", "the example network", partial(contest, example_step)
    for dtype, title, make in calls():
        group = "Accelerated, left to PyTorch" if dtype == "f64" else "Accelerated calls"
        yield group, title, partial(contest, make)
    for title, make in layer_calls():
        yield "Accelerated layers", title, partial(contest, make)
