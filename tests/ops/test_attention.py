import numpy as np
import pytest
import torch
from torch.nn import functional

from support.bounds import UNIT, assert_within, exact
from support.runner import NULL_POINTER
from support.samples import Out, assert_refused, result_of
from support.tensors import FLOATS, array_type, equal, tensor

NAME = "FusedInferAttentionScoreV2"
FAR = 65535
# Batch, heads, key heads, queries, keys, head size, value size.
SIZES = [
    (1, 9, 3, 1, 300, 64, 64),
    (2, 4, 4, 3, 129, 40, 72),
    (1, 6, 2, 150, 270, 16, 16),
    (2, 8, 1, 2, 5, 300, 1),
]


def in_layout(values, layout):
    """From [B, N, S, D]."""
    turned = values if layout == "BNSD" else values.transpose(1, 2)
    return turned.flatten(2) if layout == "BSH" else turned


def attend(
    device,
    q,
    k,
    v,
    *,
    scale,
    layout="BNSD",
    limits=(None,) * 4,
    band=(FAR, FAR),
    dtype="FLOAT",
    rng=None,
):
    inputs, out_layout = layout.split("_")[0], layout.split("_")[-1]
    shape = in_layout(torch.empty(*q.shape[:3], v.shape[3]), out_layout).shape
    given = [in_layout(each, inputs).numpy() for each in (q, k, v)]
    modes = [q.shape[1], scale, *band, layout, k.shape[1], 0, 2, 0, 0, True, 0, 0]
    outputs = [Out(shape), Out((*q.shape[:3], 1))]
    return result_of(
        device,
        NAME,
        given[0],
        given[1:2],
        given[2:],
        *limits,
        *modes,
        *outputs,
        dtype=dtype,
        rng=rng,
    )


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("layout", ["BSND", "BNSD", "BSH", "BNSD_BSND"])
def test_against_pytorch(device, sizes, layout):
    batch, heads, key_heads, queries, keys, size, value_size = sizes
    for seed, dtype in enumerate([*FLOATS, "FLOAT16", "DOUBLE"]):
        rng = np.random.default_rng(seed)

        def normal(*shape, rng=rng, dtype=dtype):
            return exact(tensor(rng.normal(size=shape), dtype))

        q, k = normal(batch, heads, queries, size), normal(batch, key_heads, keys, size)
        v = normal(batch, key_heads, keys, value_size)
        ahead = torch.arange(keys) - torch.arange(queries)[:, None]
        bias = torch.zeros(batch, heads, queries, keys, dtype=torch.float64)
        limits, band = [None] * 4, (FAR, FAR)
        if seed > 0:
            shift = normal(1, heads, queries + 1, keys + 2)
            shift[..., :queries, :keys].masked_fill_(ahead > keys // 2, -np.inf)
            limits[0], bias = shift.numpy(), bias + shift[..., :queries, :keys]
        if seed > 1:
            limits[1] = rng.random((batch, queries, keys)) < 0.5
            band = (40, 100) if queries > 1 else band
            hidden = torch.from_numpy(limits[1])[:, None] | (ahead > band[1]) | (-ahead > band[0])
            bias = bias.masked_fill(hidden, -np.inf)
        if seed > 2:
            limits[2:] = (
                (queries - queries // 3,),
                tuple(map(int, rng.integers(keys + 1, size=batch))),
            )
            bias[:, :, limits[2][0] :] = -np.inf
            for sample, length in enumerate(limits[3]):
                bias[sample, ..., length:] = -np.inf

        scale = 0.125
        out, lse = attend(
            device,
            q,
            k,
            v,
            scale=scale,
            layout=layout,
            limits=limits,
            band=band,
            dtype=dtype,
            rng=rng if seed != 1 else None,
        )
        expected, spread = (
            functional.scaled_dot_product_attention(q, k, each, bias, scale=scale, enable_gqa=True)
            for each in (v, v.abs())
        )
        k = k.repeat_interleave(heads // key_heads, 1)
        # A score's error is its weight's relative one, in the numerator and in the denominator.
        # In DOUBLE, the reference may be as far off as the result.
        unit = 2 * 2.0**-53 if dtype == "DOUBLE" else UNIT
        error = unit * ((size + 2) * scale * (q.abs() @ k.abs().mT).amax(3, True) + 40 + keys)
        order = layout.split("_")[-1]
        assert_within(out, in_layout(expected, order), in_layout(2 * error * spread, order))
        assert_within(lse, (q @ k.mT * scale + bias).logsumexp(3, True), error)


@pytest.mark.parametrize("queries", [1, 200])
@pytest.mark.parametrize("dtype", ["FLOAT", "DOUBLE"])
def test_a_mean_of_huge_values_does_not_overflow(device, queries, dtype):
    """Every column of the values is constant, so it is its own mean, whatever the weights are."""
    info = np.finfo(array_type(dtype))
    row = torch.tensor([info.max, -info.max / 3, info.tiny * 2.0**8, 1], dtype=torch.float64)
    rng = np.random.default_rng(0)
    q, k = (torch.from_numpy(rng.normal(size=(1, 1, length, 8))) for length in (queries, 300))
    out, _ = attend(device, q, k, row.expand(1, 1, 300, 4), scale=0.1, dtype=dtype)
    np.testing.assert_allclose(out.read(), row.expand(out.dims), rtol=300 * info.eps)


@pytest.mark.parametrize(("dtype", "huge"), [("FLOAT", 2.0**127), ("DOUBLE", 2.0**1023)])
def test_huge_values_may_cancel_but_an_infinite_one_stays(device, dtype, huge):
    v = torch.full((1, 1, 256, 3), huge, dtype=torch.float64)
    v[0, 0, 192:, 0], v[0, 0, 7, 1], v[0, 0, 255, 2] = -huge, np.nan, -np.inf
    q, k = torch.zeros(1, 1, 1, 8), torch.zeros(1, 1, 256, 8)
    out, _ = attend(device, q, k, v, scale=1.0, dtype=dtype)
    equal(out.read(), [[[[huge / 2, np.nan, -np.inf]]]])


@pytest.mark.parametrize("queries", [1, 9])
@pytest.mark.parametrize("dtype", ["FLOAT16", "BF16", "DOUBLE"])
def test_hidden_keys_may_hold_anything(device, queries, dtype):
    k, v = torch.ones(2, 1, 1, 300, 8)
    hidden = np.arange(300) % 7 != 3
    k[:, :, hidden], v[:, :, hidden] = np.inf, np.nan
    shift = np.tile(np.where(hidden, -np.inf, 0), (queries, 1))
    out, _ = attend(
        device,
        torch.ones(1, 1, queries, 8),
        k,
        v,
        scale=1.0,
        limits=(shift, None, None, None),
        dtype=dtype,
    )
    equal(out.read(), np.ones(out.dims))


@pytest.mark.parametrize("dtype", ["FLOAT", "DOUBLE"])
def test_nan_in_a_key_that_is_seen_spreads(device, dtype):
    k, v = torch.ones(2, 1, 1, 300, 8)
    k[0, 0, 5, 0] = np.nan
    assert np.isnan(
        attend(device, torch.ones(1, 1, 1, 8), k, v, scale=1.0, dtype=dtype)[0].read()
    ).all()


@pytest.mark.parametrize(
    ("words", "changes"),
    [
        ('inputLayout is "TND"', {"inputLayout": "TND"}),
        ("it must be [B, S, H]", {"inputLayout": "BSH"}),
        ("must have 1 heads", {"numHeads": 1}),
        ("numKeyValueHeads is 3", {"numKeyValueHeads": 3}),
        ("key has 2 tensors", {"key": [np.ones((1, 5, 1, 4))] * 2}),
        ("key has a head size of 3", {"key": [np.ones((1, 5, 1, 3))]}),
        ("value has a length of 4", {"value": [np.ones((1, 4, 1, 4))]}),
        ("out has a batch of 2", {"out": Out((2, 3, 2, 4))}),
        ("at least 3 rows and 5 columns", {"pseShift": np.ones((1, 2, 3, 4))}),
        ("attenMask has shape [1, 3, 3, 5], which does not", {"attenMask": np.ones((1, 3, 3, 5))}),
        ("actualSeqLengthsKv is [6]", {"actualSeqLengthsKv": (6,)}),
        ("sparseMode is 3", {"sparseMode": 3}),
        ("sparseMode 1 needs it", {"sparseMode": 1, "attenMask": None}),
        ("innerPrecise is 4", {"innerPrecise": 4}),
        ("blockSize is 128", {"blockSize": 128}),
        ("antiquantMode is 1", {"antiquantMode": 1}),
        ("keyAntiquantMode is 1", {"keyAntiquantMode": 1}),
        ("valueAntiquantMode is 1", {"valueAntiquantMode": 1}),
        ("softmaxLse has shape [6]", {"softmaxLse": Out((6,))}),
        (
            "with one query",
            {
                "query": np.ones((1, 1, 2, 4)),
                "out": Out((1, 1, 2, 4)),
                "actualSeqLengths": None,
                "nextTokens": 0,
            },
        ),
    ],
)
def test_refusals(planner, words, changes):
    assert_refused(planner, NAME, words, **changes)


def test_the_flag_needs_its_output(planner):
    assert_refused(planner, NAME, "softmaxLse is null", NULL_POINTER, softmaxLse=None)


@pytest.mark.parametrize("queries", [1, 9])
@pytest.mark.parametrize(("dtype", "exponent"), [("FLOAT", 62), ("DOUBLE", 510)])
def test_a_score_may_overflow_before_it_is_scaled(device, queries, dtype, exponent):
    rng = np.random.default_rng(0)
    q, k = (torch.from_numpy(rng.integers(1, 3, (1, 2, n, 64)) * 1.0) for n in (queries, 200))
    k[:, :, ::3] = 0
    v = torch.from_numpy(rng.integers(1, 9, (1, 2, 200, 4)) * 1.0)
    expected = functional.scaled_dot_product_attention(q, k, v, scale=0.25)
    huge = 2.0**exponent
    out, _ = attend(device, q * huge, k * huge, v, scale=0.25 / huge**2, dtype=dtype)
    np.testing.assert_allclose(out.read(), expected, rtol=200 * np.finfo(array_type(dtype)).eps)
