"""A tensor whose storage lacks some of its elements raises, and is neither read nor written."""

import pytest
import torch
from torch.nn import functional

import foothill
from foothill.torch import Calls, accelerate

aten = torch.ops.aten
VIEWS = {
    "whole": lambda x: x,
    "with an offset": lambda x: x[2:],
    "with gaps": lambda x: x[1:, 1::2],
    "transposed": lambda x: x.T,
    "repeated": lambda x: x[-1].expand(5, 6),
    "negated": lambda x: torch._neg_view(x[2:]),
}


def on_storage_of(elements, view, dtype=torch.float32):
    """Each view ends at the last of 24 elements."""
    base = torch.ones(4, 6, dtype=dtype)
    tensor = view(base)
    base.untyped_storage().resize_(elements * dtype.itemsize)
    return tensor


# The tensors are made inside the calls, because pytest would read an argument to print it.
@pytest.mark.parametrize("elements", [0, 1, 23])
@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_the_plain_functions(view, elements):
    whole = view(torch.ones(4, 6)).clone()
    refusal = f"needs 96 bytes, but its storage has {4 * elements}" if elements else "has no memory"
    with pytest.raises(ValueError, match=f"input {refusal}"):
        foothill.softmax(on_storage_of(elements, view))
    with pytest.raises(ValueError, match=f"out {refusal}"):
        foothill.softmax(whole, out=on_storage_of(elements, view))
    with pytest.raises(ValueError, match=f"other {refusal}"):
        foothill.muls(whole, on_storage_of(elements, lambda x: x[-1, -1]))
    torch.testing.assert_close(foothill.softmax(on_storage_of(24, view)), whole.softmax(-1))


CALLS = {
    "softshrink": functional.softshrink,
    "softshrink by a bool": lambda x: functional.softshrink(x, True),
    "softshrink_backward": lambda x: aten.softshrink_backward(torch.ones_like(x), x, 0.5),
    "softmax": lambda x: x.softmax(1),
    "nll_loss": lambda x: functional.nll_loss(x, torch.zeros(len(x), dtype=torch.int64)),
}


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=["served", "left"])
@pytest.mark.parametrize("view", list(VIEWS.values())[:-1], ids=list(VIEWS)[:-1])
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_the_accelerated_kernels(call, view, dtype):
    expected = call(on_storage_of(24, view, dtype))
    with accelerate():
        for elements in (0, 1, 23):
            with pytest.raises(RuntimeError, match="its storage has no memory for"):
                call(on_storage_of(elements, view, dtype))
        torch.testing.assert_close(call(on_storage_of(24, view, dtype)), expected)


def test_targets_and_weights():
    scores, target = torch.ones(6, 6), torch.zeros(6, dtype=torch.int64)
    with accelerate():
        with pytest.raises(RuntimeError, match="argument 2 has"):
            functional.nll_loss(scores, on_storage_of(0, lambda x: x[1], torch.int64))
        with pytest.raises(RuntimeError, match="argument 3 has"):
            functional.nll_loss(scores, target, on_storage_of(0, lambda x: x[1]))


def test_what_is_never_read_needs_no_memory():
    def gradient():
        one, scores = torch.tensor(1.0), on_storage_of(0, lambda x: x[2:])
        return aten.nll_loss_backward(one, scores, torch.tensor([0, 5]), None, 1, -100, one)

    expected = gradient()
    with accelerate() as acceleration:
        assert torch.equal(gradient(), expected)
        assert functional.softshrink(on_storage_of(0, lambda x: x[2:2])).shape == (0, 6)
    assert acceleration.report()["aten::nll_loss_backward"] == Calls(0, 1)
    assert foothill.softshrink(on_storage_of(0, lambda x: x[2:2])).shape == (0, 6)
