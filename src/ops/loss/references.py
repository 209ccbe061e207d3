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


def probabilities(size):
    """None is 0 or 1, where a small change would leave the domain."""
    return Values(matrix(size).dims, (0, 1), lambda values: values * 0.75 + 0.125)


def up_to_one(size):
    return matrix(size, (0, 1))


def weights(size):
    return matrix(size, POSITIVE)


def loss(function, tensors, *options, **keys):
    """Each of `tensors` makes one from a size. The other arguments are `options`."""
    return Reference(function, lambda size: [*(make(size) for make in tensors), *options], **keys)


def gradient(function, tensors, *options, **keys):
    """The sample starts with the gradient of a mean, which has rank 0."""
    sample = loss(function, tensors, *options).sample
    return Reference(function, lambda size: [Values((), POSITIVE), *sample(size)], **keys)


def by_autograd(forward, place=0):
    """The gradient of `forward` for its argument in that place."""

    def function(grad_output, *arguments):
        wanted = arguments[place].detach().requires_grad_()
        result = forward(*arguments[:place], wanted, *arguments[place + 1 :])
        return torch.autograd.grad(result, wanted, grad_output)[0]

    return function


def kl_div(log_probabilities, target, reduction, log_target):
    return aten.kl_div(log_probabilities, target, reduction, log_target=log_target)


def sequences(size):
    steps, batch, classes, labels = 5, 2 * size, 4, 2
    targets = 1 + indices((batch, labels), classes - 1)
    return [Values((steps, batch, classes), (-3, 0)), targets, (steps,) * batch, (labels,) * batch]


def ctc_gradient_sample(size):
    log_probs, targets, *lengths = sequences(size)
    steps, batch, _ = log_probs.dims
    log_alpha = Values((batch, steps, 2 * targets.shape[1] + 1), (-4, -1))
    losses = Values((batch,), POSITIVE)
    return [losses, log_probs, targets, *lengths, losses, log_alpha, 0, False]


PAIR = (matrix, matrix)
LOGITS = (matrix, up_to_one, weights, weights)
PROBABILITIES = (probabilities, probabilities, weights)
COMPOSED = "PyTorch composes it from operators that take them, but a loss is real"
NO_COMPLEX = {"COMPLEX64 COMPLEX128": COMPOSED}
NO_INTEGERS = {"INT8 UINT8 INT16 INT32 INT64": "The loss itself takes none"}


def labelled_scores(size):
    scores = matrix(size)
    return [scores, indices(scores.dims, scores.dims[1] + 1) - 1, MEAN]


REFERENCES = {
    "MultilabelMarginLoss": Reference(
        lambda x, target, mode: aten.multilabel_margin_loss_forward(x, target.long(), mode),
        labelled_scores,
    ),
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
    "MseLossBackward": gradient(aten.mse_loss_backward, PAIR, MEAN, lacks=NO_INTEGERS),
    "L1Loss": loss(aten.l1_loss, PAIR, MEAN, lacks={"COMPLEX32 COMPLEX64 COMPLEX128": COMPOSED}),
    "L1LossBackward": gradient(
        by_autograd(aten.l1_loss), PAIR, MEAN, own_dtypes="ATen has no twin"
    ),
    "SmoothL1Loss": loss(aten.smooth_l1_loss, PAIR, MEAN, 1.5),
    "SmoothL1LossBackward": gradient(
        aten.smooth_l1_loss_backward, PAIR, MEAN, 1.5, lacks=NO_INTEGERS
    ),
    "SoftMarginLoss": loss(aten.soft_margin_loss, PAIR, NONE, lacks=NO_COMPLEX),
    "SoftMarginLossBackward": gradient(
        aten.soft_margin_loss_backward, PAIR, MEAN, lacks=NO_COMPLEX
    ),
    "BinaryCrossEntropy": loss(aten.binary_cross_entropy, PROBABILITIES, NONE),
    "BinaryCrossEntropyBackward": gradient(aten.binary_cross_entropy_backward, PROBABILITIES, MEAN),
    "BinaryCrossEntropyWithLogits": loss(aten.binary_cross_entropy_with_logits, LOGITS, NONE),
    "BinaryCrossEntropyWithLogitsBackward": gradient(
        by_autograd(aten.binary_cross_entropy_with_logits), LOGITS, MEAN
    ),
    "KlDiv": loss(kl_div, (matrix, up_to_one), NONE, False),
    "KlDivBackward": gradient(by_autograd(kl_div), (matrix, up_to_one), MEAN, False),
    "KlDivTargetBackward": gradient(by_autograd(kl_div, 1), (matrix, probabilities), MEAN, False),
    "CtcLoss": Reference(aten._ctc_loss, lambda size: [*sequences(size), 0, False]),
    "CtcLossBackward": Reference(aten._ctc_loss_backward, ctc_gradient_sample),
}
