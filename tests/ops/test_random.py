"""The seeds are fixed. A true generator fails a check for one seed in 10,000."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
import torch

from support import philox
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, Scalar, empty, widened

TASK_FAILED = 100000
SEED = 2026
COUNT = 100_000
RARELY = 1e-4
STANDARD_ERRORS = 3.9


def values_of(device, name, *arguments, **options):
    return widened(result_of(device, name, *arguments, **options).read())


def assert_distributed(values, cdf):
    """Kolmogorov and Smirnov's test."""
    shares = np.asarray(cdf(torch.from_numpy(np.sort(values.astype(np.float64).ravel()))))
    steps = np.arange(values.size + 1) / values.size
    distance = max((steps[1:] - shares).max(), (shares - steps[:-1]).max())
    assert distance < math.sqrt(math.log(2 / RARELY) / 2 / values.size)


def assert_frequencies(outcomes, chances):
    """The chi-square test. `chances` has every outcome that is possible."""
    counts = Counter(outcomes)
    assert counts.keys() <= chances.keys()
    total = counts.total()
    statistic = sum((counts[key] - total * p) ** 2 / (total * p) for key, p in chances.items())
    assert torch.special.gammaincc(*torch.tensor([len(chances) - 1, statistic]) / 2) > RARELY


def assert_uncorrelated(left, right):
    assert abs(np.corrcoef(left, right)[0, 1]) < STANDARD_ERRORS / math.sqrt(len(left))


@pytest.mark.parametrize(
    "vector",
    [
        "0 0 0 0  0 0  6627e8d5 e169c58d bc57ac4c 9b00dbd8",
        "ffffffff " * 6 + "408f276d 41c83b0e a20bc7c6 6d5451fd",
        "243f6a88 85a308d3 13198a2e 03707344  a4093822 299f31d0"
        "  d16cfe09 94fdcceb 5001e420 24126ea1",
    ],
)
def test_the_reference_gives_the_known_answers(vector):
    """Counter, key and result, as D. E. Shaw Research publishes them with Random123."""
    words = [int(word, 16) for word in vector.split()]
    assert philox.philox(words[:4], words[4:6]).tolist() == words[6:]


@pytest.mark.parametrize("stream", [(0, 0), (-1, -1), (-(2**63), 2**40)])
def test_all_bits_of_the_seed_and_the_offset_count(device, stream):
    values = values_of(device, "InplaceUniform", Out((2500,)), 0.0, 1.0, *stream, dtype="DOUBLE")
    assert np.array_equal(values, philox.fractions(2500, *stream))


def test_uniform_values_are_even_and_independent(planner):
    first, by_offset, by_seed = (
        values_of(planner, "InplaceUniform", Out((COUNT,)), -2.0, 6.0, *stream, dtype="DOUBLE")
        for stream in [(SEED, 0), (SEED, 12), (SEED + 1, 0)]
    )
    assert_distributed(first, lambda x: (x + 2) / 8)
    assert_uncorrelated(first[1:], first[:-1])
    for other in (by_offset, by_seed):
        assert_uncorrelated(first, other)
        assert np.intersect1d(first, other).size == 0


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "ends", [(0.0, 1.0), (0.1, 0.3), (-3.0, -2.9), (-1e-7, 0.0), (1 - 1e-6, 1 + 1e-6)]
)
def test_uniform_values_stay_in_their_range_after_rounding(planner, dtype, ends):
    values = values_of(planner, "InplaceUniform", Out((20_000,)), *ends, SEED, 0, dtype=dtype)
    assert ends[0] <= float(values.min()) <= float(values.max()) < ends[1]


def test_an_empty_range_gives_its_end(planner):
    assert (values_of(planner, "InplaceUniform", Out((9,)), 2.5, 2.5, SEED, 0) == 2.5).all()


def test_normal_values_have_the_distribution_and_its_moments(device):
    values = (values_of(device, "InplaceNormal", Out((COUNT + 1,)), 3.0, 2.0, SEED, 0) - 3) / 2
    assert_distributed(values, torch.special.ndtr)
    for power, moment, variance in [(1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)]:
        assert abs((values**power).mean() - moment) < STANDARD_ERRORS * math.sqrt(variance / COUNT)
    assert_uncorrelated(values[0:-1:2] ** 2, values[1::2] ** 2)


def test_exponential_values_have_the_distribution_and_are_never_zero(planner):
    def drawn(rate, dtype):
        arguments = [Out((COUNT,)), COUNT, rate, SEED, 0]
        return values_of(planner, "SimThreadExponential", *arguments, dtype=dtype)

    assert_distributed(drawn(2.5, "FLOAT"), lambda x: 1 - torch.exp(-2.5 * x))
    assert drawn(1e6, "FLOAT16").min() > 0


@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [("INT64", -(2**63), 2**63 - 1), ("INT8", -128, 128), ("UINT32", 5, 2**32), ("FLOAT", -3, 9)],
)
def test_whole_numbers_of_wide_ranges(planner, dtype, low, high):
    values = values_of(planner, "InplaceRandom", Out((3000,)), low, high, SEED, 0, dtype=dtype)
    assert np.array_equal(values, philox.integers(3000, low, high, SEED, 0))


def test_whole_numbers_are_even_and_stay_in_range_after_rounding(planner):
    def drawn(low, high, dtype):
        return values_of(planner, "InplaceRandom", Out((COUNT,)), low, high, SEED, 0, dtype=dtype)

    assert_frequencies(drawn(-3, 8, "INT32").tolist(), dict.fromkeys(range(-3, 8), 1 / 11))
    assert_distributed(drawn(0, 3 * 2**61, "INT64"), lambda x: x / (3 * 2.0**61))
    assert set(drawn(1025, 1048, "BF16").tolist()) == {1032, 1040}


