"""Times whole models on torch_npu beside PyTorch's CPU. docs/performance.md gives the method."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from titles import matches, processor

CASES = [
    (model, work, dtype)
    for model, work in (
        ("ResNet-18", "training"),
        ("MobileNetV2", "training"),
        ("ViT-S", "training"),
        ("Llama-135M", "training"),
        ("Llama-135M", "generation"),
    )
    for dtype in ("f32", "bf16")
]
# Each side's device and settings. The peer is first, and never loads torch_npu.
SIDES = {
    "cpu": ("cpu", {"TORCH_DEVICE_BACKEND_AUTOLOAD": "0"}),
    "queue-off": ("npu", {"TASK_QUEUE_ENABLE": "0"}),
    "queue-on": ("npu", {}),
}
# How far two sides' losses may differ, as a share.
TOLERANCES = {"f32": 2e-3, "bf16": 5e-2}
# An idle OpenMP team spins for up to 0.2 seconds, which would slow the next side.
PAUSE_SECONDS = 0.25
# PyTorch's bf16 can take minutes for a step on a processor without AVX-512.
LONGEST_CASE_SECONDS = 60

Step = dict[str, float]


class Side:
    """A process of its own, so that its threads and its peak memory are its own."""

    def __init__(self, name: str, case: tuple[str, str, str], processes: ExitStack) -> None:
        device, settings = SIDES[name]
        environment = {k: v for k, v in os.environ.items() if k != "TASK_QUEUE_ENABLE"}
        command = [sys.executable, str(Path(__file__).with_name("model_steps.py")), *case, device]
        self._name = name
        self._process = processes.enter_context(
            subprocess.Popen(
                command,
                env=environment | settings | {"PYTHONWARNINGS": "ignore"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )

    def step(self) -> Step:
        assert self._process.stdin and self._process.stdout
        print(file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise SystemExit(f"The side {self._name} has failed")
        time.sleep(PAUSE_SECONDS)
        step: Step = json.loads(line)
        return step


def measure(case: tuple[str, str, str], names: list[str], rounds: int) -> dict[str, list[Step]]:
    """The sides take turns. The first round is checked, and is not timed."""
    with ExitStack() as processes:
        sides = {name: Side(name, case, processes) for name in names}
        first = {name: side.step()["value"] for name, side in sides.items()}
        if not math.isclose(min(first.values()), max(first.values()), rel_tol=TOLERANCES[case[2]]):
            raise SystemExit(f"The sides disagree: {first}")
        steps: dict[str, list[Step]] = {name: [] for name in names}
        deadline = time.monotonic() + LONGEST_CASE_SECONDS
        for _ in range(rounds):
            for name, side in sides.items():
                steps[name].append(side.step())
            if time.monotonic() > deadline:
                break
    return steps


def report(steps: list[Step], peer: list[Step] | None) -> str:
    text = f"{statistics.median(step['seconds'] for step in steps):.3f} s"
    if peer is None or steps is peer:
        return f"{text}, {steps[-1]['peak'] / 1024:.0f} MiB"
    ratios = [theirs["seconds"] / ours["seconds"] for theirs, ours in zip(peer, steps, strict=True)]
    return (
        f"{text}, ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}), "
        f"peak memory {steps[-1]['peak'] / peer[-1]['peak']:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="bash build.sh bench models", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only cases whose title holds all of these")
    parser.add_argument("--rounds", type=int, default=7, help="timed steps on each side")
    parser.add_argument("--skip", action="append", default=[], choices=SIDES, help="omit a side")
    arguments = parser.parse_args()
    names = [name for name in SIDES if name not in arguments.skip]
    if arguments.rounds < 1 or not names:
        parser.error("at least one round and one side must be left")
    if not (cases := [case for case in CASES if matches(" ".join(case), arguments.words)]):
        parser.error(f"no case matches. They are: {', '.join(map(' '.join, CASES))}")

    print(f"{processor()}, {len(os.sched_getaffinity(0))} cores")
    print("A ratio is the CPU's time over Foothill's. Peak memory is Foothill's over the CPU's.")
    for case in cases:
        steps = measure(case, names, arguments.rounds)
        print(f"\n{' '.join(case)}, {len(steps[names[0]])} rounds")
        for name in names:
            print(f"  {name:<10} {report(steps[name], steps.get('cpu'))}", flush=True)


if __name__ == "__main__":
    main()
