"""Optimisers, the foreach operators that PyTorch's own are made of, and random numbers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from model_sizes import Sized, Tensors
from support import philox

# The parameters of one layer of a small Llama.
LAYER = [(576, 576), (192, 576), (192, 576), (576, 576), (1536, 576), (576, 1536), (576,), (576,)]
WEIGHT = (576, 576)
VOCABULARY = 49152
SEED = 7


def of_layers(lists: int, *scalars: Any) -> Callable[[Tensors], Sequence[Any]]:
    return lambda t: [
        *([t.uniform(*shape, low=0.1, high=4) for shape in LAYER] for _ in range(lists)),
        *scalars,
    ]


def adamw_inputs(shape: Sequence[int], t: Tensors) -> list[Any]:
    state = [t.normal(*shape), t.normal(*shape), t.uniform(*shape, low=0.1, high=4), None]
    step = t.of(torch.tensor(9.0))
    return [*state, t.normal(*shape), step, 1e-3, 0.9, 0.999, 0.01, 1e-8, False, False]


def adamw(*arguments: Any) -> list[torch.Tensor | None]:
    param, average, square, _, grad, step, lr, beta1, beta2, decay, eps = arguments[:11]
    options = {"lr": lr, "beta1": beta1, "beta2": beta2, "weight_decay": decay, "eps": eps}
    torch._fused_adamw_(
        [param], [grad], [average], [square], [], [step], **options, amsgrad=False, maximize=False
    )
    return [param, average, square, None]


def one_step_on(*arguments: Any) -> list[Any]:
    """PyTorch's step has been counted already."""
    return [*arguments[:5], arguments[5] + 1, *arguments[6:]]


def unscale(grads: list[torch.Tensor], found: torch.Tensor, scale: torch.Tensor) -> list[Any]:
    torch._amp_foreach_non_finite_check_and_unscale_(grads, found, scale)
    return [grads, found]


def update_scale(scale: torch.Tensor, tracker: torch.Tensor, *others: Any) -> list[torch.Tensor]:
    return [torch._amp_update_scale_(scale, tracker, *others), tracker]


def fractions(*shape: int) -> torch.Tensor:
    """What the elements draw, by the tests' own generator."""
    return torch.from_numpy(philox.fractions(int(np.prod(shape)), SEED, 0)).reshape(shape)


def normals() -> torch.Tensor:
    return torch.from_numpy(philox.normals(WEIGHT[0] * WEIGHT[1], SEED, 0)).reshape(WEIGHT)


def shuffled(count: int, *_: Any) -> torch.Tensor:
    numbers = list(range(count))
    for i, share in enumerate(fractions(count).tolist()):
        other = i + int(share * (count - i))
        numbers[i], numbers[other] = numbers[other], numbers[i]
    return torch.tensor(numbers)


def sampled(weights: torch.Tensor, *_: Any) -> torch.Tensor:
    sums = weights.double().cumsum(1)
    return torch.searchsorted(sums, fractions(len(sums), 1) * sums[:, -1:], right=True)


def keep_mask(shape: Sequence[int], share: float, *_: Any) -> torch.Tensor:
    kept = philox.keep_bits(int(np.prod(shape)), share, SEED, 0)
    return torch.from_numpy(np.packbits(kept, bitorder="little"))


def with_bools(x: torch.Tensor, mask: torch.Tensor, share: float) -> list[Any]:
    kept = torch.from_numpy(np.unpackbits(mask.numpy(), bitorder="little")).bool()
    return [x, kept.reshape(x.shape), 1 / (1 - share)]


def of_weight(*scalars: Any) -> Callable[[Tensors], Sequence[Any]]:
    return lambda t: [t.of(torch.zeros(WEIGHT, dtype=t.dtype)), *scalars, SEED, 0]


