"""Leaves the vendor's headers out of torch_npu's wheel, without unpacking them.

The CANN Open Software License forbids their use for other processors. They lie in several folders
of torch_npu/include, so only the folders that hold torch_npu's own BSD headers are kept.
"""

from __future__ import annotations

import zipfile
from pathlib import Path

HEADERS = "torch_npu/include/"
OWN_HEADERS = (HEADERS + "torch_npu/", HEADERS + "third_party/op-plugin/")


def is_kept(member: str) -> bool:
    return not member.startswith(HEADERS) or member.startswith(OWN_HEADERS)


def without_vendor_headers(wheel: Path, folder: Path) -> Path:
    """Writes a wheel of the same name into `folder`. Every file in it is unchanged but its list."""
    filtered = folder / wheel.name
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(filtered, "w") as target:
        for member in source.infolist():
            if not is_kept(member.filename):
                continue
            contents = source.read(member)
            if member.filename.endswith(".dist-info/RECORD"):
                rows = contents.decode().splitlines(keepends=True)
                contents = "".join(filter(is_kept, rows)).encode()
            target.writestr(member, contents, zipfile.ZIP_STORED)
    return filtered
