"""The operators as functions that allocate their outputs. `rng` gives outputs a random layout."""

import numpy as np

from support.tensors import Ints, Scalar, Tensor, empty, tensor

NONE, MEAN, SUM = 0, 1, 2


def _tensor(values, dtype):
    return values if values is None or isinstance(values, Tensor) else tensor(values, dtype)


def softshrink(device, x, lambd=0.5, dtype="FLOAT", out_dtype=None, rng=None):
    x = _tensor(x, dtype)
    out = empty(x.dims, out_dtype or x.dtype, rng)
    device.call("Softshrink", x, Scalar(lambd), out)
    return out.read()


def hard_shrink_grad(device, grad, x, lambd=0.5, dtype="FLOAT", rng=None):
    grad, x = _tensor(grad, dtype), _tensor(x, dtype)
    out = empty(x.dims, x.dtype, rng)
    device.call("HardShrinkGrad", grad, x, float(lambd), out)
    return out.read()


def cast(device, x, source, target, rng=None):
    x = _tensor(x, source)
    out = empty(x.dims, target, rng)
    device.call("Cast", x, target, out)
    return out.read()


def nll_loss(
    device, x, target, reduction, weight=None, ignore=-100, dtype="FLOAT", rng=None, warns=False
):
    """Returns the loss and the total weight."""
    x, target, weight = _tensor(x, dtype), _tensor(target, "INT64"), _tensor(weight, dtype)
    out = empty(target.dims if reduction == NONE else (), x.dtype, rng)
    total = empty((), x.dtype, rng)
    name = "NLLLoss2d" if len(x.dims) == 4 else "NLLLoss"
    device.call(name, x, target, weight, reduction, ignore, out, total, warns=warns)
    return out.read(), total.read()


def nll_loss_backward(
    device, grad, x, target, weight, reduction, ignore, total, rng=None, **options
):
    out = empty(x.dims, x.dtype, rng)
    name = "NLLLoss2dBackward" if len(x.dims) == 4 else "NLLLossBackward"
    device.call(name, grad, x, target, weight, reduction, ignore, total, out, **options)
    return out.read()


def bicubic_arguments(grad, out, align=False, scales=(0, 0)):
    sides = grad.dims[1:3] if grad.format == "NHWC" else grad.dims[2:]
    return [grad, Ints(sides), Ints(out.dims), align, float(scales[0]), float(scales[1]), out]


def bicubic_backward(device, grad, input_size, align=False, scales=(0, 0), dtype="FLOAT", rng=None):
    grad = _tensor(grad, dtype)
    out = empty(input_size, grad.dtype, rng, format=grad.format)
    device.call("UpsampleBicubic2dBackward", *bicubic_arguments(grad, out, align, scales))
    return out.read()


def bicubic_backward_of_row(device, row, width, **options):
    grad = np.reshape(np.array(row, np.float64), (1, 1, 1, -1))
    return bicubic_backward(device, grad, (1, 1, 1, width), **options).ravel()