FOREACH: dict[str, tuple[Any, ...]] = {
    "ForeachAddListV2": (of_layers(2, 0.5), lambda x, y, a: torch._foreach_add(x, y, alpha=a)),
    "ForeachAddScalarV2": (of_layers(1, 1e-8), torch._foreach_add),
    "ForeachMulScalarV2": (of_layers(1, 0.999), torch._foreach_mul),
    "ForeachDivScalarV2": (of_layers(1, 3.0), torch._foreach_div),
    "ForeachDivScalarList": (of_layers(1, [3.0] * len(LAYER)), torch._foreach_div),
    "ForeachAddcmulScalarV2": (of_layers(3, 0.001), torch._foreach_addcmul),
    "ForeachLerpScalar": (of_layers(2, 0.1), torch._foreach_lerp),
    "ForeachSqrt": (of_layers(1), torch._foreach_sqrt),
    "ForeachNorm": (of_layers(1, 2.0), torch._foreach_norm),
}

CASES = [
    *(Sized(operator, "a layer", inputs, peer) for operator, (inputs, peer) in FOREACH.items()),
    *(
        Sized("ApplyAdamWV2", name, partial(adamw_inputs, shape), adamw, peer_inputs=one_step_on)
        for name, shape in {"a norm": (576,), "a weight": WEIGHT, "a table": (8192, 576)}.items()
    ),
    Sized(
        "ForeachNonFiniteCheckAndUnscale",
        "a layer",
        lambda t: [*of_layers(1)(t), t.of(torch.zeros(1)), t.of(-torch.ones(1))],
        unscale,
    ),
    Sized(
        "AmpUpdateScale",
        "one number",
        lambda t: [
            *map(t.of, [torch.ones(1), torch.zeros(1, dtype=torch.int32), torch.zeros(1)]),
            *(2.0, 0.5, 2**30),
        ],
        update_scale,
        ["f32"],
    ),
    Sized(
        "InplaceUniform",
        "a weight",
        of_weight(-1.0, 1.0),
        lambda x, low, high, *_: x.uniform_(low, high),
        expected=lambda *_: 2 * fractions(*WEIGHT) - 1,
    ),
    Sized(
        "InplaceNormal",
        "a weight",
        of_weight(0.0, 0.02),
        lambda x, mean, std, *_: x.normal_(mean, std),
        expected=lambda *_: 0.02 * normals(),
    ),
    Sized(
        "NormalFloatFloat",
        "a weight",
        lambda t: [0.0, 1.0, SEED, 0, t.normal(*WEIGHT)],
        lambda mean, std, _seed, _offset, out: torch.normal(mean, std, WEIGHT, out=out),
        ["f32"],
        expected=lambda *_: normals().float(),
    ),
    Sized(
        "InplaceBernoulli",
        "a weight",
        of_weight(0.9),
        lambda x, share, *_: x.bernoulli_(share),
        expected=lambda *_: (fractions(*WEIGHT) < 0.9).float(),
    ),
    Sized(
        "InplaceRandom",
        "tokens",
        of_weight(0, VOCABULARY),
        lambda x, low, high, *_: x.random_(low, high),
        ["int64"],
        expected=lambda *_: (fractions(*WEIGHT, 2)[..., 1] * VOCABULARY).long(),
    ),
    Sized(
        "Randperm",
        "a data set",
        lambda _: [50_000, SEED, 0],
        lambda count, *_: torch.randperm(count),
        ["int64"],
        expected=shuffled,
    ),
    Sized(
        "Multinomial",
        "the next token",
        lambda t: [t.uniform(1, VOCABULARY, low=0, high=1), 1, False, SEED, 0],
        lambda weights, *_: torch.multinomial(weights, 1),
        expected=sampled,
    ),
    Sized(
        "DropoutGenMaskV2",
        "hidden states",
        lambda t: [WEIGHT, 0.1, SEED, 0, t.dtype],
        lambda shape, share, *_: torch.empty(shape, dtype=torch.bool).bernoulli_(1 - share),
        ["f32"],
        expected=keep_mask,
        results_like=lambda *given: [keep_mask(*given)],
    ),
    Sized(
        "DropoutDoMask",
        "hidden states",
        lambda t: [t.normal(*WEIGHT), t.of(keep_mask(WEIGHT, 0.1)), 0.1],
        torch.ops.aten.native_dropout_backward,
        peer_inputs=with_bools,
    ),
]
