"""Matrix products, with the shapes of Llama, ViT and BERT layers."""

from collections.abc import Sequence
from typing import Any

import torch

from model_sizes import PRODUCTS, Sized, Tensors

# Without bfloat16 instructions, PyTorch takes seconds for a larger product of that type.
MOST_BF16_FLOPS = 240_000_000


def dtypes_for(flops: int) -> Sequence[str]:
    has_bf16 = torch.cpu._is_avx512_bf16_supported()
    return ("f32", "bf16") if has_bf16 or flops <= MOST_BF16_FLOPS else ("f32",)


def factors(t: Tensors, layouts: str, sizes: Sequence[int]) -> list[torch.Tensor]:
    """As in BLAS, N is a contiguous matrix and T is the transpose of one."""
    *batch, rows, depth, columns = sizes
    return [
        t.normal(*batch, down, across) if layout == "N" else t.normal(*batch, across, down).mT
        for layout, down, across in zip(layouts, (rows, depth), (depth, columns), strict=True)
    ]


def product(operator: str, use: str, layouts: str, *sizes: int, f16: bool = False) -> Sized:
    """The sizes are those of the batch, and then M, K and N."""
    flops = 2 * torch.Size(sizes).numel()
    name = f"{'x'.join(map(str, sizes))} {layouts}, {use}"
    facts: dict[str, Any] = {
        "dtypes": (*dtypes_for(flops), *["f16"] * f16),
        "group": PRODUCTS,
        "flops": flops,
    }
    if operator in ("Addmm", "Baddbmm"):
        add = torch.addmm if operator == "Addmm" else torch.baddbmm
        addend = sizes[-1:] if operator == "Addmm" else (*sizes[:2], sizes[-1])
        return Sized(
            operator,
            name,
            lambda t: [t.normal(*addend), *factors(t, layouts, sizes), 1, 1, 0],
            lambda bias, left, right, *_: add(bias, left, right),
            **facts,
        )
    return Sized(
        operator,
        name,
        lambda t: [*factors(t, layouts, sizes), 0],
        lambda left, right, _: torch.matmul(left, right),
        **facts,
    )


def linear_layer(tokens: int, inputs: int, outputs: int) -> list[Sized]:
    return [
        product("Mm", "forward", "NT", tokens, inputs, outputs),
        product("Mm", "input gradient", "NN", tokens, outputs, inputs),
        product("Mm", "weight gradient", "TN", outputs, tokens, inputs),
    ]


CASES = [
    *linear_layer(128, 576, 1536),
    *linear_layer(512, 1536, 576),
    *linear_layer(2048, 1024, 1024),
    *linear_layer(128, 4096, 4096),
    *linear_layer(128, 576, 49152),
    product("Addmm", "with a bias", "NT", 788, 384, 1536),
    product("Addmm", "with a bias", "NT", 197, 768, 768),
    product("Addmm", "classifier", "NT", 32, 512, 1000),
    product("Mm", "tall", "NT", 25088, 96, 32),
    product("Mm", "deep", "TN", 32, 25088, 96),
    product("Mm", "one token", "NT", 1, 576, 1536, f16=True),
    product("Mm", "one token", "NT", 1, 4096, 4096, f16=True),
    product("Mm", "one token", "NN", 1, 768, 3072, f16=True),
    product("Matmul", "one token", "NT", 1, 576, 49152),
    *(
        product("Mm", "few tokens", layouts, rows, 2048, 2048)
        for rows in (2, 4, 8, 16)
        for layouts in ("NT", "NN")
    ),
    product("BatchMatMul", "scores", "NT", 24, 197, 64, 197),
    product("BatchMatMul", "values", "NN", 24, 197, 197, 64),
    product("BatchMatMul", "gradient of values", "TN", 18, 128, 128, 64),
    product("BatchMatMul", "windows", "NT", 192, 49, 32, 49),
    product("BatchMatMul", "small", "NN", 512, 16, 16, 16),
    product("Matmul", "one query", "NT", 1, 9, 1, 64, 512),
    product("Baddbmm", "masked scores", "NT", 12, 128, 64, 128),
]
