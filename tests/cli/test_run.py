import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.run_project import PRINTS_VALUE, Project
from support.sdk import output_of


@pytest.fixture
def project(sdk, tmp_path):
    return Project(sdk, tmp_path)


def test_arguments_input_and_exit_status_are_the_programs(project):
    project.write(
        "a.cpp",
        "#include <cstdio>\nint main(int n, char** v) {"
        ' std::printf("%d %s %s %c", n, v[1], v[2], std::getchar()); return 42; }',
    )
    result = project.run("a.cpp", "--", "two words", "--help", stdin="x")
    assert (result.returncode, result.stdout) == (42, "3 two words --help x")


def test_a_signal_reaches_the_caller(project):
    project.write("a.c", "#include <signal.h>\nint main(void) { raise(SIGTERM); }")
    assert project.run("a.c").returncode == -signal.SIGTERM


def test_c_and_cpp_mix_and_flags_are_passed_on(project):
    project.write(
        "chip.c",
        '#include "acl/acl.h"\n'
        "const char* chip(void) { const char* class = aclrtGetSocName(); return class; }",
    )
    project.write(
        "a.cpp",
        '#include <cstdio>\nextern "C" const char* chip();\nint main() {\n#ifndef __OPTIMIZE__\n'
        'std::printf("%s %d %d %ld", chip(), A, B, __cplusplus);\n#endif\n}',
    )
    assert (
        project.output("-DA=1", "a.cpp", "-D", "B=2", "-O0", "-g", "-std=c++11", "chip.c")
        == "Ascend910B3 1 2 201103"
    )


def test_the_cache_follows_headers_and_flags(project):
    source = project.write("a.cpp", PRINTS_VALUE)
    header = project.write("late/value.h", "#define VALUE 1 + X")
    command = ["-Iearly", "-I", project.folder / "late", source]
    assert (project.output(*command, "-DX=0"), project.compiled) == ("1", True)
    assert (project.output(*command, "-DX=0"), project.compiled) == ("1", False)
    assert project.output(*command, "-DX=10") == "11"

    before = header.stat()
    header.write_text("#define VALUE 2 + X")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.output(*command, "-DX=0") == "2"

    project.write("early/value.h", "#define VALUE 3")
    assert project.output(*command, "-DX=0") == "3"
    project.write("value.h", "#define VALUE 4")
    assert project.output(*command, "-DX=0") == "4"


@pytest.mark.parametrize(
    "make", ["gcc -c v.c && ar rcs lib/libv.a v.o", "gcc -shared -fPIC v.c -o lib/libv.so"]
)
def test_libraries_are_linked_and_followed(project, tmp_path, make):
    (tmp_path / "lib").mkdir()
    project.write("value.h", "int value(void);\n#define VALUE value()")
    project.write("a.c", PRINTS_VALUE)
    for value in ("5", "6"):
        (tmp_path / "v.c").write_text(f"int value(void) {{ return {value}; }}")
        project.sdk.shell(make, cwd=tmp_path)
        assert project.output("-L", tmp_path / "lib", "-lv", "a.c") == value


def test_a_shared_library_may_be_named_as_a_file(project, tmp_path):
    (tmp_path / "v.c").write_text("int value(void) { return 5; }")
    project.sdk.shell("gcc -shared -fPIC v.c -Wl,-soname,libv.so -o libv.so", cwd=tmp_path)
    project.write("a.c", "int value(void);\nint main(void) { return value(); }")
    assert project.run("a.c", tmp_path / "libv.so").returncode == 5


def test_a_failed_build_never_runs_the_old_program(project):
    project.write("a.cpp", PRINTS_VALUE)
    project.write("value.h", "#define VALUE 1")
    assert project.output("a.cpp") == "1"
    project.write("value.h", "syntax error\n#if 0\nint unused = aclnnNoSuch();\n#endif")
    for _ in range(2):
        result = project.run("a.cpp")
        assert (result.returncode, result.stdout) == (1, "")
        assert "value.h:1" in result.stderr
        assert result.stderr.endswith("foothill: error: the build failed\n")


def test_runs_side_by_side_share_one_build(project):
    project.write("a.cpp", PRINTS_VALUE)
    project.write("value.h", "#define VALUE 7")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(project.output, ["a.cpp"] * 4)) == ["7"] * 4


