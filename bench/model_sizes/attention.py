"""Attention and its gradient, with the arguments that torch_npu gives them."""

from dataclasses import dataclass
from typing import Any

import torch

from model_sizes import ATTENTION, Sized, Tensors

aten = torch.ops.aten
FAR = 2**31 - 1
FIXED_MASK_SIDE = 2048
CAUSAL_FROM_START = 2
STATISTIC_COPIES = 8


@dataclass
class Heads:
    name: str
    batch: int
    heads: int
    key_heads: int
    queries: int
    keys: int
    size: int
    causal: bool = False
    padded: bool = False  # Each sample has a mask, which hides its last keys.
    dtypes: tuple[str, ...] = ("f32",)

    def flops(self, products: int) -> int:
        scores = self.batch * self.heads * self.queries * self.keys // (2 if self.causal else 1)
        return 2 * products * scores * self.size

    def tokens(self, t: Tensors, heads: int, length: int) -> torch.Tensor:
        """A projection's result has the heads inside the positions."""
        return t.normal(self.batch, length, heads, self.size).transpose(1, 2)

    def mask(self, t: Tensors) -> torch.Tensor | None:
        if self.causal:
            return t.of(torch.ones(FIXED_MASK_SIDE, FIXED_MASK_SIDE, dtype=torch.bool).triu(1))
        if not self.padded:
            return None
        lengths = torch.linspace(self.keys, 0.75 * self.keys, self.batch)[:, None, None, None]
        return t.of((torch.arange(self.keys) >= lengths).expand(-1, 1, self.queries, -1))

    def options(self) -> list[Any]:
        ahead, mode = (0, CAUSAL_FROM_START) if self.causal else (FAR, 0)
        return [None, self.size**-0.5, 1.0, FAR, ahead, self.heads, "BNSD", 0, mode]

    def inputs(self, t: Tensors) -> list[Any]:
        query = self.tokens(t, self.heads, self.queries)
        key, value = (self.tokens(t, self.key_heads, self.keys) for _ in range(2))
        if self.queries == 1:  # A cache has been concatenated, so it is contiguous.
            key, value = t.of(key), t.of(value)
        return [query, key, value, None, None, self.mask(t), *self.options()]

    def peer_inputs(self, *given: Any) -> list[Any]:
        bias = torch.where(given[5], -torch.inf, 0).to(given[0].dtype) if self.padded else None
        return [*given[:3], bias]

    def peer(self, query: Any, key: Any, value: Any, bias: Any) -> Any:
        return aten._scaled_dot_product_flash_attention_for_cpu(
            query, key, value, 0.0, self.causal, attn_mask=bias
        )

    def outputs(self, *given: Any) -> list[Any]:
        return [None, None, None, self.peer(*self.peer_inputs(*given))[0]]

    def results_like(self, query: torch.Tensor, *_: Any) -> list[Any]:
        statistic = torch.empty(*query.shape[:3], STATISTIC_COPIES)
        return [statistic, statistic, None, torch.empty(query.shape, dtype=query.dtype)]

    def gradient_inputs(self, t: Tensors) -> list[Any]:
        """The logarithm of a softmax's sum can stand for its maximum, with a sum of 1."""
        given = self.inputs(t)
        out, log_sum = self.peer(*self.peer_inputs(*given))
        maxima = t.of(log_sum[..., None].expand(-1, -1, -1, STATISTIC_COPIES))
        forward = [maxima, t.of(torch.ones_like(maxima)), None, t.of(out)]
        dy = self.tokens(t, self.heads, self.queries)
        return [*given[:3], dy, *given[3:6], *forward, *given[6:]]

    def gradient_peer_inputs(self, *given: Any) -> list[Any]:
        *heads, bias = self.peer_inputs(*given[:3], *given[4:7])
        log_sum = given[7][..., 0].transpose(1, 2).contiguous().transpose(1, 2)
        return [given[3], *heads, given[10], log_sum, bias]

    def gradient_peer(self, *given: Any) -> Any:
        backward = aten._scaled_dot_product_flash_attention_for_cpu_backward
        return *backward(*given[:-1], 0.0, self.causal, attn_mask=given[-1]), None

    def forward_case(self) -> Sized:
        return Sized(
            "FlashAttentionScore",
            self.name,
            self.inputs,
            self.peer,
            self.dtypes,
            ATTENTION,
            self.flops(products=2),
            peer_inputs=self.peer_inputs,
            expected=self.outputs,
            results_like=self.results_like,
        )

    def gradient_case(self) -> Sized:
        return Sized(
            "FlashAttentionScoreGrad",
            self.name,
            self.gradient_inputs,
            self.gradient_peer,
            self.dtypes,
            ATTENTION,
            self.flops(products=5),
            peer_inputs=self.gradient_peer_inputs,
        )


BOTH = ("f32", "bf16")
TRAINED = [
    Heads("ViT, 4x6x197x64", 4, 6, 6, 197, 197, 64, dtypes=BOTH),
    Heads("causal, 2x9/3x128x64", 2, 9, 3, 128, 128, 64, causal=True, dtypes=BOTH),
    Heads("causal, 1x9/3x512x64", 1, 9, 3, 512, 512, 64, causal=True, dtypes=BOTH),
    Heads("causal, 1x2x2048x128", 1, 2, 2, 2048, 2048, 128, causal=True),
    Heads("padded, 4x12x128x32", 4, 12, 12, 128, 128, 32, padded=True, dtypes=BOTH),
    Heads("1x4x1024x40", 1, 4, 4, 1024, 1024, 40),
]
GENERATING = [
    Heads("one query, 1x9/3x64x64", 1, 9, 3, 1, 64, 64, dtypes=BOTH),
    Heads("one query, 1x9/3x512x64", 1, 9, 3, 1, 512, 64, dtypes=BOTH),
    Heads("one query, 1x16x1024x128", 1, 16, 16, 1, 1024, 128, dtypes=BOTH),
]

CASES = [
    *(heads.forward_case() for heads in TRAINED + GENERATING),
    *(heads.gradient_case() for heads in TRAINED),
]
