import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.runner import clean_environment

NOT_INHERITED = ("ASCEND_", "LD_LIBRARY_PATH", "CMAKE_PREFIX_PATH", "PYTHONPATH")


@dataclass
class Sdk:
    root: Path
    cache: Path

    def run(self, *command, cwd=None, stdin="", **variables):
        environment = {
            k: v for k, v in clean_environment().items() if not k.startswith(NOT_INHERITED)
        }
        environment |= {"XDG_CACHE_HOME": str(self.cache)} | {
            k: str(v) for k, v in variables.items()
        }
        return subprocess.run(
            command,
            cwd=cwd,
            env=environment,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def foothill(self, *words, **options):
        return self.run(self.root / "bin" / "foothill", *words, **options)

    def shell(self, script, **options):
        """Runs a script after `source set_env.sh`. It must succeed; returns its output."""
        prologue = 'set -eu; source "$0/set_env.sh"\n'
        return output_of(self.run("bash", "-c", prologue + script, self.root, **options))


def output_of(result):
    assert result.returncode == 0, result.stdout + result.stderr
    assert "foothill:" not in result.stderr
    return result.stdout
