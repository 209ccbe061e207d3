"""FlashAttentionScore and its gradient, against plain attention in float64 and autograd."""

import math
from dataclasses import dataclass, field

import numpy as np
import pytest
import torch

from support.bounds import DOUBLE_UNIT, UNIT, assert_within, exact
from support.philox import keep_bits
from support.runner import OPERATORS
from support.samples import Out, assert_refused, result_of
from support.tensors import empty, tensor

TASK_FAILED = 100000
FAR = 2**31 - 1
STREAM = {"seed": 11, "offset": 24}
CAUSAL = tensor(np.triu(np.ones((2048, 2048), bool), 1), "BOOL")
FIRST = ("FlashAttentionScore", "FlashAttentionScoreGrad")
WITH_SINK = ("FlashAttentionScoreV3", "FlashAttentionScoreGradV3")
NEWEST = ("FlashAttentionScoreV4", "FlashAttentionScoreGradV4")
PACKED = ("FlashAttentionVarLenScoreV4", "FlashAttentionUnpaddingScoreGradV4")
DEFAULTS = {
    **dict.fromkeys(["preTokens", "nextTokens"], FAR),
    **dict.fromkeys(["innerPrecise", "sparseMode", "outDtype", "seed", "offset"], 0),
    "keepProb": 1.0,
    "pseType": 1,
}


def in_layout(values, layout):
    """From [B, N, S, D]."""
    if layout == "BNSD":
        return values
    turned = values.transpose(1, 2)
    by_name = {"BSH": turned.flatten(2), "SBH": turned.flatten(2).transpose(0, 1), "TND": turned[0]}
    return by_name.get(layout, turned)


def drawn(*dims):
    """Every floating-point type holds these exactly."""
    generator = torch.Generator().manual_seed(math.prod(dims) + dims[-1])
    return torch.randint(-64, 65, dims, generator=generator).double() / 64


def band(queries, keys, first, last):
    ahead = torch.arange(keys) - torch.arange(queries)[:, None]
    return (ahead >= first) & (ahead <= last)


