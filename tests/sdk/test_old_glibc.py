"""The sources must build with glibc 2.28, which manylinux and many Ascend hosts have."""

import re

from support.runner import ROOT
from support.sdk import output_of

OLDEST = (2, 28)

# Newer headers call these on their own. Older ones get by without.
CHOSEN_BY_HEADERS = re.compile(
    r"__libc_single_threaded|__isoc23_\w+|_dl_find_object|pthread_\w+_clock(wait|lock)"
    r"|(f|l|)stat(at)?(64)?"
)
NEWER_CONSTANTS = re.compile(
    r"\b(MREMAP_DONTUNMAP|MADV_(COLD|PAGEOUT|POPULATE_\w+|COLLAPSE|DONTNEED_LOCKED|GUARD_\w+)"
    r"|CLOSE_RANGE_\w+|P_PIDFD|_SC_(MIN)?SIGSTKSZ|F_SEAL_FUTURE_WRITE"
    r"|SYS_(pidfd_\w+|close_range|clone3|openat2|faccessat2))\b"
)


def glibc_symbols(sdk, *files):
    """Each name with its version, and whether the file only uses it."""
    for line in output_of(sdk.run("objdump", "-T", *files)).splitlines():
        if found := re.search(r"GLIBC_([\d.]+)\)? +(\w+)$", line):
            yield found[2], tuple(map(int, found[1].split("."))), "*UND*" in line


def is_binary(path):
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def test_every_function_that_we_call_is_old_enough(sdk):
    """glibc keeps each version of a function, so the oldest says when it first came."""
    system = [
        output_of(sdk.run("gcc", f"-print-file-name={name}")).strip()
        for name in ("libc.so.6", "libm.so.6")
    ]
    old = {name for name, version, _ in glibc_symbols(sdk, *system) if version <= OLDEST}
    ours = list(glibc_symbols(sdk, *filter(is_binary, sdk.root.rglob("*"))))
    recent = {name for name, version, is_used in ours if is_used and version > OLDEST}
    assert "__cxa_atexit" in old & {name for name, _, _ in ours}
    assert [name for name in recent - old if not CHOSEN_BY_HEADERS.fullmatch(name)] == []


def test_no_source_names_a_newer_constant():
    for path in [*ROOT.glob("src/**/*.h"), *ROOT.glob("src/**/*.cc")]:
        code = re.sub(r"//.*", "", path.read_text())
        for found in NEWER_CONSTANTS.finditer(code):
            assert re.search(rf"#ifn?def {found[0]}\b", code), f"{path} needs {found[0]}"
