"""The benchmark's results as a chart."""

from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from report import Result, by_group

CHARTED = ("Softshrink", "HardShrinkGrad", "Cast", "Bicubic backward", "NLLLoss")


def write_chart(results: list[Result], title: str, path: Path) -> None:
    """A dot for each case, and a bar at each operator's geometric mean."""
    groups = by_group([result for result in results if result.group in CHARTED] or results)
    figure = Figure(figsize=(9, 1.3 + 0.6 * len(groups)), layout="constrained")
    axes = figure.subplots()
    for row, members in enumerate(groups.values()):
        ratios = [result.ratio for result in members]
        heights = [row - 0.25 + 0.5 * (i * 0.618 % 1) for i in range(len(ratios))]
        axes.scatter(ratios, heights, s=14, alpha=0.55, linewidths=0, color="#2b6cb0")
        mean = geometric_mean(ratios)
        axes.plot([mean, mean], [row - 0.3, row + 0.3], color="#c05621", linewidth=2.5)
        axes.annotate(f"{mean:.1f}", (mean, row - 0.32), ha="center", va="bottom", color="#c05621")
    axes.axvline(1, color="#555555", linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks(range(len(groups)), list(groups))
    axes.set_ylim(len(groups) - 0.5, -0.7)
    axes.set_xlabel(
        "The peer's time divided by Foothill's. Dots are cases; bars are geometric means."
    )
    axes.set_title(title, fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
