"""Times Foothill's operators beside their peers. docs/performance.md gives the method."""

import argparse
import json
import os
from dataclasses import asdict
from pathlib import Path

from titles import matches, processor

# PyTorch's names for our instruction sets.
ATEN_CAPABILITIES = {"scalar": "default", "avx2": "avx2", "avx512": "avx512"}
# About a second of work, in which the threads spread over the cores and the clock settles.
WARMING_MULTIPLY_ADDS = 10**11


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bash build.sh bench", description=__doc__)
    parser.add_argument(
        "words", nargs="*", help="run only cases whose title holds all of these; a|b is either"
    )
    parser.add_argument(
        "--quick", action="store_true", help="three rounds, and no torch.compile or chart"
    )
    parser.add_argument("--list", action="store_true", help="print the cases and stop")
    parser.add_argument("--simd", choices=ATEN_CAPABILITIES, help="hold both sides to this set")
    parser.add_argument("--threads", type=int, help="for both sides; the default is Foothill's")
    parser.add_argument(
        "--output", type=Path, default=Path("build/bench"), help="folder for results"
    )
    arguments = parser.parse_args()
    if arguments.threads is not None and arguments.threads < 1:
        parser.error("--threads must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    # Both libraries read these once, so the imports that load them come afterwards.
    if simd := arguments.simd or os.environ.get("FOOTHILL_SIMD", "").strip().lower():
        os.environ["FOOTHILL_SIMD"] = simd
        if simd in ATEN_CAPABILITIES:
            os.environ["ATEN_CPU_CAPABILITY"] = ATEN_CAPABILITIES[simd]
        if simd == "avx2":
            os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"
    # Foothill then follows OpenMP's count, as PyTorch does.
    threads = arguments.threads or os.environ.get("FOOTHILL_THREADS", "").strip()
    os.environ.pop("FOOTHILL_THREADS", None)

    import torch

    import onednn
    from api import Foothill
    from cases import all_cases
    from report import Result, line_for, summary
    from timing import measure

    words = arguments.words
    cases = [c for c in all_cases(not arguments.quick) if matches(f"{c.group}: {c.name}", words)]
    if not cases:
        raise SystemExit("No case matches. See: bash build.sh bench --list")
    if arguments.list:
        print("\n".join(f"{case.group}: {case.name}" for case in cases))
        return

    api = Foothill()
    torch.set_num_threads(int(threads or min(api.threads, torch.get_num_threads())))
    if api.threads != torch.get_num_threads():
        raise SystemExit(
            f"Foothill has {api.threads} threads, but PyTorch {torch.get_num_threads()}"
        )
    torch.manual_seed(0)
    setting = {
        "processor": processor(),
        "threads": api.threads,
        "simd": api.simd,
        "pytorch": f"{torch.__version__} ({torch.backends.cpu.get_cpu_capability()})",
        "onednn": onednn.version() or "not installed",
    }
    title = "{processor}, {threads} threads, {simd}; PyTorch {pytorch}".format(**setting)
    print(f"{title}; oneDNN {setting['onednn']}")
    print("Each ratio is the peer's time divided by Foothill's, with its quartiles.\n")

    api.multiply_adds(WARMING_MULTIPLY_ADDS)()
    results = []
    for number, case in enumerate(cases, 1):
        print(f"[{number:3}/{len(cases)}] ", end="", flush=True)
        contest = case.make(api)
        seconds, peers = measure(contest, arguments.quick)
        api.release()
        results.append(
            Result(case.group, case.name, case.plain, seconds, contest.moved_bytes, peers)
        )
        print(line_for(results[-1]), flush=True)

    arguments.output.mkdir(parents=True, exist_ok=True)
    document = setting | {"results": [asdict(result) for result in results]}
    (arguments.output / "results.json").write_text(json.dumps(document, indent=1))
    if not arguments.quick:
        from chart import write_chart

        write_chart(results, title, arguments.output / "chart.png")
    print(f"\n{summary(results)}\n\nThe results are in {arguments.output}")


if __name__ == "__main__":
    main()
