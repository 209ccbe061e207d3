"""Philox4x32-10 in NumPy, and the values that docs/operators/random.md makes from it."""

import numpy as np

LOW = np.uint64(2**32 - 1)
HALF = np.uint64(32)


def philox(counter, key):
    """Four words from a counter of four and a key of two. The counter's may be arrays."""
    x = [np.asarray(word, np.uint64) for word in counter]
    for step in range(10):
        first, second = x[0] * np.uint64(0xD2511F53), x[2] * np.uint64(0xCD9E8D57)
        k0 = np.uint64((key[0] + step * 0x9E3779B9) % 2**32)
        k1 = np.uint64((key[1] + step * 0xBB67AE85) % 2**32)
        x = [(second >> HALF) ^ x[1] ^ k0, second & LOW, (first >> HALF) ^ x[3] ^ k1, first & LOW]
    return np.stack(x, -1).astype("<u4")


def words(count, seed, offset):
    def halves(number):
        return number % 2**32, number % 2**64 >> 32

    blocks = np.arange((count + 3) // 4, dtype=np.uint64)
    return philox([blocks & LOW, blocks >> HALF, *halves(offset)], halves(seed)).ravel()[:count]


def draws(count, seed, offset):
    return words(2 * count, seed, offset).view("<u8")


def fractions(count, seed, offset):
    return (draws(count, seed, offset) >> np.uint64(12)) / 2.0**52


def integers(count, low, high, seed, offset):
    pairs = draws(2 * count, seed, offset).astype(object)
    return (low + ((pairs[0::2] + (pairs[1::2] << 64)) * (high - low) >> 128)).astype(np.int64)


def normals(count, seed, offset):
    pairs = fractions(count + count % 2, seed, offset)
    radius, angle = np.sqrt(-2 * np.log1p(-pairs[0::2])), 2 * np.pi * pairs[1::2]
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], -1).ravel()[:count]


def keep_bits(count, probability, seed, offset):
    return words(count, seed, offset).astype(np.int64) >= int(probability * 2**32)
