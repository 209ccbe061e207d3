"""Whole models train and generate on `npu` as they do on PyTorch's CPU."""

import functools

import pytest
import torch

from models import MODELS, gpt2, llama, t5, whisper
from ties import recorded_branches, ties_broken_like
from training import distance, moved, train


@functools.cache
def sample(make):
    torch.manual_seed(0)
    model, batch = make()
    return model, batch, train(model, batch, "cpu")


@pytest.mark.parametrize("make", MODELS)
def test_float32_training(make):
    model, batch, _ = sample(make)
    with recorded_branches() as branches:
        actual = train(model, batch, "npu")
    with ties_broken_like(branches):
        expected = train(model, batch, "cpu")
    assert distance(actual.losses, expected.losses) < 1e-4
    assert distance(actual.gradients, expected.gradients) < 1e-3


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize("make", MODELS)
def test_training_under_autocast(make, dtype):
    """The two devices round at different places. So each is measured against float32, and `npu`
    may be off by twice what the CPU is, and one rounding."""
    model, batch, exact = sample(make)
    peer, actual = (train(model, batch, device, dtype) for device in ("cpu", "npu"))
    for part in ("losses", "gradients"):
        allowed = 2 * distance(getattr(peer, part), getattr(exact, part)) + torch.finfo(dtype).eps
        assert distance(getattr(actual, part), getattr(exact, part)) < allowed, part


OPTIMISERS = {
    "sgd": functools.partial(torch.optim.SGD, lr=0.1, momentum=0.9, weight_decay=0.01),
    "adam": functools.partial(torch.optim.Adam, eps=1e-6),
    "adam one by one": functools.partial(torch.optim.Adam, eps=1e-6, foreach=False),
    "adamw": functools.partial(torch.optim.AdamW, eps=1e-6, amsgrad=True),
    "fused adamw": functools.partial(torch.optim.AdamW, eps=1e-6, fused=True),
}


@pytest.mark.parametrize("name", OPTIMISERS)
def test_optimisers_with_clipping(name):
    model, batch, _ = sample(llama)
    options = {"optimiser": OPTIMISERS[name], "clip": 0.5}
    expected, actual = (train(model, batch, device, **options) for device in ("cpu", "npu"))
    assert distance(actual.change, expected.change) < 1e-4

    peer, scaled = (train(model, batch, d, torch.float16, **options) for d in ("cpu", "npu"))
    allowed = 2 * distance(peer.change, expected.change) + torch.finfo(torch.float16).eps
    assert distance(scaled.change, expected.change) < allowed


def test_the_scaler_skips_a_step_that_overflows():
    weight = torch.nn.Parameter(torch.ones(4, device="npu"))
    optimiser, scaler = torch.optim.SGD([weight], lr=1), torch.amp.GradScaler("npu", 2.0**16)
    for expected_scale, expected_weight in [(2.0**15, 1), (2.0**15, 0)]:
        optimiser.zero_grad()
        scaler.scale(weight.half().float().sum()).backward()
        scaler.step(optimiser)
        scaler.update()
        assert (scaler.get_scale(), weight.tolist()) == (expected_scale, [expected_weight] * 4)


@pytest.mark.parametrize("beams", [1, 3])
@pytest.mark.parametrize("make", [llama, gpt2, t5, whisper])
def test_generation_gives_the_cpus_tokens(make, beams):
    torch.manual_seed(0)
    model, batch = make()
    prompt = {key: value[:1] for key, value in batch.items() if key != "labels"}

    def tokens(device):
        options = {"max_new_tokens": 8, "num_beams": beams, "repetition_penalty": 1.3}
        return model.to(device).eval().generate(**moved(prompt, device), **options).tolist()

    assert tokens("npu") == tokens("cpu")


def test_sampling_repeats_from_a_seed():
    model, batch = llama()
    model.to("npu").eval()

    def tokens(seed):
        torch.manual_seed(seed)
        options = {"do_sample": True, "top_k": 20, "top_p": 0.9, "max_new_tokens": 12}
        return model.generate(batch["input_ids"][:1].to("npu"), **options).tolist()

    assert tokens(1) == tokens(1) != tokens(2)
