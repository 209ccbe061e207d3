"""conda_install.py PREFIX PACKAGE...: installs from conda-forge on a machine that has no conda."""

from __future__ import annotations

import asyncio
import sys

import rattler


async def install(prefix: str, *packages: str) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
