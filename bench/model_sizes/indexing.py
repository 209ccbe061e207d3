"""Operators that move the elements which an index or a mask names."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from model_sizes import Sized, Tensors

aten = torch.ops.aten
VOCABULARY = 49152
Inputs = Callable[[Tensors], Sequence[Any]]


def orders(t: Tensors, rows: int, length: int, kept: int | None = None) -> torch.Tensor:
    """Each row is the start of a permutation."""
    return t.of(torch.rand(rows, length).argsort()[:, :kept])


def tokens(t: Tensors, count: int, below: int, width: int) -> torch.Tensor:
    """An index that names whole rows."""
    return t.indices(count, 1, below=below).expand(count, width)


def embedding(name: str, *shape: int) -> Sized:
    return Sized(
        "Embedding",
        name,
        lambda t: [t.normal(8192, 576), t.indices(*shape, below=8192)],
        torch.embedding,
    )


def embedding_gradient(rows: int) -> Sized:
    return Sized(
        "EmbeddingDenseBackward",
        f"2048 tokens into {rows}x576",
        lambda t: [t.normal(4, 512, 576), t.indices(4, 512, below=rows), rows, -1, False],
        aten.embedding_dense_backward.default,
    )


def gather(name: str, inputs: Inputs, dtypes: Sequence[str] = ("f32", "bf16")) -> Sized:
    return Sized("Gather", name, inputs, torch.gather, dtypes)


def index(name: str, inputs: Inputs) -> Sized:
    return Sized("Index", name, inputs, lambda x, indices: x[tuple(indices)])


def index_put(name: str, inputs: Inputs, adds: bool) -> Sized:
    return Sized(
        "IndexPutImpl",
        name,
        lambda t: [*inputs(t), adds, False],
        lambda x, indices, source, *_: x.index_put_(tuple(indices), source, adds),
    )


def cache_update(count: int) -> Sized:
    return Sized(
        "InplaceIndexCopy",
        f"{count} positions of a 4x8x1024x64 cache",
        lambda t: [
            t.normal(4, 8, 1024, 64),
            2,
            t.of(torch.arange(count)),
            t.normal(4, 8, count, 64),
        ],
        torch.Tensor.index_copy_,
    )


def masked_fill(operator: str, value: Callable[[Tensors], Any]) -> Sized:
    return Sized(
        operator,
        "4x12x256x256 under one causal mask",
        lambda t: [t.normal(4, 12, 256, 256), t.of(torch.ones(256, 256).triu(1) > 0), value(t)],
        torch.Tensor.masked_fill_,
    )


def one_hot(count: int, classes: int) -> Sized:
    def inputs(t: Tensors) -> list[Any]:
        on, off = t.of(torch.tensor([1])), t.of(torch.tensor([0]))
        return [t.indices(count, below=classes), classes, on, off, -1]

    return Sized(
        "OneHot",
        f"{count} of {classes} classes",
        inputs,
        lambda x, *_: torch.nn.functional.one_hot(x, classes),
        ["int64"],
    )


def masked(share: float) -> list[Sized]:
    name, count = f"{share:.0%} of 512x1024", 512 * 1024
    return [
        Sized(
            "MaskedSelect",
            name,
            lambda t: [t.normal(512, 1024), t.mask(512, 1024, share=share)],
            torch.masked_select,
            results_like=lambda x, _: [x.flatten()],
            shrinks=True,
        ),
        Sized(
            "Nonzero",
            name,
            lambda t: [t.mask(512, 1024, share=share)],
            torch.nonzero,
            ["bool"],
            results_like=lambda _: [torch.empty(count, 2, dtype=torch.int64)],
            shrinks=True,
        ),
        Sized(
            "NonzeroV2",
            name,
            lambda t: [t.mask(512, 1024, share=share)],
            lambda mask: mask.nonzero().t(),
            ["bool"],
            results_like=lambda _: [torch.empty(2, count, dtype=torch.int64)],
            shrinks=True,
        ),
    ]


CASES = [
    embedding("4x512 tokens", 4, 512),
    embedding("one token", 1, 1),
    embedding_gradient(512),
    embedding_gradient(16384),
    gather(
        "8 sorted vocabularies", lambda t: [t.normal(8, VOCABULARY), 1, orders(t, 8, VOCABULARY)]
    ),
    gather("512 labels", lambda t: [t.normal(512, 8192), 1, t.indices(512, 1, below=8192)]),
    gather("1024 rows of 768", lambda t: [t.normal(4096, 768), 0, tokens(t, 1024, 4096, 768)]),
    gather("512x512 down", lambda t: [t.normal(512, 512), 0, t.indices(512, 512, below=512)]),
    gather(
        "32x2048 token numbers",
        lambda t: [t.indices(32, 2048, below=VOCABULARY), 1, orders(t, 32, 2048)],
        ["int64"],
    ),
    Sized(
        "Scatter",
        "8 sorted vocabularies",
        lambda t: [
            t.normal(8, VOCABULARY),
            1,
            orders(t, 8, VOCABULARY),
            t.normal(8, VOCABULARY),
            0,
        ],
        lambda *given: torch.scatter(*given[:4]),
    ),
    Sized(
        "InplaceScatter",
        "8 of 64 experts for 4096 tokens",
        lambda t: [t.normal(4096, 64), 1, orders(t, 4096, 64, 8), t.normal(4096, 8), 0],
        lambda *given: torch.Tensor.scatter_(*given[:4]),
    ),
    *(
        Sized(
            operator,
            "256 labels of 1000 classes",
            lambda t: [t.normal(256, 1000), 1, t.indices(256, 1, below=1000), 0.5, 0],
            lambda *given, peer=peer: peer(*given[:4]),
        )
        for operator, peer in [
            ("ScatterValue", torch.scatter),
            ("InplaceScatterValue", torch.Tensor.scatter_),
        ]
    ),
    Sized(
        "ScatterAdd",
        "16384 edges of 128 into 2048 nodes",
        lambda t: [t.normal(2048, 128), 0, tokens(t, 16384, 2048, 128), t.normal(16384, 128)],
        torch.scatter_add,
    ),
    Sized(
        "ScatterAdd",
        "512x512 elements",
        lambda t: [t.normal(512, 512), 1, t.indices(512, 512, below=512), t.normal(512, 512)],
        torch.scatter_add,
    ),
    index("1024 rows of 768", lambda t: [t.normal(4096, 768), [t.indices(1024, below=4096)]]),
    index("one row of 64", lambda t: [t.normal(2048, 64), [t.indices(1, 1, below=2048)]]),
    index(
        "65536 elements of 512x512",
        lambda t: [t.normal(512, 512), [t.indices(65536, below=512) for _ in range(2)]],
    ),
    index_put(
        "1024 rows of 768",
        lambda t: [t.normal(4096, 768), [orders(t, 1, 4096, 1024)[0]], t.normal(1024, 768)],
        adds=False,
    ),
    index_put(
        "adding 2401 rows of 12 to 169",
        lambda t: [t.normal(169, 12), [t.indices(2401, below=169)], t.normal(2401, 12)],
        adds=True,
    ),
    Sized(
        "IndexSelect",
        "4 beams of 9x512x64",
        lambda t: [t.normal(4, 9, 512, 64), 0, t.indices(4, below=4)],
        torch.index_select,
    ),
    Sized(
        "IndexSelect",
        "384 columns of 2048x768",
        lambda t: [t.normal(2048, 768), 1, t.indices(384, below=768)],
        torch.index_select,
    ),
    Sized(
        "IndexAdd",
        "512 rows of 768 into 2048",
        lambda t: [t.normal(2048, 768), 0, t.indices(512, below=2048), t.normal(512, 768), 1],
        lambda *given: torch.index_add(*given[:4]),
    ),
    cache_update(1),
    cache_update(256),
    masked_fill("InplaceMaskedFillScalar", lambda _: -8192.0),
    masked_fill("InplaceMaskedFillTensor", lambda t: t.normal(1)[0]),
    *masked(0.02),
    *masked(0.5),
    one_hot(256, 1000),
    one_hot(8192, 8),
]