@dataclass
class Case:
    """`seen` and `kept` tell the reference what `arguments` are meant to hide and drop."""

    sizes: tuple  # Batch, heads, key heads, queries, keys, head size, value size.
    seen: torch.Tensor | bool = True
    kept: torch.Tensor | float = 1
    layout: str = "BNSD"
    dtype: str = "FLOAT"
    forms: tuple = FIRST
    scale: float = 0.375
    extras: dict = field(default_factory=dict)  # pse and sink, which have gradients.
    arguments: dict = field(default_factory=dict)
    # From [B, N, S, 8], if the call has another layout for them.
    statistics: object = None

    def expected(self):
        """The inputs and the outputs, by parameter name."""
        batch, heads, key_heads, queries, keys, depth, width = self.sizes
        q, dy = drawn(batch, heads, queries, depth), drawn(batch, heads, queries, width).flip(2)
        k, v = drawn(batch, key_heads, keys, depth).flip(3), -drawn(batch, key_heads, keys, width)
        inputs = {"query": q, "key": k, "value": v, **self.extras}
        inputs = {name: each.clone().requires_grad_() for name, each in inputs.items()}
        k, v = (inputs[name].repeat_interleave(heads // key_heads, 1) for name in ("key", "value"))
        scores = (inputs["query"] @ k.mT + inputs.get("pse", 0)) * self.scale
        sink = inputs.get("sink", torch.full((heads,), -math.inf))[:, None, None]
        seen = scores.masked_fill(~torch.as_tensor(self.seen), -math.inf)
        logits = torch.cat([seen, sink.expand(batch, heads, queries, 1)], 3)
        maxima = logits.detach().amax(3, keepdim=True)
        powers = (logits - maxima.nan_to_num(neginf=0)).exp()
        sums = powers.sum(3, keepdim=True)
        out = (powers[..., :-1] / torch.where(sums == 0, 1, sums) * self.kept) @ v
        out.backward(dy)
        statistics = self.statistics or (lambda values: values)
        names = {"query": "dq", "key": "dk", "value": "dv", "pse": "dpse", "sink": "dsink"}
        values = {**inputs, "dy": dy, "attentionOut": out}
        values |= {names[name]: each.grad for name, each in inputs.items()}
        own = ("pse", "sink", "dpse", "dsink")
        return {
            **{
                n: (v if n in own else in_layout(v, self.layout)).detach()
                for n, v in values.items()
            },
            "softmaxMax": statistics(maxima.expand(-1, -1, -1, 8)),
            "softmaxSum": statistics(sums.detach().expand(-1, -1, -1, 8)),
        }

    def check(self, device, rng=None):
        expected = self.expected()
        given = DEFAULTS | {"headNum": self.sizes[1], "inputLayout": self.layout}
        given |= {"scaleValue": self.scale} | self.arguments
        given |= {n: v.numpy() for n, v in expected.items()}
        for name in self.forms:
            parameters = OPERATORS[name].planned.values()
            results = [p.name for p in parameters if p.is_result]
            # torch_npu passes an empty tensor for a result that has no use.
            outs = {n: Out(expected[n].shape if n in expected else (0,)) for n in results}
            values = [(given | outs).get(p.name) for p in parameters]
            outputs = result_of(device, name, *values, dtype=self.dtype, rng=rng)
            for key, output in zip(results, outputs, strict=True):
                given[key.replace("attentionOut", "attentionIn")] = output
                if key in expected and expected[key].numel():
                    assert_within(output, expected[key], self.error(key, expected[key]))

    def error(self, name, values):
        """Sums of n terms with random signs are off by about sqrt(n) roundings. A gradient also
        depends on the result, which has been rounded to its type."""
        _, heads, _, queries, keys, depth, width = self.sizes
        unit = DOUBLE_UNIT if self.dtype == "DOUBLE" else UNIT
        error = 8 * unit * math.sqrt(heads * queries + keys + depth + width)
        if name in ("dq", "dk", "dpse", "dsink"):
            error += {"FLOAT16": 2.0**-11, "BF16": 2.0**-8}.get(self.dtype, 0)
        return error * max(values.nan_to_num(neginf=0).abs().max().item(), 1)


@pytest.mark.parametrize(
    ("sizes", "layout", "dtype"),
    [
        ((1, 6, 2, 150, 270, 16, 16), "BSH", "FLOAT"),
        ((2, 4, 4, 3, 129, 40, 72), "SBH", "FLOAT16"),
        ((1, 9, 3, 1, 300, 64, 64), "BNSD", "BF16"),
        ((2, 2, 1, 200, 5, 600, 1), "BSND", "FLOAT"),
        ((1, 2, 1, 70, 300, 300, 24), "BNSD", "DOUBLE"),
    ],
)
def test_layouts_grouped_heads_and_head_sizes(device, sizes, layout, dtype):
    Case(sizes, layout=layout, dtype=dtype).check(device, np.random.default_rng(1))


@pytest.mark.parametrize("mode", [0, 2])
@pytest.mark.parametrize("sizes", [(1, 2, 1, 101, 101, 24, 40), (1, 3, 1, 11, 270, 34, 8)])
def test_bf16_products_keep_the_precision_of_float32(device, sizes, mode):
    seen = band(*sizes[3:5], -FAR, 0) if mode else True
    arguments = {"attenMask": CAUSAL if mode else None, "sparseMode": mode}
    Case(sizes, seen, dtype="BF16", arguments=arguments).check(device)


@pytest.mark.parametrize("exponents", [(-127, 120, 0), (64, 64, 0), (0, 0, -126), (0, 0, 126)])
def test_bf16_products_keep_the_range_of_float32(device, exponents):
    """Powers of two in the queries and keys cancel with the scale, and those in the values stay."""
    q, k, v = drawn(1, 1, 20, 8), drawn(1, 1, 37, 8), drawn(1, 1, 37, 6)
    scaled = [(each * 2.0**n).numpy() for each, n in zip((q, k, v), exponents, strict=True)]
    modes = [None, 2.0 ** -sum(exponents[:2]), 1.0, FAR, FAR, 1, "BNSD", 0, 0]
    outs = [*[Out((1, 1, 20, 8), "FLOAT")] * 2, None, Out((1, 1, 20, 6), "FLOAT")]
    out = result_of(device, FIRST[0], *scaled, None, None, None, *modes, *outs, dtype="BF16")[3]
    unit = 2.0 ** exponents[2]
    assert_within(out, (q @ k.mT).softmax(3) @ v * unit, 2.0**-16 * unit)


def test_a_mask_may_hide_just_the_last_keys(device):
    seen = torch.arange(300) < torch.tensor([0, 1, 70, 290])[:, None, None, None] + band(
        9, 1, -4, 0
    )
    arguments = {"attenMask": ~seen.numpy(), "sparseMode": 1}
    Case((4, 2, 2, 9, 300, 8, 8), seen, arguments=arguments).check(device)


@pytest.mark.parametrize("lengths", [(300, 300), (140, 400), (400, 140), (1, 260), (5, 2100)])
@pytest.mark.parametrize("mode", [2, 3, 4])
def test_the_fixed_mask_stands_for_any_size(devices, mode, lengths):
    diagonal = 0 if mode == 2 else lengths[1] - lengths[0]
    seen = band(*lengths, *((diagonal - 130, diagonal + 7) if mode == 4 else (-FAR, diagonal)))
    arguments = {"attenMask": CAUSAL, "sparseMode": mode, "preTokens": 130, "nextTokens": 7}
    Case((1, 2, 1, *lengths, 8, 8), seen, arguments=arguments).check(devices[-1])


def test_more_queries_than_the_fixed_mask_has_rows(planner):
    arguments = {"attenMask": CAUSAL, "sparseMode": 2}
    seen = band(2100, 2060, -FAR, 0)
    Case((1, 1, 1, 2100, 2060, 2, 2), seen, arguments=arguments).check(planner)


def test_without_a_mask_no_mode_hides_anything(planner):
    Case((1, 1, 1, 9, 9, 4, 4), arguments={"sparseMode": 2, "nextTokens": 0}).check(planner)


@pytest.mark.parametrize("dims", [(70, 300), (2, 1, 70, 300), (1, 4, 1, 300), (2, 4, 70, 1)])
def test_masks_broadcast_and_may_hide_whole_rows_and_tiles(device, dims):
    seen = drawn(*dims) > -0.5
    seen[..., 100:270] = False
    seen[..., 3:4, :] = False
    arguments = {"attenMask": ~seen.numpy(), "sparseMode": 1, "preTokens": 0, "nextTokens": 0}
    Case((2, 4, 2, 70, 300, 8, 8), seen, arguments=arguments).check(device)


@pytest.mark.parametrize("tokens", [(9, -3), (-3, 150), (-(2**63), 2**63 - 1)])
def test_mode_zero_has_a_band_besides_its_mask(planner, tokens):
    shown = drawn(200, 260) > -0.5
    seen = shown & band(200, 260, min(-tokens[0], FAR), tokens[1])
    arguments = {"attenMask": ~shown.numpy(), "preTokens": tokens[0], "nextTokens": tokens[1]}
    Case((1, 2, 2, 200, 260, 4, 4), seen, arguments=arguments).check(planner)


@pytest.mark.parametrize("mode", [5, 6])
def test_each_sample_sees_its_prefix(planner, mode):
    prefix = (30, 170)
    seen = band(180, 200, -FAR, 20) | (
        torch.arange(200) < torch.tensor(prefix)[:, None, None, None]
    )
    fixed = np.vstack([CAUSAL.read(), np.tile(np.arange(2048) >= 1024, (1024, 1))])
    arguments = {"attenMask": ~seen.numpy() if mode == 5 else fixed, "prefix": prefix}
    Case((2, 2, 1, 180, 200, 4, 4), seen, arguments=arguments | {"sparseMode": mode}).check(planner)


@pytest.mark.parametrize(
    "dims", [(3, 4, 70, 150), (1, 4, 70, 150), (3, 4, 1, 150), (3, 1, 70, 150)]
)
def test_a_bias_is_scaled_and_a_sink_is_not(devices, dims):
    extras = {"pse": drawn(*dims), "sink": drawn(4) * 4}
    arguments = {"attenMask": CAUSAL, "sparseMode": 3}
    seen = band(70, 150, -FAR, 80)
    case = Case(
        (3, 4, 2, 70, 150, 16, 16), seen, forms=WITH_SINK, extras=extras, arguments=arguments
    )
    case.check(devices[-1])


@pytest.mark.parametrize("forms", [FIRST, NEWEST])
def test_dropout_has_a_bit_for_each_score(device, forms):
    dims = (2, 4, 37, 171)
    bits = keep_bits(math.prod(dims), 0.25, *STREAM.values())
    mask = {"dropMask": np.packbits(bits, bitorder="little")}
    arguments = {"keepProb": 0.75} | (mask if forms == FIRST else STREAM)
    kept = torch.from_numpy(bits).reshape(dims).double() / 0.75
    Case((2, 4, 2, 37, 171, 8, 8), kept=kept, forms=forms, arguments=arguments).check(device)


@pytest.mark.parametrize("lengths", [(0, 5), (5, 0)])
def test_no_queries_or_no_keys_give_zeros(planner, lengths):
    Case((2, 2, 1, *lengths, 4, 4)).check(planner)


@pytest.mark.parametrize(
    ("mode", "forms", "by_position"),
    [(mode, PACKED, mode % 2 == 1) for mode in (0, 2, 3, 4, 7, 8)] + [(3, NEWEST, False)],
)
def test_packed_sequences_see_only_themselves(devices, mode, forms, by_position):
    """One sequence is empty, and the last positions belong to none."""
    query_ends, key_ends, heads = (20, 20, 170, 177), (33, 33, 173, 185), 4
    seen, kept = torch.zeros(180, 190, dtype=torch.bool), torch.zeros(1, heads, 180, 190).double()
    bits = torch.from_numpy(keep_bits(heads * 180 * 190, 0.5, *STREAM.values()))
    used = 0
    for i, ends in enumerate(zip(query_ends, key_ends, strict=True)):
        rows, columns = slice((0, *query_ends)[i], ends[0]), slice((0, *key_ends)[i], ends[1])
        queries, keys = seen[rows, columns].shape
        limits = {0: (-9, 2), 2: (-FAR, 0), 8: (-FAR, 0)}.get(mode, (-FAR, keys - queries))
        if mode == 4 or (mode, i) in ((7, 3), (8, 0)):
            limits = (keys - queries - 9, keys - queries + 2)
        seen[rows, columns] = band(queries, keys, *limits)
        count = heads * queries * keys
        kept[0, :, rows, columns] = bits[used : used + count].reshape(heads, queries, keys) * 2.0
        used += count

    def statistics(values):
        if by_position:
            return in_layout(values, "TND")
        parts = values[0].tensor_split(query_ends, 1)
        return torch.cat([part.flatten() for part in parts]).reshape(-1, heads, 8)

    arguments = {
        "attenMask": CAUSAL if mode else np.zeros((150, 140), bool),
        "dropMask": np.packbits(bits.numpy(), bitorder="little") if forms == PACKED else None,
        "actualSeqQLen": (*query_ends, 0),
        "actualSeqKvLen": (*key_ends, 0),
        "softmaxLayout": "same_as_input" if by_position else "",
        "sparseMode": mode,
        "preTokens": 9,
        "nextTokens": 2,
        "keepProb": 0.5,
        **STREAM,
    }
    sizes = (1, heads, 2, 180, 190, 8, 8)
    case = Case(sizes, seen, kept, "TND", forms=forms, arguments=arguments, statistics=statistics)
    case.check(devices[-1], np.random.default_rng(mode))


def test_the_gradient_computes_huge_scores_as_the_forward_call_did(planner):
    """One rounding of such a score would change its weight from 1 to 0 or to infinity."""
    q, k = (np.random.default_rng(n).uniform(-1e6, 1e6, (1, 1, n, 40)) for n in (2, 9))
    ones = np.ones((1, 1, 2, 40))
    modes = [None, 0.3, 1.0, FAR, FAR, 1, "BNSD", 0, 0]
    outs = [Out((1, 1, 2, 8)), Out((1, 1, 2, 8)), None, Out(q.shape)]
    maxima, sums, _, out = result_of(planner, FIRST[0], q, k, k, None, None, None, *modes, *outs)
    given = [q, k, k, ones, None, None, None, maxima, sums, None, out, *modes]
    dv = result_of(planner, FIRST[1], *given, Out(q.shape), Out(k.shape), Out(k.shape), None)[2]
    winners = (q @ k.swapaxes(2, 3)).argmax(3).ravel()
    assert exact(dv)[0, 0, :, 0].tolist() == np.bincount(winners, minlength=9).tolist()


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        (FIRST[0], 'inputLayout is "NTD"', {"inputLayout": "NTD"}),
        (FIRST[0], "go with TND", {"inputLayout": "TND"}),
        (FIRST[0], "must divide", {"key": np.zeros((1, 5, 3, 4))}),
        (FIRST[0], "sparseMode is 7", {"sparseMode": 7}),
        (FIRST[0], "[2048, 2048]", {"sparseMode": 2}),
        (FIRST[0], "prefix has 1 entries", {"prefix": (2,)}),
        (FIRST[0], "prefix has the entry 6", {"prefix": (6,), "sparseMode": 5}),
        (FIRST[0], "does not broadcast", {"pse": np.zeros((1, 2, 2, 5))}),
        (FIRST[0], "rank 4", {"attenMask": np.zeros((2, 3, 5))}),
        (FIRST[0], "keepProb is 0", {"keepProb": 0.0}),
        (FIRST[0], "dropMask is null", {"dropMask": None}),
        (FIRST[0], "dropMask has 3 bytes", {"dropMask": np.zeros(3)}),
        (FIRST[0], "null or empty", {"softmaxOut": empty((1,), "FLOAT")}),
        (FIRST[1], "null or empty", {"pse": None}),
        (WITH_SINK[0], "pseType is 2", {"pseType": 2}),
        (WITH_SINK[0], "qStartIdx", {"qStartIdx": (1,)}),
        (NEWEST[0], "outDtype is 1", {"outDtype": 1}),
        (PACKED[0], "entry 0 of actualSeqQLen is 4", {"actualSeqQLen": (4,)}),
        (PACKED[0], "actualSeqKvLen has 2 entries", {"actualSeqKvLen": (2, 5)}),
        (PACKED[0], "pse is given", {"pse": np.zeros((1, 2, 3, 5))}),
        (PACKED[0], "softmaxLayout", {"softmaxLayout": "TND"}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)


def test_a_fixed_mask_that_is_not_causal_fails_the_task(planner):
    changes = {"attenMask": CAUSAL.read().T, "sparseMode": 2}
    assert_refused(planner, FIRST[0], "row 0 of attenMask", TASK_FAILED, **changes)
