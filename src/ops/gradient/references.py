"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import elementwise

aten = torch.ops.aten


def gelu_backward(gradient, x, approximate="tanh"):
    return aten.gelu_backward(gradient, x, approximate=approximate)


def hardsigmoid_backward(gradient, x):
    """PyTorch's sixth is a float32, whatever the tensors are."""
    return torch.where(x.abs() < 3, gradient / 6, 0)


# PyTorch's answer for a NaN in x depends on its place in the tensor, so these spell it out.
def hardtanh_backward(gradient, x, low, high):
    return torch.where((x <= low) | (x >= high), 0, gradient)


def hardswish_backward(gradient, x):
    return torch.where(x < -3, 0, torch.where(x > 3, gradient, gradient * (x / 3 + 0.5)))


def hardswish_backward_v2(gradient, x):
    return torch.where(x <= -3, 0, torch.where(x >= 3, gradient, gradient * (x / 3 + 0.5)))


REFERENCES = {
    "ThresholdBackward": elementwise(aten.threshold_backward),
    "HardtanhBackward": elementwise(hardtanh_backward, twin=aten.hardtanh_backward),
    "LeakyReluBackward": elementwise(aten.leaky_relu_backward, selfIsResult=False),
    "EluBackward": elementwise(aten.elu_backward, isResult=False),
    "SoftplusBackward": elementwise(aten.softplus_backward),
    "SigmoidBackward": elementwise(aten.sigmoid_backward),
    "TanhBackward": elementwise(aten.tanh_backward),
    "LogSigmoidBackward": elementwise(
        aten.log_sigmoid_backward, buffer=(0, 1), finite_only="The buffer lies between 0 and 1"
    ),
    "SiluBackward": elementwise(aten.silu_backward),
    "HardsigmoidBackward": elementwise(hardsigmoid_backward, twin=aten.hardsigmoid_backward),
    "HardswishBackward": elementwise(hardswish_backward, twin=aten.hardswish_backward),
    "HardswishBackwardV2": elementwise(hardswish_backward_v2, twin=aten.hardswish_backward),
    "GeluBackward": elementwise(gelu_backward),
    "GeluBackwardV2": elementwise(
        gelu_backward,
        approximate="none",
        finite_only="Far below 0 the slope underflows to 0, which an infinite gradient shows",
    ),
}
