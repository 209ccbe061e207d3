"""Runs clang-tidy on many files quickly.

Most of clang-tidy's time on a file goes to the headers that it includes. So files with the same
flags are joined, and checked as one. They are pasted together and not included, because some checks
look only at the main file. Joining can cause false findings, such as a clash of private names, so
a finding counts only when it also shows in a file that is checked by itself.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

# This version passes over system headers, which makes it four times as fast as 14.
CLANG_TIDY = "clang-tidy-22"
CLANG = "clang++-22"
OLDEST_CLANG = "clang++-14"  # The oldest that the sources must compile with.
CONFIGURATION = Path(__file__).resolve().parents[1] / ".clang-tidy"

BATCH_SIZE = 16
PRIVATE_PART = re.compile(rb"^namespace \{$(.*?)^\}  // namespace$", re.M | re.S)
DECLARED_NAME = re.compile(rb"^(?!template)\w[^(={\n]*?\b(\w+)(?:[(\[{;]| [=:{])", re.M)
FINDING = re.compile(r"^(.+?):(\d+):\d+: (?:fatal )?error: .*$", re.M)

Flags = tuple[str, ...]


@dataclass(frozen=True)
class Source:
    path: Path
    flags: Flags
    text: bytes

    @property
    def defines_a_macro(self) -> bool:
        """It may change what the headers mean, or what the files after it do."""
        return re.search(rb"^\s*#\s*define\b", self.text, re.M) is not None

    @cached_property
    def private_names(self) -> set[bytes]:
        """A guess from the layout. A wrong one only costs time."""
        return set(DECLARED_NAME.findall(b"".join(PRIVATE_PART.findall(self.text))))

    @cached_property
    def can_be_joined(self) -> bool:
        return not self.defines_a_macro and re.search(rb"^int main\(", self.text, re.M) is None


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )


def read_database(folder: Path) -> dict[Path, Flags]:
    """Each file's flags, without the compiler, the output and the file itself."""
    flags_of = {}
    for entry in json.loads((folder / "compile_commands.json").read_text()):
        words = entry.get("arguments") or shlex.split(entry["command"])
        if "-o" in words:
            del words[words.index("-o") : words.index("-o") + 2]
        flags = [word for word in words[1:] if word not in ("-c", entry["file"])]
        path = Path(entry["directory"], entry["file"]).resolve()
        flags_of[path] = (f"-working-directory={entry['directory']}", *flags)
    return flags_of


def nearest_flags(path: Path, flags_of: dict[Path, Flags]) -> Flags:
    """A file that this configuration does not compile takes the flags of its closest neighbour."""
    if path in flags_of:
        return flags_of[path]
    return flags_of[max(flags_of, key=lambda known: len(os.path.commonpath([known, path])))]


def go_together(one: Source, other: Source) -> bool:
    return (
        one.flags == other.flags
        and one.can_be_joined
        and other.can_be_joined
        and one.private_names.isdisjoint(other.private_names)
    )


def batches_of(sources: list[Source]) -> list[list[Source]]:
    batches: list[list[Source]] = []
    for source in sources:
        for batch in batches:
            if len(batch) < BATCH_SIZE and all(go_together(source, other) for other in batch):
                batch.append(source)
                break
        else:
            batches.append([source])
    return batches


def language_flags(flags: Flags) -> Flags:
    """Those on which a precompiled header and its user must agree."""
    return tuple(flag for flag in flags if flag.startswith(("-std", "-O", "-f", "-pthread")))


