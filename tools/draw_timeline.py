"""Draws the streams of a FOOTHILL_TRACE file, for docs/checking.md.

draw_timeline.py TRACE.json PICTURE.png
"""

import argparse
import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

COLOURS = {"operator": "#2b6cb0", "copy": "#2f855a", "fill": "#2f855a", "wait": "#a0aec0"}
OTHER_COLOUR = "#b7791f"
WIDTH_IN_LETTERS = 150


def draw(events: list[dict[str, Any]], picture: Path) -> None:
    names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    slices = [e for e in events if e["ph"] == "X"]
    on_streams = [e for e in slices if names[e["tid"]].startswith("Stream")]
    if not on_streams:
        raise SystemExit("The trace has no work on any stream.")
    start = min(e["ts"] for e in on_streams)
    length = max(e["ts"] + e["dur"] for e in on_streams) - start
    rows = sorted({e["tid"] for e in slices})

    figure = Figure(figsize=(10, 0.9 + 0.55 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for event in slices:
        left, row = max(event["ts"] - start, 0), rows.index(event["tid"])
        width = min(event["ts"] + event["dur"] - start, length) - left
        if width <= 0:
            continue
        colour = COLOURS.get(event["cat"], OTHER_COLOUR)
        axes.barh(row, width, 0.75, left, color=colour, edgecolor="white")
        lines = [event["name"], *map(str, list(event["args"].values())[:1])]
        fitting = [line for line in lines if len(line) < width / length * WIDTH_IN_LETTERS]
        if fitting[:1] == lines[:1]:
            label = "\n".join(fitting)
            axes.text(left + width / 2, row, label, color="white", size=7, ha="center", va="center")
    axes.set_yticks(range(len(rows)), [names[row] for row in rows])
    axes.invert_yaxis()
    axes.set_xlabel("Microseconds")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("trace", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    draw(json.loads(arguments.trace.read_text(encoding="utf-8"))["traceEvents"], arguments.picture)


if __name__ == "__main__":
    main()