@pytest.mark.parametrize("dtype", ["BOOL", "INT64", "BF16", "FLOAT"])
@pytest.mark.parametrize("chance", [0.0, 0.3, 1.0])
def test_bernoulli_compares_each_fraction(planner, dtype, chance):
    arguments = [Out((COUNT,)), Scalar(chance, "DOUBLE"), SEED, 0]
    values = values_of(planner, "InplaceBernoulli", *arguments, dtype=dtype)
    assert np.array_equal(values, philox.fractions(COUNT, SEED, 0) < chance)


def test_every_permutation_is_as_likely(planner):
    orders = [
        tuple(values_of(planner, "Randperm", 3, SEED, 12 * call, Out((3,), "INT64")))
        for call in range(600)
    ]
    assert_frequencies(orders, dict.fromkeys(itertools.permutations(range(3)), 1 / 6))


WEIGHTS = np.array([0, 1, 4, 0, 2, 3, 0]) / 10


def sampled(device, weights, samples, replacement, dtype="FLOAT"):
    out = Out((*weights.shape[:-1], samples), "INT64")
    return values_of(
        device, "Multinomial", weights, samples, replacement, SEED, 0, out, dtype=dtype
    )


@pytest.mark.parametrize("replacement", [False, True])
def test_multinomial_draws_pairs_by_their_weights(device, replacement):
    pairs = itertools.product(np.flatnonzero(WEIGHTS), repeat=2)
    chances = {
        (a, b): WEIGHTS[a] * WEIGHTS[b] / (1 if replacement else 1 - WEIGHTS[a])
        for a, b in pairs
        if replacement or a != b
    }
    picks = sampled(device, np.tile(WEIGHTS * 7, (20_000, 1)), 2, replacement)
    assert_frequencies(map(tuple, picks), chances)


def test_multinomial_takes_long_rows_and_weights_whose_sum_overflows(planner):
    weights = np.zeros(3000)
    weights[[5, 1500, 2999]] = 1.5e308
    picks = sampled(planner, weights, 3000, True, "DOUBLE")
    assert_frequencies(picks.tolist(), dict.fromkeys([5, 1500, 2999], 1 / 3))


def test_without_replacement_the_weights_of_zero_come_last(planner):
    assert sampled(planner, WEIGHTS, 7, False)[4:].tolist() == [0, 3, 6]


@pytest.mark.parametrize("prob", [0.0, 0.1, 1.0])
def test_dropout_keeps_its_share_and_scales_it(device, prob):
    size = Out((math.ceil(COUNT / 128) * 16,), "UINT8")
    mask = result_of(device, "DropoutGenMaskV2", (COUNT,), prob, SEED, 0, "BF16", size)
    bits = np.unpackbits(mask.read(), count=COUNT, bitorder="little")
    assert abs(bits.mean() - (1 - prob)) <= STANDARD_ERRORS * math.sqrt(prob * (1 - prob) / COUNT)
    kept = values_of(device, "DropoutDoMask", np.ones(COUNT), mask, prob, Out((COUNT,)))
    assert np.array_equal(kept, bits * np.float32(1 / (1 - prob) if prob < 1 else 0))


def test_rrelu_outside_training_takes_the_mean_slope_and_leaves_the_noise(planner):
    arguments = [np.array([-4.0, 3.0]), np.array([7.0]), 0.25, 0.75, False, SEED, 0, Out((2,))]
    noise, out = result_of(planner, "RReluWithNoise", *arguments)
    assert (noise.read().tolist(), out.read().tolist()) == ([7], [-2, 3])


def with_element(value):
    values = np.full((4, 6), 0.5)
    values[2, 1] = value
    return values


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("InplaceUniform", "from is 1 and to is 0", {"to": 0.0}),
        ("InplaceUniform", "range of FLOAT", {"to": 1e39}),
        ("InplaceUniform", "to is nan", {"to": math.nan}),
        ("InplaceUniformTensor", "one element", {"seedTensor": np.zeros(2)}),
        ("InplaceRandom", "less than to", {"to": 0}),
        ("InplaceRandom", "INT8 must span", {"selfRef": empty((3,), "INT8"), "to": 129}),
        ("InplaceNormal", "std is -1", {"std": -1.0}),
        ("InplaceBernoulli", "prob is 1.5", {"prob": 1.5}),
        ("SimThreadExponential", "count is 5", {"count": 5}),
        ("SimThreadExponential", "lambd is 0", {"lambd": 0.0}),
        ("Randperm", "n is -1", {"n": -1}),
        ("Randperm", "BF16 cannot hold", {"n": 258, "out": empty((258,), "BF16")}),
        ("Multinomial", "at most the 6 categories", {"numsamples": 7}),
        ("DropoutGenMaskV2", "prob is -0.5", {"prob": -0.5}),
        ("DropoutGenMaskV2", "128 bits", {"shape": (129,)}),
        ("DropoutDoMask", "mask has 2 bytes", {"mask": np.zeros(2)}),
        ("RReluWithNoise", "in order", {"upper": 0.0}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("NormalFloatTensor", "element 13 of std is -2", {"std": with_element(-2)}),
        ("InplaceBernoulliTensor", "element 13 of prob is nan", {"prob": with_element(math.nan)}),
        ("Multinomial", "element 13 of self is -1", {"self": with_element(-1)}),
        ("Multinomial", "element 13 of self is inf", {"self": with_element(math.inf)}),
        ("Multinomial", "row 3 of self", {"self": np.eye(4, 6, 3)}),
    ],
)
def test_a_bad_element_fails_the_task(planner, name, words, changes):
    assert_refused(planner, name, words, TASK_FAILED, **changes)
