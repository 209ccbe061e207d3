"""Trains copies of a model on `npu` and on `cpu`, for comparison."""

import copy
from dataclasses import dataclass

import torch


@dataclass
class Run:
    losses: torch.Tensor
    gradients: torch.Tensor  # A row for each step.
    change: torch.Tensor  # Of the parameters, over the whole run.


def flat(tensors):
    return torch.cat([tensor.detach().cpu().double().flatten() for tensor in tensors])


def moved(batch, device):
    return {key: v.to(device) if torch.is_tensor(v) else v for key, v in batch.items()}


def gentle_sgd(parameters):
    return torch.optim.SGD(parameters, lr=1e-3)


def train(model, batch, device, autocast=None, optimiser=gentle_sgd, clip=None, steps=3):
    """With float16, the loss goes through a GradScaler."""
    model, batch = copy.deepcopy(model).to(device).train(), moved(batch, device)
    start, optimiser = flat(model.parameters()), optimiser(model.parameters())
    scaler = torch.amp.GradScaler(device, init_scale=256.0, enabled=autocast == torch.float16)
    losses, gradients = [], []
    for _ in range(steps):
        optimiser.zero_grad()
        with torch.autocast(device, autocast, enabled=autocast is not None):
            loss = model(**batch)["loss"]
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        if clip:
            torch.nn.utils.clip_grad_norm_(model.parameters(), clip)
        losses.append(loss)
        gradients.append(flat(p.grad for p in model.parameters() if p.grad is not None))
        scaler.step(optimiser)
        scaler.update()
    return Run(flat(losses), torch.stack(gradients), flat(model.parameters()) - start)


def distance(actual, expected):
    """Relative, in the Euclidean norm."""
    return float((actual - expected).norm() / expected.norm())
