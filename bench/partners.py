"""Contests for the operators that train with the first five."""

from functools import partial

import torch

from api import ND, Foothill, Handle
from contests import LAMBDA, Contest, assert_close, bytes_of, exact_contest, random_tensor

aten = torch.ops.aten

# Our operator, and PyTorch's.
RESIZINGS = {
    "Bicubic forward": ("UpsampleBicubic2d", aten.upsample_bicubic2d),
    "Anti-aliased forward": ("UpsampleBicubic2dAA", aten._upsample_bicubic2d_aa),
    "Anti-aliased backward": ("UpsampleBicubic2dAAGrad", aten._upsample_bicubic2d_aa_backward),
    "Bilinear forward": ("UpsampleBilinear2d", aten.upsample_bilinear2d),
    "Bilinear backward": ("UpsampleBilinear2dBackward", aten.upsample_bilinear2d_backward),
    "Nearest forward": ("UpsampleNearest2dV2", aten.upsample_nearest2d),
    "Nearest backward": ("UpsampleNearest2dBackward", aten.upsample_nearest2d_backward),
}
ELEMENTWISE = ("Hardshrink", "SoftshrinkBackward", "InplaceCopy")
SOFTMAXES = {
    "Softmax": aten._softmax,
    "LogSoftmax": aten._log_softmax,
    "SoftmaxBackward": aten._softmax_backward_data,
    "LogSoftmaxBackward": aten._log_softmax_backward_data,
}


def image(api: Foothill, shape: tuple[int, ...], dtype: str, layout: str) -> torch.Tensor:
    if layout == "NCHW":
        return random_tensor(api, shape, dtype)
    return random_tensor(api, (shape[0], *shape[2:], shape[1]), dtype).permute(0, 3, 1, 2)


def resize(
    name: str, size: tuple[int, ...], sides: tuple[int, int], dtype: str, layout: str, api: Foothill
) -> Contest:
    operator, peer = RESIZINGS[name]
    backward = name.endswith("backward")
    source, out = (image(api, shape, dtype, layout) for shape in (size, (*size[:2], *sides)))
    if backward:
        source, out = out, source
    sizes = (sides, size) if backward else (sides,)
    align = () if name.startswith("Nearest") else (False,)
    ours = api.operator(
        f"aclnn{operator}", api.describe(source, ND), *map(api.ints, sizes), *align, 0, 0, out
    )
    assert_close(out, peer(source.float(), *sizes, *align))
    into = "grad_input" if backward else "out"
    pytorch = partial(getattr(peer, into)._op, source, *sizes, *align, **{into: out})
    return Contest(ours, {"PyTorch": pytorch}, bytes_of(source, out))


def elementwise(name: str, count: int, dtype: str, api: Foothill) -> Contest:
    grad, x, out = (random_tensor(api, (count,), dtype) for _ in range(3))
    if name == "InplaceCopy":
        return exact_contest(api.operator("aclnnInplaceCopy", out, x), partial(out.copy_, x), out)
    if name == "Hardshrink":
        ours = api.operator("aclnnHardshrink", x, api.scalar(LAMBDA), out)
        return exact_contest(ours, partial(aten.hardshrink.out._op, x, LAMBDA, out=out), out)
    ours = api.operator("aclnnSoftshrinkBackward", grad, x, api.scalar(LAMBDA), out)
    pytorch = partial(aten.softshrink_backward.grad_input._op, grad, x, LAMBDA, grad_input=out)
    return exact_contest(ours, pytorch, out)


def softmax(name: str, shape: tuple[int, ...], dtype: str, api: Foothill) -> Contest:
    peer = SOFTMAXES[name]
    x, y, out = (random_tensor(api, shape, dtype) for _ in range(3))
    if not name.endswith("Backward"):
        ours = api.operator(f"aclnn{name}", x, 1, out)
        assert_close(out, peer(x.float(), 1, False))
        return Contest(ours, {"PyTorch": partial(peer.out._op, x, 1, False, out=out)})
    y.copy_(SOFTMAXES[name.removesuffix("Backward")](y, 1, False))
    ours = api.operator(f"aclnn{name}", x, y, 1, out)
    assert_close(out, peer(x.float(), y.float(), 1, torch.float32))
    into = {"grad_input" if name == "SoftmaxBackward" else "out": out}
    return Contest(ours, {"PyTorch": partial(peer.out._op, x, y, 1, x.dtype, **into)})


def nll_loss(name: str, shape: tuple[int, ...], dtype: str, api: Foothill) -> Contest:
    """The sum, as the count that a mean divides by can overflow FLOAT16."""
    x = random_tensor(api, shape, dtype, spread=0.01).abs_().neg_()
    target = api.zeros([shape[0], *shape[2:]], torch.int64).random_(shape[1])
    loss, total = (api.zeros([], x.dtype).fill_(3) for _ in range(2))
    options = (2, -100)
    if name == "NLLLoss2d":
        peer = aten.nll_loss2d_forward
        ours = api.operator("aclnnNLLLoss2d", x, target, Handle(None), *options, loss, total)
        assert_close(loss, peer(x.float(), target, None, *options)[0])
        results = {"output": loss, "total_weight": total}
        return Contest(
            ours, {"PyTorch": partial(peer.output._op, x, target, None, *options, **results)}
        )
    peer = aten.nll_loss2d_backward if len(shape) == 4 else aten.nll_loss_backward
    out = api.zeros(shape, x.dtype)
    ours = api.operator(f"aclnn{name}", loss, x, target, Handle(None), *options, total, out)
    pytorch = partial(peer.grad_input._op, loss, x, target, None, *options, total, grad_input=out)
    return exact_contest(ours, pytorch, out)
