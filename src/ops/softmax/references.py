"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import Reference, Values, matrix, scaled

aten = torch.ops.aten


def backward(function, domain):
    return Reference(
        lambda grad, output, dim: function(grad, output, dim, grad.dtype),
        lambda size: [matrix(size), matrix(size, domain), 1],
    )


def cross_entropy(logits, labels):
    logarithms = logits.log_softmax(1)
    return -(labels * logarithms).sum(1), logarithms.exp() - labels


def logits_and_labels(size):
    dims = scaled(size, 3, 4)
    return [Values(dims), Values(dims, (0.1, 1), then=lambda v: v / v.sum(1, keepdims=True))]


REFERENCES = {
    "Softmax": Reference(torch.softmax, lambda size: [matrix(size), 1]),
    "LogSoftmax": Reference(torch.log_softmax, lambda size: [matrix(size), 1]),
    "SoftmaxBackward": backward(aten._softmax_backward_data, (0, 1)),
    "LogSoftmaxBackward": backward(aten._log_softmax_backward_data, (-6, 0)),
    "SoftmaxCrossEntropyWithLogits": Reference(
        cross_entropy, logits_and_labels, own_dtypes="ATen has no twin"
    ),
}
