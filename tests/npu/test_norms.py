import pytest
import torch
import torch_npu
from torch.nn import functional

from comparison import assert_like_cpu, results_on

CLOSE = {"rtol": 1e-4, "atol": 1e-4}


def variable(*shape, dtype=torch.float32):
    return torch.randn(shape).to(dtype).requires_grad_()


@pytest.mark.parametrize("shape", [(4, 9, 40), (0, 9, 40), (9, 40)])
@pytest.mark.parametrize("weights", [0, 1, 2])
def test_layer_norm(shape, weights):
    affine = [variable(9, 40) for _ in range(weights)]
    assert_like_cpu(functional.layer_norm, variable(*shape), (9, 40), *affine, **CLOSE)


def test_layer_norm_of_a_frozen_input():
    affine = variable(40), variable(40)
    assert_like_cpu(functional.layer_norm, torch.randn(5, 40), (40,), *affine, **CLOSE)


@pytest.mark.parametrize("shape", [(3, 6), (2, 6, 5, 7)])
@pytest.mark.parametrize("weights", [0, 2])
def test_group_norm(shape, weights):
    affine = [variable(6) for _ in range(weights)]
    assert_like_cpu(functional.group_norm, variable(*shape), 2, *affine, **CLOSE)


def with_running_statistics(norm):
    return lambda x, mean, variance, *rest: (norm(x, mean, variance, *rest), mean, variance)


@pytest.mark.parametrize("shape", [(7, 3), (4, 3, 5), (4, 3, 5, 6), (2, 3, 2, 3, 4)])
@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("is_affine", [False, True])
def test_batch_norm(shape, training, is_affine):
    affine = [variable(3) if is_affine else None for _ in range(2)]
    arguments = variable(*shape), torch.randn(3), torch.rand(3) + 0.5, *affine, training, 0.3
    assert_like_cpu(with_running_statistics(functional.batch_norm), *arguments, **CLOSE)


def test_instance_norm():
    x, affine = variable(4, 3, 5, 6), (variable(3), variable(3))
    assert_like_cpu(functional.instance_norm, x, **CLOSE)
    norm = with_running_statistics(functional.instance_norm)
    assert_like_cpu(norm, x, torch.randn(3), torch.rand(3), *affine, **CLOSE)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize(
    "norm",
    [
        lambda x, *affine: functional.layer_norm(x, (8,), *affine),
        lambda x, *affine: functional.group_norm(x, 2, *affine),
        lambda x, *affine: functional.batch_norm(x, None, None, *affine, training=True),
    ],
)
def test_a_16_bit_input_with_float_weights(dtype, norm):
    """Each gradient sums 32 terms, any of which may be a rounding away from the CPU's."""
    eps = torch.finfo(dtype).eps
    arguments = variable(4, 8, 8, dtype=dtype), variable(8), variable(8)
    assert_like_cpu(norm, *arguments, rtol=4 * eps, atol=32 * eps)


def test_rms_norm():
    x, gamma = variable(3, 5, 16), variable(16)
    assert_like_cpu(functional.rms_norm, x, (16,), gamma, **CLOSE)
    fused = results_on("npu", lambda *both: torch_npu.npu_rms_norm(*both, 1e-6)[0], (x, gamma))
    expected = results_on("cpu", functional.rms_norm, (x, (16,), gamma, 1e-6))
    torch.testing.assert_close(fused, expected, **CLOSE)


def test_weight_norm():
    assert_like_cpu(torch._weight_norm, variable(4, 3, 5), variable(4, 1, 1), 0, **CLOSE)


def test_renorm():
    assert_like_cpu(torch.renorm, variable(6, 3, 5), 2, 0, 3.8, **CLOSE)
    assert_like_cpu(torch.Tensor.renorm_, torch.randn(6, 5), 1, -1, 4.5, **CLOSE)


def test_the_parts_of_a_synchronised_batch_norm():
    """Two halves of a batch stand for two devices."""
    x, dy, weight, bias = torch.randn(7, 3, 4) + 2, torch.randn(7, 3, 4), *torch.randn(2, 3)
    running = torch.zeros(3), torch.ones(3)
    y, *saved = torch.native_batch_norm(x, weight, bias, *running, True, 0.1, 1e-5)
    gradients = torch.ops.aten.native_batch_norm_backward(
        dy, x, weight, None, None, *saved, True, 1e-5, [True] * 3
    )

    x, dy, weight, bias = (each.npu() for each in (x, dy, weight, bias))
    ours = torch.zeros(3).npu(), torch.ones(3).npu()
    counts = torch.tensor([8.0, 20.0]).npu()
    own = [torch.batch_norm_stats(half, 1e-5) for half in x.split([2, 5])]
    stacked = map(torch.stack, zip(*own, strict=True))
    shared = torch.batch_norm_gather_stats_with_counts(x, *stacked, *ours, 0.1, 1e-5, counts)
    sums = torch.batch_norm_backward_reduce(dy, x, *shared, weight, True, True, True)
    dx = torch.batch_norm_backward_elemt(dy, x, *shared, weight, *sums[:2], counts.int())
    found = [torch.batch_norm_elemt(x, weight, bias, *shared, 1e-5), *ours, dx, *sums[2:]]
    torch.testing.assert_close([each.cpu() for each in found], [y, *running, *gradients], **CLOSE)
