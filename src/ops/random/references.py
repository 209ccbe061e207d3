"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file.

The references follow docs/operators/random.md, on the NumPy Philox of tests/support/philox.py. The
twins are PyTorch's own operators, whose values differ.
"""

import math
from dataclasses import replace

import numpy as np
import torch

from support.philox import draws, fractions, integers, keep_bits, normals
from support.references import Reference, Values, indices, matrix, scaled

STREAM = [0x1234_5678_9ABC_DEF0, 2**32 + 12]


def filled(like, make):
    """`make` gives a number of values. A complex element takes two."""
    parts = torch.view_as_real(like) if like.is_complex() else like
    values = torch.from_numpy(make(parts.numel())).reshape(parts.shape).to(parts.dtype)
    return torch.view_as_complex(values) if like.is_complex() else values


def uniform(self, low, high, *stream):
    return filled(self, lambda count: low + fractions(count, *stream) * (high - low))


def random(self, low, high, *stream):
    return filled(self, lambda count: integers(count, low, high, *stream))


def any_random(self, *stream):
    """Every float arrives as float64, but `self` holds a third, whose digits show its own type."""
    if self.is_floating_point():
        numerator, _ = self.flatten()[0].item().as_integer_ratio()
        return random(self, 0, 2 ** numerator.bit_length() + 1, *stream)
    return random(
        self, 0, 2 if self.dtype == torch.bool else torch.iinfo(self.dtype).max + 1, *stream
    )


def normal(self, mean, std, *stream):
    std = std / math.sqrt(2) if self.is_complex() else std
    return filled(self, lambda count: mean + std * normals(count, *stream))


def normal_by_tensors(mean, std, *stream):
    return mean + std * normal(mean + std, 0, 1, *stream)


def bernoulli(self, prob, *stream):
    if not torch.is_tensor(prob) and (isinstance(prob, complex) or not 0 <= prob <= 1):
        raise RuntimeError("no probability")
    return (uniform(self.double(), 0, 1, *stream) < prob).to(self.dtype)


def exponential(self, rate, *stream):
    return -torch.log1p(-uniform(self, 0, 1, *stream)) / rate


def randperm(n, *stream, dtype):
    order = list(range(n))
    for i, draw in enumerate(draws(n, *stream).tolist()):
        other = i + (draw * (n - i) >> 64)
        order[i], order[other] = order[other], order[i]
    return torch.tensor(order).to(dtype)


def multinomial(weights, samples, replacement, *stream):
    if replacement or samples == 1:
        sums = weights.cumsum(-1)
        marks = uniform(weights.new_empty(*weights.shape[:-1], samples), 0, 1, *stream)
        return torch.searchsorted(sums, marks * sums[..., -1:], right=True)
    return (exponential(weights, 1, *stream) / weights).argsort(stable=True)[..., :samples]


def gen_mask(shape, prob, seed, offset, *_, **__):
    bits = keep_bits(math.ceil(math.prod(shape) / 128) * 128, prob, seed, offset)
    return torch.from_numpy(np.packbits(bits, bitorder="little"))


def scale_kept(self, mask, scale):
    bits = np.unpackbits(mask.numpy().astype(np.uint8), count=self.numel(), bitorder="little")
    return self * torch.from_numpy(bits).reshape(self.shape) * scale


def dropout(self, prob, *stream):
    mask = gen_mask(self.shape, prob, *stream)
    return scale_kept(self, mask, 1 / (1 - prob)), mask


def rrelu(self, _, lower, upper, training, *stream):
    if isinstance(upper - lower, complex) or lower > upper:
        raise RuntimeError("no range")
    noise = torch.where(self <= 0, uniform(self, float(lower), float(upper), *stream), 1)
    return noise, self * noise


def with_mask(size, number):
    values = matrix(size)
    return [values, indices(math.ceil(math.prod(values.dims) / 8), 256), number]


def with_tensor_stream(reference, place):
    """For the form that has two tensors and an offset to add, from argument `place` on."""

    def plain(function):
        def call(*given):
            seed, offset, added = given[place : place + 3]
            return function(*given[:place], int(seed), int(offset) + added, *given[place + 3 :])

        return call

    def sample(size):
        given = reference.sample(size)
        seed, offset = (np.array([number]) for number in STREAM)
        return [*given[:place], seed, offset, 24, *given[place + 2 :]]

    twin = reference.twin and plain(reference.twin)
    return replace(reference, function=plain(reference.function), sample=sample, twin=twin)


# The upper end lies just above a number of every type, so no value is moved to stay below it.
UNIFORM = Reference(
    uniform,
    lambda size: [matrix(size), 1.0, 3.0001, *STREAM],
    twin=lambda self, low, high, *_: self.uniform_(low, high),
)
RANDOM = Reference(
    random,
    lambda size: [matrix(size), 0, 2, *STREAM],
    units=0,
    twin=lambda self, low, high, *_: self.random_(low, high),
)
ANY_RANDOM = Reference(
    any_random,
    lambda size: [Values(matrix(size).dims, then=lambda v: np.full_like(v, 1 / 3)), *STREAM],
    units=0,
    twin=lambda self, *_: self.random_(),
)
# A mean far from 0 keeps the sum from cancelling, which the tolerance would not allow for.
NORMAL = Reference(
    normal,
    lambda size: [matrix(size), 8.0, 0.75, *STREAM],
    twin=lambda self, mean, std, *_: self.normal_(mean, std),
)
EXPONENTIAL = Reference(
    lambda self, seed, offset, rate: exponential(self, rate, seed, offset),
    lambda size: [matrix(size), *STREAM, 0.75],
    twin=lambda self, seed, offset, rate: self.exponential_(rate),
)
MULTINOMIAL = Reference(
    multinomial,
    lambda size: [matrix(size, (0.5, 4)), 3, False, *STREAM],
    twin=lambda weights, samples, replacement, *_: weights.multinomial(samples, replacement),
)
GEN_MASK = Reference(
    gen_mask,
    lambda size: [scaled(size, 4, 6), 0.3, *STREAM, "FLOAT"],
    twin=lambda shape, prob, *_, **__: torch.empty(shape, dtype=torch.bool).bernoulli_(1 - prob),
    own_dtypes="PyTorch has no masks of bits",
)
DROPOUT = Reference(
    dropout,
    lambda size: [matrix(size), 0.25, *STREAM],
    twin=lambda self, prob, *_: torch.native_dropout(self, prob, True),
    own_dtypes="PyTorch has no masks of bits",
)
RRELU = Reference(
    rrelu,
    lambda size: [matrix(size), matrix(size), 0.125, 3.5, True, *STREAM],
    twin=lambda *given: torch.ops.aten.rrelu_with_noise(*given[:5]),
)


def normal_by(sample):
    return Reference(
        normal_by_tensors,
        lambda size: [*sample(size), *STREAM],
        twin=lambda mean, std, *_: torch.normal(mean, std),
    )


def bernoulli_by(prob):
    return Reference(
        bernoulli,
        lambda size: [matrix(size), prob(size), *STREAM],
        units=0,
        twin=lambda self, prob, *_: self.bernoulli_(prob),
    )


REFERENCES = {
    "InplaceUniform": UNIFORM,
    "InplaceUniformTensor": with_tensor_stream(UNIFORM, 3),
    "InplaceRandom": RANDOM,
    "InplaceRandomTensor": with_tensor_stream(RANDOM, 3),
    "InplaceRandomWithoutFromTo": ANY_RANDOM,
    "InplaceRandomWithoutFromToTensor": with_tensor_stream(ANY_RANDOM, 1),
    "InplaceNormal": NORMAL,
    "InplaceNormalTensor": with_tensor_stream(NORMAL, 3),
    "NormalFloatFloat": Reference(
        lambda mean, std, seed, offset, out: normal(out, mean, std, seed, offset),
        lambda size: [8.0, 0.75, *STREAM, matrix(size)],
        twin=lambda mean, std, seed, offset, out: out.normal_(mean, std),
    ),
    "NormalTensorFloat": normal_by(lambda size: [matrix(size, (6, 9)), 0.75]),
    "NormalFloatTensor": normal_by(lambda size: [8.0, matrix(size, (0, 1))]),
    "NormalTensorTensor": normal_by(
        lambda size: [matrix(size, (6, 9)), Values(scaled(size, 4, 6)[1:], (0, 1))]
    ),
    # For integer tensors the tests make a scalar whole, so test_random.py tries the fractions.
    "InplaceBernoulli": bernoulli_by(lambda size: 1),
    "InplaceBernoulliTensor": bernoulli_by(lambda size: indices(scaled(size, 4, 6), 9) / 8),
    "SimThreadExponential": Reference(
        lambda self, count, *rest: exponential(self, *rest),
        lambda size: [matrix(size), math.prod(matrix(size).dims), 0.75, *STREAM],
        twin=lambda self, count, rate, *_: self.exponential_(rate),
    ),
    "StatelessExponentialTensor": with_tensor_stream(EXPONENTIAL, 1),
    "Randperm": Reference(
        randperm,
        lambda size: [size + 5, *STREAM],
        units=0,
        twin=lambda n, *_, dtype: torch.randperm(n, dtype=dtype),
        one_thread="each exchange of a shuffle depends on those before it",
    ),
    "Multinomial": MULTINOMIAL,
    "MultinomialTensor": with_tensor_stream(MULTINOMIAL, 3),
    "DropoutGenMask": replace(GEN_MASK, sample=lambda size: GEN_MASK.sample(size)[:-1]),
    "DropoutGenMaskV2": GEN_MASK,
    "DropoutGenMaskV2Tensor": with_tensor_stream(GEN_MASK, 2),
    "DropoutDoMask": Reference(
        lambda self, mask, prob: scale_kept(self, mask, 1 / (1 - prob)),
        lambda size: with_mask(size, 0.25),
        own_dtypes="PyTorch has no masks of bits",
    ),
    "DropoutV3": DROPOUT,
    "DropoutV3Tensor": with_tensor_stream(DROPOUT, 2),
    "DropoutV3Grad": Reference(
        scale_kept, lambda size: with_mask(size, 1.25), own_dtypes="PyTorch has no masks of bits"
    ),
    "RReluWithNoise": RRELU,
    "InplaceRReluWithNoise": replace(RRELU, function=lambda *given: rrelu(*given)[::-1]),
}
