"""Starts the `foothill` command of the SDK that this package came with."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    package = Path(__file__).resolve().parent
    # A wheel has the SDK inside the package. An SDK has the package in its python/ folder.
    sdk = package / "sdk" if (package / "sdk").is_dir() else package.parent.parent
    # Python ignores these, and the programs that `foothill run` starts would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    if sys.argv[1:2] == ["python"]:
        os.environ["_FOOTHILL_CURRENT_PYTHON"] = sys.executable
    os.execv(sdk / "bin" / "foothill", ["foothill", *sys.argv[1:]])


if __name__ == "__main__":
    main()
