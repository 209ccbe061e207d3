"""Sets up each operator beside its peers, on the same memory, and checks that they agree."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial

import en_dtypes
import ml_dtypes
import numpy as np
import torch

import onednn
from api import ACL_DTYPES, ND, NHWC, Call, Foothill, Handle

DTYPES = {
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "e4m3": torch.float8_e4m3fn,
    "e5m2": torch.float8_e5m2,
    "int8": torch.int8,
    "int32": torch.int32,
    "bool": torch.bool,
    "uint8": torch.uint8,
    "int64": torch.int64,
}
# What PyTorch lacks: the C API's number, the bits of an element, and the peer's type.
PACKED = {
    "hifloat8": (34, 8, en_dtypes.hifloat8),
    "e2m1": (40, 4, ml_dtypes.float4_e2m1fn),
    "e1m2": (41, 4, en_dtypes.float4_e1m2),
    "int4": (29, 4, ml_dtypes.int4),
}
LAMBDA = 0.5


@dataclass
class Contest:
    ours: Call
    peers: dict[str, Call]  # The goals are stated against the first.
    moved_bytes: int = 0
    read_bytes: int = 0
    our_repeats: int = 1  # How many times `ours` does the work.
    while_ours_runs: Callable[[], AbstractContextManager[object]] = nullcontext  # It is not timed.
    settling_seconds: float = 0  # Each side runs for this long before each of its batches.


def random_tensor(
    api: Foothill, shape: tuple[int, ...], dtype: str, spread: float = 1
) -> torch.Tensor:
    """A block of normal values, repeated. Its length is prime, and too long to be predicted."""
    count = math.prod(shape)
    block = (torch.randn(min(count, 1_000_003)) * spread).clamp(-127, 127)
    block = block > 0 if dtype == "bool" else block.to(DTYPES[dtype])
    tensor = api.zeros([count], DTYPES[dtype])
    for part in torch.split(tensor, block.numel()):
        part.copy_(block[: part.numel()])
    return tensor.view(shape)


def laid_out(api: Foothill, count: int, dtype: str, layout: str, spread: float = 1) -> torch.Tensor:
    if layout == "contiguous":
        return random_tensor(api, (count,), dtype, spread)
    side = math.isqrt(count)
    if layout == "transposed":
        return random_tensor(api, (side, side), dtype, spread).t()
    wide = random_tensor(api, (side, 2 * side), dtype, spread)
    return {"half of each row": wide[:, :side], "every other": wide[:, ::2]}[layout]


def bytes_of(*tensors: torch.Tensor) -> int:
    return sum(tensor.numel() * tensor.element_size() for tensor in tensors)


def exact_contest(
    ours: Call, peer: Call, out: torch.Tensor, *inputs: torch.Tensor, peer_name: str = "PyTorch"
) -> Contest:
    """`ours` has run, and `out` holds its result."""
    result = out.clone()
    out.view(torch.uint8).fill_(1)
    peer()
    comparable = torch.uint8 if out.element_size() == 1 else out.dtype
    if not torch.equal(result.view(comparable), out.view(comparable)):
        raise AssertionError(f"Foothill and {peer_name} disagree")
    return Contest(ours, {peer_name: peer}, bytes_of(out, *inputs), bytes_of(*inputs))


def softshrink(count: int, dtype: str, layout: str, api: Foothill) -> Contest:
    x = laid_out(api, count, dtype, layout)
    out = api.zeros(x.shape, x.dtype)
    ours = api.operator("aclnnSoftshrink", x, api.scalar(LAMBDA), out)
    return exact_contest(ours, partial(torch.nn.functional.softshrink, x, LAMBDA, out=out), out, x)  # type: ignore[call-arg]


def hard_shrink_grad(count: int, dtype: str, layout: str, api: Foothill) -> Contest:
    grad, x = (laid_out(api, count, dtype, layout) for _ in range(2))
    out = api.zeros(x.shape, x.dtype)
    ours = api.operator("aclnnHardShrinkGrad", grad, x, LAMBDA, out)
    pytorch = partial(
        torch.ops.aten.hardshrink_backward.grad_input._op, grad, x, LAMBDA, grad_input=out
    )
    return exact_contest(ours, pytorch, out, grad, x)


def cast(count: int, source: str, target: str, layout: str, api: Foothill) -> Contest:
    x = laid_out(api, count, source, layout, spread=20)
    out = api.zeros(x.shape, DTYPES[target])
    ours = api.operator("aclnnCast", x, ACL_DTYPES[out.dtype], out)
    return exact_contest(ours, partial(out.copy_, x), out, x)


def cast_beside_onednn(count: int, source: str, target: str, api: Foothill) -> Contest:
    def operand(dtype: str) -> tuple[torch.Tensor, int, Handle]:
        if dtype in DTYPES:
            tensor = random_tensor(api, (count,), dtype, spread=20)
            return tensor, ACL_DTYPES[tensor.dtype], api.describe(tensor)
        number, bits, _ = PACKED[dtype]
        tensor = api.zeros([count * bits // 8], torch.uint8).random_()
        return tensor, number, api.describe(tensor, packed=(number, count))

    (x, _, self), (out, number, described_out) = operand(source), operand(target)
    ours = api.operator("aclnnCast", self, number, described_out)
    return exact_contest(
        ours, onednn.reorder(x, source, out, target, count), out, x, peer_name="oneDNN"
    )


def packed_cast(count: int, dtype: str, decode: bool, api: Foothill) -> Contest:
    """Between f32 and a type that PyTorch lacks. The peer keeps a byte for each element."""
    number, bits, peer_type = PACKED[dtype]
    floats = random_tensor(api, (count,), "f32", spread=2).clamp_(-7, 7)  # In range for every type.
    packed = api.zeros([count * bits // 8], torch.uint8)
    unpacked = api.zeros([count], torch.uint8).numpy().view(peer_type)
    described = api.describe(packed, packed=(number, count))
    ours = api.operator("aclnnCast", floats, number, described)
    peer = partial(np.copyto, unpacked, floats.numpy(), casting="unsafe")
    peer()
    codes = unpacked.view(np.uint8)
    np.testing.assert_array_equal(
        packed.numpy(), codes if bits == 8 else codes[0::2] & 15 | codes[1::2] << 4
    )
    if decode:
        ours = api.operator("aclnnCast", described, ACL_DTYPES[torch.float32], floats)
        peer = partial(np.copyto, floats.numpy(), unpacked, casting="unsafe")
        np.testing.assert_array_equal(floats.numpy(), unpacked.astype(np.float32))
    return Contest(ours, {"ml_dtypes or en_dtypes": peer}, bytes_of(floats, packed))


def assert_close(result: torch.Tensor, exact: torch.Tensor) -> None:
    """PyTorch sums 16-bit values in 16 bits, so `exact` is its result on the same values as f32."""
    info = torch.finfo(result.dtype)
    summing_error = 1e-5 * exact.abs().max().item()
    subnormal_rounding = info.tiny * info.eps / 2
    torch.testing.assert_close(
        result.float(), exact, rtol=info.eps, atol=summing_error + subnormal_rounding
    )


def bicubic_backward(
    input_size: tuple[int, ...], sides: tuple[int, int], dtype: str, layout: str, api: Foothill
) -> Contest:
    stored, logical = ((0, 2, 3, 1), (0, 3, 1, 2)) if layout == "NHWC" else ((0, 1, 2, 3),) * 2
    grad = random_tensor(api, tuple((*input_size[:2], *sides)[axis] for axis in stored), dtype)
    out = api.zeros([input_size[axis] for axis in stored], grad.dtype)
    tag = NHWC if layout == "NHWC" else ND
    ours = api.operator(
        "aclnnUpsampleBicubic2dBackward",
        api.describe(grad, tag),
        api.ints(sides),
        api.ints(out.shape),
        False,
        0,
        0,
        api.describe(out, tag),
    )
    grad, out = grad.permute(logical), out.permute(logical)
    backward = torch.ops.aten.upsample_bicubic2d_backward
    assert_close(out, backward(grad.float(), sides, input_size, False))
    pytorch = partial(backward.grad_input._op, grad, sides, input_size, False, grad_input=out)
    return Contest(ours, {"PyTorch": pytorch}, bytes_of(grad, out))


def nll_loss(rows: int, classes: int, dtype: str, reduction: str, api: Foothill) -> Contest:
    x = random_tensor(api, (rows, classes), dtype).abs_().neg_()
    target = api.zeros([rows], torch.int64).random_(classes)
    mode = ("none", "mean").index(reduction)
    out, total = api.zeros([rows] if reduction == "none" else [], x.dtype), api.zeros([], x.dtype)
    ours = api.operator("aclnnNLLLoss", x, target, Handle(None), mode, -100, out, total)
    forward = torch.ops.aten.nll_loss_forward
    assert_close(out, forward(x.float(), target, None, mode, -100)[0])
    pytorch = partial(
        forward.output._op, x, target, None, mode, -100, output=out, total_weight=total
    )
    return Contest(ours, {"PyTorch": pytorch})


Maker = Callable[[Foothill], Contest]


def beside_copies(make: Maker, api: Foothill) -> Contest:
    contest = make(api)
    contest.peers |= api.copies(contest.moved_bytes)
    if contest.read_bytes:
        contest.peers["only reading"] = api.read(contest.read_bytes)
    return contest


def looped_in_c(make: Maker, api: Foothill) -> Contest:
    """On tiny tensors, getting from Python to the C API would be much of what is timed."""
    contest = make(api)
    contest.our_repeats = 100
    contest.ours = api.repeated(contest.ours, contest.our_repeats)
    return contest


def beside_one_thread(make: Maker, api: Foothill) -> Contest:
    """Foothill follows OpenMP's thread count. Both sides pay for setting it."""
    ours, usual = make(api).ours, api.threads

    def with_threads(count: int) -> None:
        api.set_threads(count)
        ours()
        api.set_threads(usual)

    return Contest(partial(with_threads, usual), {"one thread": partial(with_threads, 1)})


def beside_ten_times_the_size(make: Maker, make_larger: Maker, api: Foothill) -> Contest:
    return Contest(make(api).ours, {"ten times the elements": make_larger(api).ours})
