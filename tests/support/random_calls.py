"""Seeded random calls of ATen operators, good and bad, with and without accelerate()."""

import math
import random
from collections import Counter

import torch

from support.acceleration import assert_unchanged, served

aten = torch.ops.aten
FLOATS = [torch.float32] * 3 + [torch.float16, torch.bfloat16, torch.float64]


class Draw(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        torch.manual_seed(seed)
        self.dtype = self.choice(FLOATS)
        self.layout = self.choice(["plain", "plain", "channels last", "any"])
        self.special = self.random() < 0.15

    def shape(self, rank):
        while True:
            shape = [self.choice([1, 1, 2, 3, 5, 8, 17, 40, 67]) for _ in range(rank)]
            if math.prod(shape) < 40_000:
                return shape

    def tensor(self, shape, special=(math.nan, math.inf, -math.inf)):
        values = (torch.randn(shape) * 2).to(self.dtype)
        if self.special and special:
            values.view(-1)[self.randrange(values.numel())] = self.choice(special)
        return self.laid_out(values)

    def laid_out(self, values):
        rank = values.dim()
        if self.layout == "channels last" and rank == 4:
            return values.contiguous(memory_format=torch.channels_last)
        if self.layout != "any" or rank == 0:
            return values
        order = self.sample(range(rank), rank)
        gaps = self.choice([1, 1, 2])
        spread = torch.empty_permuted((*values.shape, gaps), (*order, rank), dtype=values.dtype)
        spread = spread[..., 0].copy_(values)
        if self.random() < 0.2:
            spread = spread.narrow(self.randrange(rank), 0, 1).expand(values.shape)
        return spread


def check(name, seed, arguments):
    try:
        return assert_unchanged(getattr(aten, name).default, *arguments)
    except AssertionError as failure:
        shown = [(a.dtype, a.shape, a.stride()) if torch.is_tensor(a) else a for a in arguments]
        failure.add_note(f"seed {seed}: {name}{shown}")
        raise


def check_random_calls(name, make_call):
    ways = Counter()
    for seed in range(120):
        ways[name in served(check(name, seed, make_call(Draw(seed))))] += 1
    assert ways[True] >= 10
    assert ways[False] >= 10


def spoilt(draw, value):
    """Another value of the same type, which is seldom a valid one."""
    if torch.is_tensor(value):
        other = [torch.float16, torch.float32, torch.int32, torch.int64, torch.uint8]
        choices = [value.to(draw.choice(other)), value[None], value[None][:0]]
        if value.dim() > 0:
            choices += [value[0], value[:0], value[..., :0], torch.cat([value, value], -1)]
        if not value.is_floating_point():
            choices += [value - 3, value + 50]
        return draw.choice(choices)
    if value is None or (isinstance(value, list) and all(isinstance(v, bool) for v in value)):
        return value
    if isinstance(value, list):
        return draw.choice([value[1:], [*value, 1], [*value[:-1], 0], [*value[:-1], -1]])
    if isinstance(value, bool):
        return not value
    if isinstance(value, torch.dtype):
        return torch.float64
    return draw.choice([-9, 7, 100_000] if isinstance(value, int) else [-1.5, 0.0, None])


def check_spoilt_calls(name, make_call):
    for seed in range(120):
        draw = Draw(seed)
        draw.special = False
        arguments = make_call(draw)
        place = draw.randrange(len(arguments))
        arguments[place] = spoilt(draw, arguments[place])
        check(name, seed, arguments)
