"""A folder of sources for the tests of `foothill run`."""

from support.sdk import output_of

PRINTS_VALUE = '#include <stdio.h>\n#include "value.h"\nint main() { printf("%d", VALUE); }\n'


class Project:
    """A folder with an awkward name, and a compiler that counts its calls."""

    def __init__(self, sdk, tmp_path):
        self.sdk = sdk
        self.folder = tmp_path / "my $project, #1"
        self.log = tmp_path / "log"
        self.compiler = tmp_path / "compiler"
        self.compiler.write_text(f'#!/bin/sh\necho >>"{self.log}"\nexec g++ "$@"\n')
        self.compiler.chmod(0o755)
        self.folder.mkdir()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)
        return self.folder / name

    def run(self, *words, **options):
        self.log.unlink(missing_ok=True)
        return self.sdk.foothill("run", *words, cwd=self.folder, **{"CXX": self.compiler} | options)

    def output(self, *words, **options):
        return output_of(self.run(*words, **options))

    @property
    def compiled(self):
        return self.log.exists()
