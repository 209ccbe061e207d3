"""A new Python, for what a test cannot do or measure in its own."""

import subprocess
import sys
import textwrap
from pathlib import Path

import foothill
from support.runner import clean_environment


def run_python(*words, **variables):
    """It must succeed. Returns the finished process."""
    environment = clean_environment() | {"PYTHONPATH": str(Path(foothill.__file__).parents[1])}
    result = subprocess.run(
        [sys.executable, *map(str, words)],
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def run_script(script, **variables):
    return run_python("-c", textwrap.dedent(script), **variables)
