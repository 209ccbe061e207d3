"""The element-wise losses and CTC, where their samples do not reach."""

import math

import numpy as np
import pytest
import torch

from support.bounds import DOUBLE_UNIT, UNIT, assert_within
from support.samples import Out, assert_refused, result_of
from support.tensors import equal, tensor

NONE, MEAN = 0, 1
FAILED_TASK = 100000


def expect(out, *values):
    """Each has taken an exponential or a logarithm, and a few products."""
    expected = torch.tensor(values, dtype=torch.float64)
    assert_within(out, expected, 8 * UNIT * expected.abs())


def test_confident_logits_keep_their_small_losses(device):
    x, y = [20, -20, 1000], [1, 0, 0]
    name, tiny = "BinaryCrossEntropyWithLogits", math.exp(-20)
    expect(result_of(device, name, x, y, None, None, NONE, Out((3,))), tiny, tiny, 1000)
    gradient = result_of(device, f"{name}Backward", [1], x, y, None, None, NONE, Out((3,)))
    expect(gradient, -tiny, tiny, 1)
    expect(result_of(device, "SoftMarginLoss", x, [1, -1, -1], NONE, Out((3,))), tiny, tiny, 1000)


def test_probabilities_at_the_ends(device):
    x, y = [0, 1, 0, 1, 2.0**-40, 1.5], [1, 0, 0, 1, 0, 1]
    out = result_of(device, "BinaryCrossEntropy", x, y, None, NONE, Out((6,)))
    expect(out, 100, 100, 0, 0, 2.0**-40, np.nan)


def test_a_target_of_zero_adds_nothing_to_the_divergence(device):
    equal(result_of(device, "KlDiv", [-2], [0], NONE, False, Out((1,))).read(), [0])
    gradient = result_of(device, "KlDivTargetBackward", [1], [-2], [0], NONE, False, Out((1,)))
    equal(gradient.read(), [0])


def test_a_gradient_has_the_shape_of_the_terms_or_of_its_tensor(planner):
    arguments = [4], [1, 2], [[0, 0], [3, 0]], MEAN
    equal(result_of(planner, "MseLossBackward", *arguments, Out((2, 2))).read(), [[2, 4], [-4, 4]])
    equal(result_of(planner, "MseLossBackward", *arguments, Out((2,))).read(), [-2, 8])


def test_ctc_counts_paths_and_fills_log_alpha(device):
    """Of the four paths over two steps, three spell the label once, and none spells it twice."""
    log_probs, labels = np.full((3, 2, 2), math.log(0.5)), tensor([1, 1, 1], "INT32")
    arguments = log_probs, labels, (2, 2), (1, 2), 0, True
    losses, log_alpha = result_of(device, "CtcLoss", *arguments, Out((2,)), Out((2, 3, 8)))
    expect(losses, math.log(4 / 3), np.inf)
    assert (log_alpha.read()[:, 2] == -np.inf).all()
    assert (log_alpha.read()[:, :, 5:] == -np.inf).all()


@pytest.mark.parametrize(("classes", "labels"), [(5, 30), (150, 4), (2100, 2)])
def test_ctc_over_more_steps_than_are_read_at_once(device, classes, labels):
    rng, steps = np.random.default_rng(0), 90
    log_probs = torch.from_numpy(rng.normal(size=(steps, 3, classes))).log_softmax(2)
    targets = rng.integers(1, classes, (3, labels))
    lengths = (steps, 67, 13), (labels, labels - 1, 1)
    given = [log_probs.numpy(), tensor(targets, "INT64"), *lengths]
    outputs = Out((3,)), Out((3, steps, 2 * labels + 1))
    losses, log_alpha = result_of(device, "CtcLoss", *given, 0, False, *outputs, dtype="DOUBLE")
    arguments = [np.ones(3), *given, losses, log_alpha, 0, False, Out(log_probs.shape)]
    gradient = result_of(device, "CtcLossBackward", *arguments, dtype="DOUBLE")
    expected, _ = torch.ops.aten._ctc_loss(
        log_probs.requires_grad_(), torch.from_numpy(targets), *lengths
    )
    expected.sum().backward()
    # Each side rounds a few times in each step, and no logarithm is far beyond the greatest loss.
    error = 8 * steps * DOUBLE_UNIT * expected.max().item()
    assert_within(losses, expected.detach(), error)
    assert_within(gradient, log_probs.grad, 2 * error)


@pytest.mark.parametrize(
    ("name", "words", "changes"),
    [
        ("L1Loss", "reduction is 3", {"reduction": 3}),
        ("SmoothL1Loss", "beta is -1", {"beta": -1.0}),
        ("MseLossBackward", "gradInput has shape [6]", {"gradInput": Out((6,))}),
        ("CtcLoss", "blank is 4", {"blank": 4}),
        ("CtcLoss", "inputLengths[1] is 6", {"inputLengths": (5, 6)}),
        ("CtcLoss", "targetLengths has 1 entries", {"targetLengths": (2,)}),
        ("CtcLoss", "adds up to more", {"targets": np.ones(3, int)}),
        ("CtcLoss", "logAlpha has shape [2, 5, 4]", {"logAlpha": Out((2, 5, 4))}),
    ],
)
def test_refusals(planner, name, words, changes):
    assert_refused(planner, name, words, **changes)


@pytest.mark.parametrize("name", ["CtcLoss", "CtcLossBackward"])
@pytest.mark.parametrize("label", [-1, 4])
def test_a_label_that_is_no_class_fails_the_task(planner, name, label):
    words = f"label 0 of sequence 1 in targets is {label}"
    assert_refused(planner, name, words, FAILED_TASK, targets=np.array([1, 1, label, 1]))


def test_refusals_of_multilabel_margin_loss(planner):
    name = "MultilabelMarginLoss"
    assert_refused(planner, name, "[C] or [N, C]", self=np.ones((2, 2, 2)))
    assert_refused(planner, name, "at least one class", self=np.ones((2, 0)))
    assert_refused(planner, name, "target has shape [3]", target=tensor([0, 1, 2], "INT64"))
    assert_refused(planner, name, "isTarget has shape [0]", isTarget=Out((0,)))
    for label in (-2, 6):
        target = tensor(np.full((4, 6), label), "INT64")
        assert_refused(planner, name, f"of target is {label}", FAILED_TASK, target=target)
