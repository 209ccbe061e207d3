import pytest
import torch

from comparison import assert_like_cpu

ADAM_OPTIONS = [{}, {"amsgrad": True, "maximize": True, "weight_decay": 0.1}]
SGD_OPTIONS = [
    {"momentum": 0.9, "dampening": 0.3},
    {"momentum": 0.9, "nesterov": True, "maximize": True, "weight_decay": 0.1},
]


def parameters_and_gradients():
    shapes = [(33, 5), (7,), ()]
    values = [torch.randn(shape) for shape in shapes]
    return values, [[torch.randn(shape) / (step + 1) for shape in shapes] for step in range(4)]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, each) for kind in (torch.optim.Adam, torch.optim.AdamW) for each in ADAM_OPTIONS),
        *((torch.optim.SGD, each) for each in SGD_OPTIONS),
    ],
)
def test_a_fused_optimiser(kind, options):
    def train(parameters, steps):
        optimiser = kind(parameters, lr=0.1, fused=True, **options)
        for gradients in steps:
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient
            optimiser.step()
        return parameters

    assert_like_cpu(train, *parameters_and_gradients())


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (torch.optim.SGD, {"foreach": False}),
        (torch.optim.SGD, {"fused": True, "momentum": 0.9}),
        (torch.optim.Adam, {"fused": True}),
    ],
)
def test_loss_scaling_skips_a_step_that_overflows(kind, options):
    def train(values, steps):
        parameters = [value.requires_grad_() for value in values]
        optimiser = kind(parameters, lr=0.1, **options)
        scaler = torch.amp.GradScaler(values[0].device.type, 1024.0, growth_interval=2)
        scales = []
        for gradients in steps:
            optimiser.zero_grad()
            pairs = zip(parameters, gradients, strict=True)
            scaler.scale(sum((p * gradient).sum() for p, gradient in pairs)).backward()
            scaler.step(optimiser)
            scaler.update()
            scales.append(scaler.get_scale())
        assert scales == [1024, 512, 512, 1024]
        return [parameter.detach() for parameter in parameters]

    values, steps = parameters_and_gradients()
    steps[1][1][3] = torch.inf
    assert_like_cpu(train, values, steps)
