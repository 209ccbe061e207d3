"""`foothill run` never runs a program that its sources would not give."""

import os
import shutil
import signal

import pytest

from support.run_project import PRINTS_VALUE, Project
from support.sdk import output_of


@pytest.fixture
def project(sdk, tmp_path):
    made = Project(sdk, tmp_path)
    made.write("a.c", PRINTS_VALUE)
    return made


def set_compiler(project, script):
    project.compiler.write_text(f'#!/bin/bash\necho >>"{project.log}"\n{script}\n')


# The first build's tool makes its output, and kills the command. It lives on, and writes that
# output again just after the second build's tool has made its own.
OUTLIVES_ITS_BUILD = """
g++ "$@" || exit
[[ " $* " == *" $STEP "* ]] || exit 0
for word; do [ "$last" = -o ] && output=$word; last=$word; done
if [ ! -e go ]; then
  mkfifo go done && cp "$output" old && kill -KILL $PPID
  read -r -t 250 <>go; cp old "$output"; echo 1<>done
elif [ -e old ]; then
  exec 3<>done; echo >go; read -r <&3; rm old
fi
"""


@pytest.mark.parametrize("step", ["-c", "-lascendcl"])
def test_a_tool_that_outlives_a_killed_build_does_no_harm(project, step):
    set_compiler(project, "exec >/dev/null\n" + OUTLIVES_ITS_BUILD)
    project.write("value.h", "#define VALUE 1")
    assert project.run("a.c", STEP=step).returncode == -signal.SIGKILL
    project.write("value.h", "#define VALUE 2")
    assert project.output("a.c", STEP=step) == "2"
    assert not (project.folder / "old").exists()
    assert (project.output("a.c", STEP=step), project.compiled) == ("2", False)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("echo '#define VALUE 2' >late/value.h", (0, "2")),
        ("mv late was; mv other late", (0, "2")),
        ("cp other/value.h .", (0, "2")),
        ("rm late/value.h", (1, "")),
    ],
)
def test_a_change_during_the_build_is_seen(project, change, expected):
    project.write("late/value.h", "#define VALUE 1")
    project.write("other/value.h", "#define VALUE 2")
    set_compiler(project, f'g++ "$@" || exit\n[ -e changed ] || {{ touch changed; {change}; }}')
    assert project.output("-Ilate", "a.c") == "1"
    result = project.run("-Ilate", "a.c")
    assert (result.returncode, result.stdout) == expected


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("name", ["a\tb\nc #$:%", "a\\ b\\#c\\d\\"])
def test_any_folders_name_will_do(project, compiler, name):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    set_compiler(project, f'exec {compiler} "$@"')
    # Only the compiler knows of a header that a macro names.
    project.write("value.h", "#define NAME <inner.h>\n#include NAME")
    for value in "12":
        project.write(f"{name}/inner.h", f"#define VALUE {value}")
        assert project.output("-I", name, "a.c") == value
    if compiler == "g++":
        assert (project.output("-I", name, "a.c"), project.compiled) == ("2", False)


@pytest.mark.parametrize(
    ("inner", "new_file"),
    [
        ('#include "shared.h"', "sub/shared.h"),
        ("#include <sys/param.h>", "include/sys/param.h"),
        ("#include <stdint.h>", "from variable/stdint.h"),
        ('#if __has_include("maybe.h")\n#include "maybe.h"\n#endif', "include/maybe.h"),
    ],
)
def test_a_header_that_appears_is_seen(project, inner, new_file):
    project.write("value.h", '#include "sub/inner.h"\n#ifndef VALUE\n#define VALUE 1\n#endif')
    project.write("sub/inner.h", inner)
    project.write("include/shared.h", "")
    assert project.output("-Iinclude", "a.c", CPATH="from variable") == "1"
    project.write(new_file, "#define VALUE 2")
    assert project.output("-Iinclude", "a.c", CPATH="from variable") == "2"


@pytest.mark.parametrize(
    ("flags", "source", "new_file"),
    [
        ("g++ -isystem own", "#if __has_include(<new.h>)", "own/new.h"),
        ("clang++ -idirafter absent", "#if __has_include(<a/new.h>)", "absent/a/new.h"),
        ("g++ -iquote absent", '#if __has_include("new.h")', "absent/new.h"),
        ("g++ -isystem own", "#include <asks.h>\n#ifdef FOUND", "own/new.h"),
        ("g++ -isystem absent -isystem own", "#include <asks.h>\n#ifndef ASKS", "absent/asks.h"),
        ("g++", "#define NAME <new.h>\n#if __has_include(NAME)", "include/new.h"),
    ],
)
def test_a_header_that_appears_in_the_compilers_folders_is_seen(project, flags, source, new_file):
    if not shutil.which(flags.split()[0]):
        pytest.skip("that compiler is not installed")
    set_compiler(project, f'exec {flags} "$@"')
    project.write(
        "own/asks.h",
        "#define ASKS\n#define A_HAS_INCLUDE(x) __has_include(x)\n"
        "#if A_HAS_INCLUDE(<new.h>)\n#define FOUND\n#endif",
    )
    project.write("value.h", source + "\n#define VALUE 2\n#else\n#define VALUE 1\n#endif")
    assert project.output("-Iinclude", "a.c") == "1"
    assert (project.output("-Iinclude", "a.c"), project.compiled) == ("1", "NAME" in source)
    project.write(new_file, "")
    assert project.output("-Iinclude", "a.c") == "2"


