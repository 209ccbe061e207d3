import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.runner import clean_environment
from support.sdk import Sdk, output_of

STEPS = Path(__file__).parent / "programs/steps.cpp"


@dataclass
class Steps:
    """Runs programs/steps.cpp in a test's own folder."""

    sdk: Sdk
    program: Path
    folder: Path

    def run(self, *steps, **variables):
        return self.sdk.run(self.program, *steps, cwd=self.folder, **variables)

    def command(self, flags, *steps):
        """The words for `foothill run`. All that it compiles is a call of exec."""
        foothill, starter = self.sdk.root / "bin/foothill", self.program.with_name("starter.c")
        return [foothill, "run", *flags.split(), starter, "--", self.program, *steps]

    def run_with_command(self, flags, *steps, **variables):
        return self.sdk.run(*self.command(flags, *steps), cwd=self.folder, **variables)

    def child(self, *steps):
        """A step that starts the program anew, and waits for it."""
        return "shell=" + shlex.join([str(self.program), *steps])

    def start(self, words, **variables):
        """Returns when the process has reached the step "pause"."""
        environment = clean_environment() | {"XDG_CACHE_HOME": str(self.sdk.cache)} | variables
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(words, cwd=self.folder, env=environment, text=True, **pipes)
        assert process.stdout.readline() == "ready\n"
        return process

    def load(self, name):
        return json.loads((self.folder / name).read_text())

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture(scope="session")
def steps_program(sdk, tmp_path_factory):
    program = tmp_path_factory.mktemp("steps") / "steps"
    libraries = sdk.root / "lib64"
    flags = ["-g", "-pthread", f"-I{sdk.root}/include", f"-L{libraries}", f"-Wl,-rpath,{libraries}"]
    output_of(sdk.run("g++", STEPS, "-o", program, *flags, "-lopapi", "-lnnopbase", "-lascendcl"))
    starter = "#include <unistd.h>\nint main(int n, char** w) { return execv(w[1], w + 1); }\n"
    program.with_name("starter.c").write_text(starter)
    return program


@pytest.fixture
def steps(sdk, steps_program, tmp_path):
    return Steps(sdk, steps_program, tmp_path)
