#!/usr/bin/env bash
# Run by `bash build.sh package`, after build/release is built. It fills the folder $1.
set -euo pipefail

cpack --config build/release/CPackConfig.cmake -B "$1" >/dev/null
rm -rf "$1/_CPack_Packages"

# The wheel is built from the source distribution, which proves that one complete.
python3 -m venv build/packaging
build/packaging/bin/python -m pip install --quiet --constraint scripts/requirements.txt build
build/packaging/bin/python -m build --outdir "$1" .
echo "In $1:"
ls "$1"