@pytest.mark.parametrize(
    ("header", "lacking"),
    [
        (
            '#include "aclnnop/aclnn_no_such.h"',
            "own.h:2: Foothill does not have aclnnop/aclnn_no_such.h",
        ),
        (
            "inline int f() { return aclnnNoSuch(0, 0, 0, 0); }",
            "own.h:2: Foothill does not have aclnnNoSuch",
        ),
        (
            'extern "C" int aclnnNoSuch(); int linked = aclnnNoSuch();',
            "own.h:2: Foothill does not have aclnnNoSuch",
        ),
    ],
)
def test_a_missing_operator_is_named(project, header, lacking):
    project.write("own.h", f'#include "aclnnop/aclnn_cast.h"\n{header}\n')
    project.write("a.cpp", '#include "own.h"\nint main() { return aclnnCast(0, 0, 0, 0); }')
    result = project.run("a.cpp")
    assert result.returncode == 1
    assert [line for line in result.stderr.splitlines() if line.startswith("foothill:")] == [
        f"foothill: error: {lacking}"
    ]


@pytest.mark.parametrize(
    ("words", "variables", "message"),
    [
        ([], {}, "needs a source file"),
        (["none.cpp"], {}, "none.cpp is not a file"),
        (["a.cpp", "notes.txt"], {}, "notes.txt must end in"),
        (["a.cpp", "--fast"], {}, "--fast is not a flag"),
        (["a.cpp", "-I"], {}, "-I needs a value"),
        (["a.cpp"], {"CXX": "no-such-compiler"}, "no-such-compiler"),
        (["a.cpp"], {"XDG_CACHE_HOME": "/dev/null"}, "XDG_CACHE_HOME"),
    ],
)
def test_bad_usage(project, words, variables, message):
    project.write("a.cpp", "int main() {}")
    project.write("notes.txt", "")
    result = project.run(*words, **variables)
    assert result.returncode == 2
    assert result.stderr.startswith("foothill: error: ")
    assert message in result.stderr


def test_a_bad_setting_fails_init_and_the_run_even_if_ignored(project):
    project.write(
        "a.c",
        '#include <stdio.h>\n#include "acl/acl.h"\n'
        'int main(void) { printf("%d", aclInit(NULL)); aclrtSetDevice(0); }',
    )
    result = project.run("a.c", FOOTHILL_SOC="910")
    assert (result.returncode, result.stdout) == (1, "100000")
    assert result.stderr.startswith('foothill: error: FOOTHILL_SOC is "910"')
    assert result.stderr.count("Ascend310P3") == 1


def test_a_program_may_exit_with_work_queued_and_call_in_from_a_destructor(project):
    project.write(
        "a.cpp",
        """#include <cstdio>
        #include "acl/acl.h"
        struct Late {
          void* memory = nullptr;
          aclrtStream stream = nullptr;
          int fill() { return aclrtMemsetAsync(memory, 1 << 26, 2, 1 << 26, stream); }
          ~Late() { std::printf("%d", fill()), std::printf("%d", aclrtFree(memory)); }
        } late;
        int main() {
          aclInit(nullptr), aclrtSetDevice(0), aclrtCreateStream(&late.stream);
          aclrtMalloc(&late.memory, 1 << 26, ACL_MEM_MALLOC_HUGE_FIRST);
          for (int i = 0; i < 50; ++i) late.fill();
          aclrtSynchronizeStreamWithTimeout(late.stream, 5);
        }""",
    )
    assert project.output("a.cpp") == "00"


@pytest.mark.parametrize(
    "words",
    [
        ["run", "--no-such-flag", "a.cpp"],
        ["run", "--check=nonsense", "a.cpp"],
        ["run", "absent.cpp"],
        ["python", "--soc"],
        ["test-op", "--no-such-flag", "."],
        ["test-op", "absent"],
    ],
)
def test_a_refused_command_leaves_no_earlier_report(sdk, tmp_path, words):
    (tmp_path / "a.cpp").write_text("int main() {}")
    report = tmp_path / "report.json"
    report.write_text('{"errors": 0}')
    output_of(sdk.foothill(words[0], "--help", FOOTHILL_REPORT=report))
    assert report.exists()
    assert sdk.foothill(*words, cwd=tmp_path, FOOTHILL_REPORT=report).returncode != 0
    assert not report.exists()
