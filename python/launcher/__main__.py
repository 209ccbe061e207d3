"""Starts launch.py. Any version of Python can read this file, and be told that it is too old."""

import sys

OLDEST = (3, 7)

if sys.version_info < OLDEST:
    found = ".".join(map(str, sys.version_info[:2]))
    needed = ".".join(map(str, OLDEST))
    sys.stderr.write("foothill: error: foothill python needs Python " + needed + " or later, but ")
    sys.stderr.write(sys.executable + " is " + found + ". Put a newer python3 first on the PATH\n")
    sys.exit(2)

from launch import main  # noqa: E402

main()
