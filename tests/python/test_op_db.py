"""PyTorch's own sample inputs give the same results, gradients and errors when accelerated."""

import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db

from support.acceleration import assert_unchanged, served

# Each entry of op_db, and kernels of ours that its samples must reach.
ENTRIES = {
    "nn.functional.softshrink": {"softshrink", "softshrink_backward"},
    "nn.functional.hardshrink": {"hardshrink", "hardshrink_backward"},
    "nn.functional.interpolate.bicubic": {"upsample_bicubic2d", "upsample_bicubic2d_backward"},
    "nn.functional.interpolate.bilinear": {"upsample_bilinear2d", "upsample_bilinear2d_backward"},
    "nn.functional.interpolate.nearest": {"upsample_nearest2d", "upsample_nearest2d_backward"},
    "nn.functional.upsample_bilinear": {"upsample_bilinear2d"},
    "nn.functional.upsample_nearest": {"upsample_nearest2d"},
    "nn.functional.nll_loss": {"nll_loss_forward", "nll_loss_backward", "nll_loss2d_backward"},
    "nn.functional.cross_entropy": {"_log_softmax", "nll_loss_forward", "nll_loss2d_forward"},
    "nn.functional.softmin": {"_softmax"},
    "softmax": {"_softmax", "_softmax_backward_data"},
    "softmax.with_dtype": set(),
    "log_softmax": {"_log_softmax", "_log_softmax_backward_data"},
    "log_softmax.with_dtype": set(),
    "_softmax_backward_data": {"_softmax_backward_data"},
}
OPERATORS = {entry.full_name: entry for entry in op_db}


def check_sample(operator, sample, gradients):
    def run(given, arguments, options):
        return operator(given, *arguments, **options)

    def gradient(given, arguments, options):
        if "shrink" in operator.name:  # PyTorch's gradient at a NaN depends on its position.
            given = given.detach().clone().masked_fill_(given.isnan(), 1)
        given = given.detach().requires_grad_()
        result = run(given, arguments, options)
        weights = torch.arange(result.numel()).view(result.shape) % 7 - 2
        return torch.autograd.grad(result, given, weights.to(result.dtype))

    reached = set()
    for function in [run, gradient] if gradients else [run]:
        reached |= served(assert_unchanged(function, sample.input, sample.args, sample.kwargs))
    return reached


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize("name", ENTRIES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16, torch.float64])
def test_samples(name, dtype):
    operator = OPERATORS[name]
    torch.manual_seed(0)
    reached = set()
    for sample in operator.reference_inputs("cpu", dtype):
        # A 16-bit chain of operators rounds at each link, which no one tolerance describes.
        gradients = dtype.itemsize > 2 or ("softm" not in name and "entropy" not in name)
        reached |= check_sample(operator, sample, gradients)
        reached |= check_sample(operator, sample.noncontiguous(), gradients)
    if dtype == torch.float32:
        assert reached >= ENTRIES[name]


@pytest.mark.parametrize("name", [n for n in ENTRIES if OPERATORS[n].error_inputs_func])
def test_errors(name):
    for case in OPERATORS[name].error_inputs("cpu"):
        sample = case.sample_input
        with pytest.raises(case.error_type):
            OPERATORS[name](sample.input, *sample.args, **sample.kwargs)
        check_sample(OPERATORS[name], sample, gradients=False)
