"""The benchmark's results as text."""

from dataclasses import dataclass
from statistics import geometric_mean

from timing import Comparison

SLOWEST_SHOWN = 20


@dataclass
class Result:
    group: str
    name: str
    plain: bool
    seconds: float
    moved_bytes: int
    peers: dict[str, Comparison]

    @property
    def ratio(self) -> float:
        return next(iter(self.peers.values())).ratio

    @property
    def is_accelerated(self) -> bool:
        return self.group.startswith("Accelerated")

    @property
    def share_of_best_copy(self) -> float | None:
        return min(
            (c.ratio for name, c in self.peers.items() if name.startswith("copy")), default=None
        )


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.3g} us" if seconds < 0.9995e-3 else f"{seconds * 1e3:.4g} ms"


def line_for(result: Result) -> str:
    line = f"{result.group + ': ' + result.name:<57} {duration(result.seconds):>9}"
    for name, peer in result.peers.items():
        if name == "peak":
            line += f"  {peer.ratio:.0%} of the f32 peak"
        elif not name.startswith("copy"):
            line += f"  {name} {peer.ratio:.2f} ({peer.low:.2f} to {peer.high:.2f})"
    if share := result.share_of_best_copy:
        line += f"  {result.moved_bytes / result.seconds / 1e9:.0f} GB/s, {share:.0%} of copy"
    return line


def by_group(results: list[Result]) -> dict[str, list[Result]]:
    return {result.group: [r for r in results if r.group == result.group] for result in results}


def slowest(results: list[Result]) -> list[str]:
    """Tiny accelerated calls would crowd out the operators, and have a list of their own."""
    operators = [r for r in results if "PyTorch" in r.peers and not r.is_accelerated]
    ranked = sorted(operators, key=lambda result: result.ratio)
    if len(ranked) <= SLOWEST_SHOWN:
        return []
    return ["The slowest against PyTorch:", *map(line_for, ranked[:SLOWEST_SHOWN]), ""]


def summary(results: list[Result]) -> str:
    """The slowest cases, and then a Markdown table."""
    rows = [
        *slowest(results),
        "| Group | Peer | Cases | Geometric mean | Plain cases | Lowest | Highest | Below 0.95 |",
        "| --- | --- | --- | --- | --- | --- | --- | --- |",
    ]
    for group, members in by_group(results).items():
        for peer in dict.fromkeys(
            p for result in members for p in result.peers if not p.startswith("copy")
        ):
            timed = [
                (result.peers[peer].ratio, result) for result in members if peer in result.peers
            ]
            ratios = [ratio for ratio, _ in timed]
            plain = [ratio for ratio, result in timed if result.plain]
            lowest, worst = min(timed, key=lambda entry: entry[0])
            plain_mean = f"{geometric_mean(plain):.2f}" if plain else ""
            rows.append(
                f"| {group} | {peer} | {len(ratios)} | {geometric_mean(ratios):.2f} "
                f"| {plain_mean} | {lowest:.2f} ({worst.name}) "
                f"| {max(ratios):.2f} | {sum(ratio < 0.95 for ratio in ratios)} |"
            )
    return "\n".join(rows + slowed_by_accelerating(results))


def slowed_by_accelerating(results: list[Result]) -> list[str]:
    """The promise is that no call is both more than 5% and more than 5 microseconds slower."""
    calls = [result for result in results if result.is_accelerated]
    delays = [(result.seconds * (1 - result.ratio), result) for result in calls]
    broken = [
        line_for(result) for delay, result in delays if delay > 5e-6 and result.ratio < 1 / 1.05
    ]
    if not calls:
        return []
    return [f"\n{len(broken)} of {len(calls)} accelerated cases lose over 5% and 5 us.", *broken]
