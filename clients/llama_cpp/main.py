"""Builds llama.cpp's Ascend back end against the SDK, unchanged, and runs it: docs/llama-cpp.md."""

import argparse
from pathlib import Path

from backend_ops import test_operations
from client import HERE, Client, ClientError
from models import test_models
from speed import compare_speed

STEPS = ("ops", "models", "bench")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bash build.sh clients", description=__doc__)
    parser.add_argument(
        "steps", nargs="*", metavar="STEP", help="ops, models or bench; by default the first two"
    )
    parser.add_argument(
        "--source", type=Path, help="a llama.cpp checkout, in place of the pinned one"
    )
    parser.add_argument(
        "--only", metavar="OP,OP", help="the operations for the step ops, such as MUL_MAT"
    )
    parser.add_argument(
        "--all-cases", action="store_true", help="also run the cases of known bugs in the client"
    )
    parser.add_argument(
        "--check", action="store_true", help="in checking mode, less the client's known findings"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - set(STEPS):
        parser.error(
            f"there is no step {', '.join(sorted(unknown))}: choose from {', '.join(STEPS)}"
        )
    has_options_of_ops = arguments.only is not None or arguments.all_cases
    arguments.steps = arguments.steps or (["ops"] if has_options_of_ops else ["ops", "models"])
    if has_options_of_ops and "ops" not in arguments.steps:
        parser.error("--only and --all-cases are for the step ops")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    checking = {"FOOTHILL_CHECK": 1, "FOOTHILL_SUPPRESS": HERE / "suppressions.txt"}
    variables = checking if arguments.check else {}
    passed = True
    try:
        client = Client(arguments.source)
        if "ops" in arguments.steps:
            chosen = (arguments.only or "").upper().replace(",", " ").split()
            passed &= test_operations(client, chosen, not arguments.all_cases, variables)
        if "models" in arguments.steps:
            passed &= test_models(client, variables)
        if "bench" in arguments.steps:
            compare_speed(client, variables)
    except ClientError as error:
        raise SystemExit(f"clients: {error}") from None
    raise SystemExit(0 if passed else 1)


if __name__ == "__main__":
    main()
