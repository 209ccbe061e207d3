"""Trains a small network to tell discs from squares, pixel by pixel, on images that it draws.

python examples/train_segmentation.py
python examples/train_segmentation.py --without-foothill
torchrun --standalone --nproc-per-node 2 examples/train_segmentation.py
"""

import argparse
import os
import time

import torch

# PyTorch would import this later, and its default arguments would then keep the process group
# alive. Gloo's threads must end before Python does, or one may abort the process.
import torch.distributed.nn
from torch import distributed, nn
from torch.nn import functional

import foothill.torch

SIDE = 128
BATCH = 8
BACKGROUND, DISC, SQUARE = range(3)


def draw_batch(seed: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Noisy images, each with a reddish disc and a greenish square, and each pixel's class."""
    random = torch.Generator().manual_seed(seed)
    places = torch.linspace(0, 1, SIDE)
    labels = torch.full((BATCH, SIDE, SIDE), BACKGROUND)
    for shape in (DISC, SQUARE):
        row, column, size = torch.rand(3, BATCH, 1, 1, generator=random)
        down, across = (places[:, None] - row).abs(), (places - column).abs()
        distance = torch.hypot(down, across) if shape == DISC else torch.maximum(down, across)
        labels[distance < 0.15 + 0.15 * size] = shape
    colours = torch.tensor([[0.0, 0.0, 0.0], [1.0, 0.2, 0.2], [0.2, 1.0, 0.2]])
    images = colours[labels].permute(0, 3, 1, 2).contiguous()
    return images + torch.randn(images.shape, generator=random), labels


def make_network() -> nn.Module:
    """It scores the classes at a quarter of the image's size, and enlarges the scores."""
    torch.manual_seed(0)
    return nn.Sequential(
        nn.Conv2d(3, 16, 3, stride=2, padding=1),
        nn.Softshrink(0.1),
        nn.Conv2d(16, 16, 3, stride=2, padding=1),
        nn.ReLU(),
        nn.Conv2d(16, 3, 3, padding=1),
        nn.Upsample(scale_factor=4, mode="bicubic"),
        nn.LogSoftmax(dim=1),
    )


def train_step(
    network: nn.Module, optimiser: torch.optim.Optimizer, images: torch.Tensor, labels: torch.Tensor
) -> torch.Tensor:
    optimiser.zero_grad()
    loss = functional.nll_loss(network(images), labels)
    torch.autograd.backward(loss)
    optimiser.step()
    return loss.detach()


def train(steps: int, rank: int, processes: int) -> None:
    """Each process takes its share of the same batches, so their number does not move the loss."""
    network = make_network()
    if processes > 1:
        network = nn.parallel.DistributedDataParallel(network)
    optimiser = torch.optim.SGD(network.parameters(), lr=0.05, momentum=0.9)
    seconds = 0.0
    for step in range(1, steps + 1):
        images, labels = (part.chunk(processes)[rank] for part in draw_batch(step))
        start = time.perf_counter()
        loss = train_step(network, optimiser, images, labels)
        seconds += time.perf_counter() - start
        if processes > 1:
            distributed.all_reduce(loss)
        if rank == 0 and (step == 1 or step % 5 == 0):
            print(f"step {step:3}  loss {loss / processes:.6f}")
    if rank == 0:
        served = sum(calls.served for calls in foothill.torch.report().values())
        print(f"{1000 * seconds / steps:.1f} ms a step. Foothill served {served} calls.")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--without-foothill", action="store_true")
    arguments = parser.parse_args()
    processes = int(os.environ.get("WORLD_SIZE", 1))
    if arguments.steps < 1 or BATCH % processes != 0:
        parser.error(f"it needs at least one step, and a number of processes that divides {BATCH}")

    if not arguments.without_foothill:
        foothill.torch.accelerate()

    if processes > 1:
        distributed.init_process_group("gloo")
    train(arguments.steps, int(os.environ.get("RANK", 0)), processes)
    if processes > 1:
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