@pytest.mark.parametrize("flags", ["-B first/", "-L first", "-Wl,-Lfirst"])
def test_a_library_that_appears_in_the_compilers_folders_is_seen(project, flags):
    project.write("value.h", "int value(void);\n#define VALUE value()")
    for folder, value in [("last", "1"), ("first", "2")]:
        source = project.write(f"{folder}/v.c", f"int value(void) {{ return {value}; }}")
        project.sdk.shell("gcc -c v.c && ar rcs libv.a v.o", cwd=source.parent)
        assert project.output("a.c", "-Wl,-Llast", "-lv", CXX=f"g++ {flags}") == value


@pytest.mark.parametrize(
    ("flags", "variables"),
    [(["-lv"], {"LIBRARY_PATH": "lib"}), (["-Wl,-Llib", "-lv"], {})],
)
def test_a_library_is_followed_however_it_is_found(project, flags, variables):
    project.write("value.h", "int value(void);\n#define VALUE value()")
    for value in "56":
        source = project.write("lib/v.c", f"int value(void) {{ return {value}; }}")
        project.sdk.shell("gcc -c v.c && ar rcs libv.a v.o", cwd=source.parent)
        assert project.output("a.c", *flags, **variables) == value


def test_a_file_that_the_assembler_embeds_is_followed(project):
    embeds = r'asm(".data\nembedded: .incbin \"data\"\n.text");'
    project.write("value.h", f"{embeds}\nextern char embedded;\n#define VALUE embedded")
    for value in (1, 2):
        project.write("data", chr(value))
        assert project.output("a.c") == str(value)


def test_the_compiler_behind_a_wrapper_is_followed(project):
    project.write("value.h", "")
    path = f"{project.folder / 'bin'}:{os.environ['PATH']}"
    for value in "12":
        script = f'#!/bin/sh\nexec {shutil.which("g++")} -DVALUE={value} "$@"'
        project.write("bin/g++", script).chmod(0o755)
        assert project.output("a.c", PATH=path) == value


def test_an_old_linker_will_do(project):
    project.write("value.h", "#define VALUE 1")
    refusal = 'echo "ld: unrecognized option --dependency-file" >&2; exit 1'
    set_compiler(project, f'[[ $* != *--dependency-file* ]] || {{ {refusal}; }}\nexec g++ "$@"')
    assert project.output("a.c") == "1"
    assert (project.output("a.c"), project.compiled) == ("1", False)


def test_the_kernel_compiler_leaves_no_stale_object(project):
    kernel = project.write("k.cpp", "__global__ __aicore__ void k() {}")
    tool = project.sdk.root / "libexec/foothill-kernel-compiler"
    include = project.sdk.root / "include"
    command = [tool, "compile", "any", project.compiler, f"-I{include}", f"-I{include}/ascendc"]
    command += ["-std=gnu++17", "-MD", "-MT", "k.o", "-MF", "k.o.d", "-o", "k.o", "-c", "k.cpp"]

    set_compiler(project, 'g++ "$@" || exit\n[[ " $* " != *" -c "* ]] || kill -KILL $PPID')
    assert project.sdk.run(*command, cwd=project.folder).returncode == -signal.SIGKILL
    assert not (project.folder / "k.o").exists()

    set_compiler(project, 'g++ "$@" || exit\n[[ " $* " != *" -E "* ]] || echo >>k.cpp')
    output_of(project.sdk.run(*command, cwd=project.folder))
    assert (project.folder / "k.o").stat().st_mtime_ns < kernel.stat().st_mtime_ns
    assert {file.name for file in project.folder.glob("k.*")} == {"k.cpp", "k.o", "k.o.d"}


@pytest.mark.parametrize("home", ["/dev/null", "missing"])
def test_without_a_home_the_cache_is_a_private_temporary_folder(project, tmp_path, home):
    project.write("value.h", "#define VALUE 1")
    variables = {"XDG_CACHE_HOME": "", "HOME": tmp_path / home, "TMPDIR": tmp_path}
    assert project.output("a.c", **variables) == "1"
    assert (project.output("a.c", **variables), project.compiled) == ("1", False)
    cache = tmp_path / f"foothill-{os.geteuid()}"
    assert cache.stat().st_mode & 0o777 == 0o700
    assert len(list(cache.glob("run/*/program"))) == 1
    assert not (tmp_path / "missing").exists()


def test_a_temporary_folder_that_others_can_write_is_not_used(project, tmp_path):
    open_to_all = tmp_path / f"foothill-{os.geteuid()}"
    open_to_all.mkdir()
    open_to_all.chmod(0o777)
    set_compiler(project, 'echo "$@" >&2; exit 1')
    result = project.run("a.c", XDG_CACHE_HOME="", HOME="/dev/null", TMPDIR=tmp_path)
    assert f" -o /tmp/{open_to_all.name}/run/" in result.stderr
    assert not list(open_to_all.iterdir())
    shutil.rmtree(os.path.dirname(result.stderr.split(" -o ")[1].split()[0]))


def test_two_builds_of_a_project_never_give_a_tool_the_same_output(project):
    """So a tool that outlives one build cannot write into the next."""
    output_of(project.sdk.foothill("new-op", "AddCustom", cwd=project.folder))
    script = 'while [ "$1" != -o ]; do shift; done; echo "$2" >>outputs; [ "${3-}" ] || : >"$2"'
    set_compiler(project, script)
    for _ in range(2):
        built = project.sdk.foothill(
            "build-op", "AddCustom", cwd=project.folder, CXX=project.compiler
        )
        assert built.returncode == 1
    outputs = (project.folder / "outputs").read_text().splitlines()
    assert len(set(outputs)) == len(outputs) >= 4
