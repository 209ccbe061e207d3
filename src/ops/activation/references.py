"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch
from torch.nn import functional

from support.references import Reference, Values, elementwise, image

aten = torch.ops.aten


def gelu(x, approximate):
    return functional.gelu(x, approximate="tanh" if approximate else "none")


def swi_glu(x, dim):
    gate, other = x.chunk(2, dim)
    return functional.silu(gate) * other


def ge_glu(x, dim, approximate, activate_left):
    left, right = x.chunk(2, dim)
    gate = gelu(left if activate_left else right, approximate)
    return gate * (right if activate_left else left), gate


def swi_glu_grad(gradient, x, dim):
    gate, other = x.chunk(2, dim)
    return torch.cat(
        [aten.silu_backward(gradient * other, gate), gradient * functional.silu(gate)], dim
    )


def ge_glu_backward(gradient, x, factor, dim, approximate, activate_left):
    order = 1 if activate_left else -1
    gate, other = x.chunk(2, dim)[::order]
    form = "tanh" if approximate else "none"
    halves = aten.gelu_backward(gradient * other, gate, approximate=form), gradient * factor
    return torch.cat(halves[::order], dim)


def ge_glu_backward_sample(size):
    gradient, x, dim = glu_backward_sample(size)
    return [gradient, x, gradient, dim, 1, False]


def prelu_sample(size):
    x = image(size)
    return [x, Values(x.dims[1:2])]


def prelu_backward(gradient, x, weight):
    for_input, terms = aten._prelu_kernel_backward(gradient, x, weight.view(-1, 1, 1))
    return for_input, terms.sum((0, 2, 3))


def glu_backward_sample(size):
    x = image(size)
    return [Values((*x.dims[:3], x.dims[3] // 2)), x, 3]


REFERENCES = {
    "Relu": elementwise(torch.relu),
    "Threshold": elementwise(torch.threshold),
    "Sigmoid": elementwise(torch.sigmoid),
    "Silu": elementwise(functional.silu),
    "Hardsigmoid": elementwise(functional.hardsigmoid),
    "Hardswish": elementwise(lambda x: x * functional.hardsigmoid(x), twin=functional.hardswish),
    "GeluV2": elementwise(gelu, approximate=0),
    "LeakyRelu": elementwise(functional.leaky_relu),
    "Elu": elementwise(aten.elu),
    "Softplus": elementwise(functional.softplus),
    "Mish": elementwise(functional.mish),
    "MishBackward": elementwise(aten.mish_backward),
    "Celu": elementwise(functional.celu),
    "LogSigmoid": elementwise(functional.logsigmoid),
    "LogSigmoidForward": elementwise(aten.log_sigmoid_forward),
    "Prelu": Reference(functional.prelu, prelu_sample),
    "PreluBackward": Reference(prelu_backward, lambda size: [image(size), *prelu_sample(size)]),
    "Glu": Reference(functional.glu, lambda size: [image(size), 1]),
    "GluBackward": Reference(aten.glu_backward, glu_backward_sample),
    "SwiGlu": Reference(swi_glu, lambda size: [image(size), -1], own_dtypes="ATen has no twin"),
    "SwiGluGrad": Reference(swi_glu_grad, glu_backward_sample, own_dtypes="ATen has no twin"),
    "GeGluV3Backward": Reference(
        ge_glu_backward, ge_glu_backward_sample, own_dtypes="ATen has no twin"
    ),
    "GeGluV3": Reference(
        ge_glu, lambda size: [image(size), 1, 1, True], own_dtypes="ATen has no twin"
    ),
}
