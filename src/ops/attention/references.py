"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import math

import numpy as np
import torch

from support.philox import keep_bits
from support.references import Reference, Values, indices, scaled
from support.runner import OPERATORS


def attention(query, keys, values, shift, hidden, query_lengths, key_lengths, heads, scale, *_):
    """For the sample's modes: the layout BSND, one head of keys, and a band that hides nothing."""
    query, key, value = (each.transpose(1, 2) for each in (query, keys[0], values[0]))
    scores = (query @ key.mT * scale + shift).masked_fill(hidden, -math.inf)
    scores[..., key_lengths[0] :] = -math.inf
    return (scores.softmax(3) @ value).transpose(1, 2), scores.logsumexp(3, keepdim=True)


def sample(size):
    queries, keys, depth = scaled(size, 3, 5, 4)
    heads = [Values((1, queries, 2, depth), (-1, 1)), *[[Values((1, keys, 1, depth))]] * 2]
    hidden = np.eye(queries, keys, dtype=bool)
    limits = [Values((1, 2, queries, keys)), hidden, (queries,), (keys - 1,)]
    return [*heads, *limits, 2, 0.5, keys + 4, keys + 4, "BSND", 1, 0, 0, 0, 0, True, 0, 0]


def flash_weights(given, statistics=None):
    """For the samples' modes: one sample or sequence, one head of keys, and sparseMode 1. Returns
    the scores' maxima and sums, the weights, and the factors of dropout, by head and query."""
    query, key = (by_head(given[name]) for name in ("query", "key"))
    pse = 0 if given["pse"] is None else given["pse"][0]
    scores = ((query @ key.mT + pse) * given["scaleValue"]).masked_fill(
        given["attenMask"], -math.inf
    )
    sink = given.get("sink")
    sink = torch.full((len(query),), -math.inf) if sink is None else sink
    logits = torch.cat([scores, sink[:, None, None].expand(*scores.shape[:2], 1)], 2)
    maxima = logits.amax(2, keepdim=True)
    maxima, sums = statistics or (maxima, (logits - maxima).exp().sum(2, keepdim=True))
    if given["dropMask"] is None:
        bits = keep_bits(scores.numel(), 1 - given["keepProb"], given["seed"], given["offset"])
    else:
        mask = given["dropMask"].numpy().astype(np.uint8)
        bits = np.unpackbits(mask, count=scores.numel(), bitorder="little")
    factors = torch.from_numpy(bits).reshape(scores.shape).to(scores.dtype) / given["keepProb"]
    return maxima, sums, (logits - maxima).exp() / sums, factors


def by_head(values):
    """From BSND or TND to [N, S, D]."""
    return values.flatten(0, -3).transpose(0, 1)


def laid_out_as(model, values):
    return values.transpose(0, 1).reshape(*model.shape[:-1], -1)


def flash_attention(given):
    maxima, sums, weights, factors = flash_weights(given)
    out = laid_out_as(given["query"], weights[..., :-1] * factors @ by_head(given["value"]))
    statistics = [each.expand(-1, -1, 8)[None] for each in (maxima, sums)]
    if given["inputLayout"] == "TND":
        statistics = [each.reshape(*out.shape[:2], 8) for each in statistics]
    return *statistics, None, out


def flash_gradients(given):
    """From the given statistics and result, which are random. The tests of attention compare the
    gradients of true ones with autograd's."""
    names = ("query", "key", "value", "dy", "attentionIn")
    query, key, value, dy, out = (by_head(given[name]) for name in names)
    statistics = [
        given[n].reshape(len(query), -1, 8)[..., :1] for n in ("softmaxMax", "softmaxSum")
    ]
    _, _, weights, factors = flash_weights(given, statistics)
    weights, sink_weights = weights[..., :-1], weights[..., -1:]
    means = (dy * out).sum(2, keepdim=True)
    scores = weights * (dy @ value.mT * factors - means) * given["scaleValue"]
    gradients = (
        laid_out_as(given["query"], scores @ key),
        laid_out_as(given["key"], (scores.mT @ query).sum(0, keepdim=True)),
        laid_out_as(given["value"], ((weights * factors).mT @ dy).sum(0, keepdim=True)),
        None if given["pse"] is None else scores[None],
    )
    if "sink" not in given:
        return gradients
    return *gradients, None if given["sink"] is None else -(sink_weights * means).sum((1, 2))


def flash_sample(size, is_packed, draws_mask):
    """Every argument of every form, by name."""
    queries, keys, depth = scaled(size, 3, 5, 4)
    batch = () if is_packed else (1,)
    query, key = (
        Values((*batch, queries, 2, depth), (-1, 1)),
        Values((*batch, keys, 1, depth), (-1, 1)),
    )
    statistic = Values((queries, 2, 8) if is_packed else (1, 2, queries, 8), (2, 4))
    return {
        **dict.fromkeys(["query", "dy", "attentionIn"], query),
        **dict.fromkeys(["key", "value"], key),
        **dict.fromkeys(["softmaxMax", "softmaxSum"], statistic),
        **dict.fromkeys(["prefix", "qStartIdx", "kvStartIdx"], ()),
        **dict.fromkeys(["preTokens", "nextTokens", "innerPrecise", "outDtype"], 0),
        **dict.fromkeys(["sparseMode", "pseType"], 1),
        **dict.fromkeys(["softmaxIn", "softmaxLayout"]),
        "pse": None if is_packed else Values((1, 2, queries, keys)),
        "dropMask": None if draws_mask else indices(math.ceil(2 * queries * keys / 8), 256),
        "attenMask": np.eye(queries, keys, dtype=bool),
        "sink": Values((2,)),
        "actualSeqQLen": (queries,) if is_packed else (),
        "actualSeqKvLen": (keys,) if is_packed else (),
        "scaleValue": 0.5,
        "keepProb": 0.75,
        "headNum": 2,
        "inputLayout": "TND" if is_packed else "BSND",
        "seed": 7,
        "offset": 12,
    }


def flash(name, function, is_packed=False):
    names = [p.name for p in OPERATORS[name].planned.values() if not p.is_result]

    def own_sample(size):
        arguments = flash_sample(size, is_packed, draws_mask="seed" in names)
        return [arguments[name] for name in names]

    return name, Reference(
        lambda *values: function(dict(zip(names, values, strict=True))),
        own_sample,
        at_least_float=("softmaxMax", "softmaxSum"),
        own_dtypes="PyTorch has no operator with these statistics",
    )


REFERENCES = dict(
    [
        ("FusedInferAttentionScoreV2", Reference(attention, sample)),
        flash("FlashAttentionScoreV3", flash_attention),
        flash("FlashAttentionScoreV4", flash_attention),
        flash("FlashAttentionVarLenScoreV4", flash_attention, is_packed=True),
        flash("FlashAttentionScoreGradV3", flash_gradients),
        flash("FlashAttentionScoreGradV4", flash_gradients),
        flash("FlashAttentionUnpaddingScoreGradV4", flash_gradients, is_packed=True),
    ]
)
