"""Times llama-bench on the Foothill device and on llama.cpp's CPU back end, in turn."""

import json
from statistics import median

from client import THREADS, Client, Variables, run
from models import TYPES, model_file

ROUNDS = 3
SIDES = {
    "CPU": ("none", "off"),
    "graphs": ("CANN0", "on"),
    "eager": ("CANN0", "off"),
}


def measure(client: Client, kind: str, flash: str, side: str, variables: Variables) -> list[float]:
    """Tokens a second for a prompt and for generation, and the peak of resident memory in MB."""
    device, graphs = SIDES[side]
    flags = ["-m", model_file(client, kind), "-dev", device, "-fa", flash, "-t", THREADS]
    # A mapped file would count as resident beside the device's copy of it.
    flags += ["-lm", "none", "-p", 512, "-n", 128, "-r", 1, "-o", "json"]
    settings = {**variables, "GGML_CANN_ACL_GRAPH": graphs, "FOOTHILL_THREADS": THREADS}
    outcome = run("bench", [client.program("llama-bench"), *flags], settings).checked()
    return [*(test["avg_ts"] for test in json.loads(outcome.stdout)), outcome.peak_bytes / 1e6]


def compare_speed(client: Client, variables: Variables) -> None:
    print(f"{THREADS} threads; medians of {ROUNDS} rounds. In brackets: over the CPU back end.\n")
    print("| Weights | Flash attention | Back end | Prompt, tok/s | Generation, tok/s | Peak MB |")
    print("| --- " * 6 + "|")
    for kind in TYPES:
        for flash in ("on", "off"):
            rounds = [
                {side: measure(client, kind, flash, side, variables) for side in SIDES}
                for _ in range(ROUNDS)
            ]
            for side in SIDES:
                cells = []
                for i in range(3):
                    ratio = median(each[side][i] / each["CPU"][i] for each in rounds)
                    figure = f"{median(each[side][i] for each in rounds):.0f}"
                    cells.append(figure if side == "CPU" else f"{figure} ({ratio:.2f})")
                print(f"| {kind} | {flash} | {side} | {' | '.join(cells)} |", flush=True)