class Linter:
    """Its methods may be called from several threads at once."""

    def __init__(self, scratch: Path, options: list[str]) -> None:
        self.scratch = scratch
        self.command = [CLANG_TIDY, "--quiet", f"--config-file={CONFIGURATION}", *options]
        self.precompiled: dict[tuple[str, Flags], Path] = {}
        self.reported: set[str] = set()
        self.has_failed = False

    def report(self, result: subprocess.CompletedProcess[str]) -> None:
        """A header's findings are printed for the first file that includes it, and not again."""
        if result.returncode == 0:
            return
        self.has_failed = True
        findings = {match[0] for match in FINDING.finditer(result.stdout)}
        if not findings or not findings <= self.reported:
            print(result.stdout or f"Failed: {shlex.join(map(str, result.args))}", flush=True)
        self.reported |= findings

    def new_file(self, suffix: str) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch)) / f"batch{suffix}"

    def precompile(self, compiler: str, header: Path, flags: Flags) -> None:
        output = self.new_file(".pch")
        folders = [f"-isystem{flags[i + 1]}" for i, flag in enumerate(flags) if flag == "-isystem"]
        options = [*language_flags(flags), *folders, "-fpch-instantiate-templates"]
        self.report(run(compiler, *options, "-x", "c++-header", header, "-o", output))
        self.precompiled[compiler, language_flags(flags)] = output

    def flags_for(self, source: Source, compiler: str = CLANG) -> list[str]:
        flags = [*source.flags, "-fno-caret-diagnostics"]
        header = self.precompiled.get((compiler, language_flags(source.flags)))
        if header and not source.defines_a_macro:
            flags += ["-include-pch", str(header)]
        return flags

    def compile_alone(self, source: Source) -> None:
        flags = self.flags_for(source, OLDEST_CLANG)
        self.report(run(OLDEST_CLANG, *flags, "-fsyntax-only", source.path))

    def check_alone(self, source: Source) -> None:
        self.report(run(*self.command, source.path, "--", *self.flags_for(source)))

    def check(self, batch: list[Source]) -> None:
        if len(batch) < 2:
            for source in batch:
                self.check_alone(source)
            return

        joined = self.new_file(".cc")
        joined.write_bytes(b"".join(source.text + b"\n" for source in batch))
        folders = dict.fromkeys(f"-iquote{source.path.parent}" for source in batch)
        result = run(*self.command, joined, "--", *self.flags_for(batch[0]), *folders)
        if result.returncode == 0:
            return

        owner_of_line = [source for source in batch for _ in source.text.split(b"\n")]
        findings = list(FINDING.finditer(result.stdout))
        suspects = {owner_of_line[int(f[2]) - 1] for f in findings if f[1] == str(joined)}
        in_headers = {f[0] for f in findings if f[1] != str(joined)}
        others = [source for source in batch if source not in suspects]
        for source in suspects:
            self.check_alone(source)

        # Code that does not compile may hide findings in the rest.
        is_incomplete = not findings or "[clang-diagnostic-error]" in result.stdout
        if is_incomplete and suspects:
            self.check(others)
            return
        for source in others:
            if is_incomplete or not in_headers <= self.reported:
                self.check_alone(source)


def main() -> int:
    parser = argparse.ArgumentParser(description="Other options go to clang-tidy.")
    parser.add_argument("database", type=Path, help="the folder of compile_commands.json")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--precompile", type=Path, help="a header to put in front of each file")
    parser.add_argument(
        "--compile-alone",
        type=Path,
        help="a list of files that no build compiles by themselves, so that it is done here",
    )
    parser.add_argument("--extra-arg", action="append", default=[], help="a flag for the compiler")
    arguments, options = parser.parse_known_args()

    flags_of = read_database(arguments.database)
    paths = sorted({file.resolve() for file in arguments.files})
    sources = [
        Source(path, (*nearest_flags(path, flags_of), *arguments.extra_arg), path.read_bytes())
        for path in paths
    ]
    batches = sorted(batches_of(sources), key=len, reverse=True)
    listed = arguments.compile_alone.read_text().splitlines() if arguments.compile_alone else []
    alone = {Path(line).resolve() for line in listed}

    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        linter = Linter(Path(scratch), options)
        if arguments.precompile:
            users = [(CLANG, source) for source in sources]
            users += [(OLDEST_CLANG, source) for source in sources if source.path in alone]
            kinds = {
                (c, language_flags(s.flags)): (c, arguments.precompile, s.flags) for c, s in users
            }
            list(pool.map(lambda kind: linter.precompile(*kind), kinds.values()))
        jobs = [pool.submit(linter.check, batch) for batch in batches]
        jobs += [pool.submit(linter.compile_alone, s) for s in sources if s.path in alone]
        for job in jobs:
            job.result()
    return int(linter.has_failed)


if __name__ == "__main__":
    sys.exit(main())
