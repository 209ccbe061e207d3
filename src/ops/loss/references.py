"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import Reference, Values, indices, matrix, scaled

aten = torch.ops.aten
NONE, MEAN, SUM = 0, 1, 2
POSITIVE = (0.5, 2)


def with_total_weight(forward):
    """PyTorch leaves the total weight at 0 if there is no reduction."""

    def function(scores, target, weight, reduction, ignored):
        loss, _ = forward(scores, target, weight, reduction, ignored)
        return loss, forward(scores, target, weight, SUM, ignored)[1]

    return function


def rows(size):
    count, classes = 4 * size, 6
    return [
        Values((count, classes)),
        indices(count, classes),
        Values((classes,), POSITIVE),
        NONE,
        -100,
    ]


def pixels(size):
    batch, *sides = scaled(size, 1, 2, 2)
    target = indices((batch, *sides), 6)
    return [Values((batch, 6, *sides)), target, Values((6,), POSITIVE), NONE, -100]


def backward(forward_sample):
    def sample(size):
        scores, target, *rest = forward_sample(size)
        return [Values(target.shape), scores, target, *rest, Values((1,), POSITIVE)]

    return sample


REFERENCES = {
    "NLLLoss": Reference(
        with_total_weight(aten.nll_loss_forward),
        rows,
        twin=aten.nll_loss_forward,
        own_dtypes="Its tensors keep the table of its specification",
    ),
    "NLLLossBackward": Reference(aten.nll_loss_backward, backward(rows)),
    "NLLLoss2d": Reference(
        with_total_weight(aten.nll_loss2d_forward), pixels, twin=aten.nll_loss2d_forward
    ),
    "NLLLoss2dBackward": Reference(aten.nll_loss2d_backward, backward(pixels)),
    "MseLoss": Reference(aten.mse_loss, lambda size: [matrix(size), matrix(size), MEAN]),
}
