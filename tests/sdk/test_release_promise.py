"""What a release has offered is never taken away.

The files in released/ list what commit 908a568 offered. A later release may add lines to them, but
must not change or remove one.
"""

import functools
import importlib
import inspect
import re
from pathlib import Path

import pytest

from support.sdk import output_of

RELEASED = Path(__file__).parent / "released"
STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def sections_of(text):
    """The lines under each [heading]."""
    sections = {}
    heading = ""
    for line in text.splitlines():
        if line.startswith("["):
            heading = line[1:-1]
        elif line and not line.startswith("#"):
            sections.setdefault(heading, []).append(line)
    return sections


def exports_of(sdk, library):
    listing = sdk.run("nm", "-DC", "--defined-only", sdk.root / "lib64" / library)
    lines = output_of(listing).replace(STRING, "std::string").splitlines()
    return {line.split(maxsplit=2)[2] for line in lines}


def compile_errors(sdk, headers, conditions):
    source = "".join(f'#include "{header}"\n' for header in headers)
    source += "".join(f"static_assert({condition});\n" for condition in conditions)
    result = sdk.run("g++", "-xc++", "-fsyntax-only", f"-I{sdk.root}/include", "-", stdin=source)
    if result.returncode != 0:
        yield result.stderr


@functools.cache
def functions_in(include_folder, header):
    """Its own and those of what it includes. Compiling each header alone would take too long."""
    path = include_folder / header
    code = re.sub(r"/\*.*?\*/", "", path.read_text() if path.exists() else "", flags=re.S)
    included = (functions_in(include_folder, h) for h in re.findall(r'#include "(.*)"', code))
    return frozenset(re.findall(r"(\w+)\(", code)).union(*included)


# Each of the following yields what the SDK lacks of the sections that it is given.


def lost_files(sdk, sections, _folder):
    for folder, names in sections.items():
        yield from (f"{folder}/{name}" for name in names if not (sdk.root / folder / name).exists())


def lost_c_functions(sdk, sections, _folder):
    exports = functools.cache(functools.partial(exports_of, sdk))
    all_headers, conditions = [], []
    for heading, declarations in sections.items():
        library, *headers = heading.split()
        all_headers += headers
        for declaration in declarations:
            name = re.search(r"(\w+)\(", declaration)[1]
            if name not in exports(library):
                yield f"{name} in {library}"
            for header in headers:
                if name not in functions_in(sdk.root / "include", header):
                    yield f"{name} in {header}"
            its_type = declaration.replace(f"{name}(", "(")
            conditions.append(f"__is_same(decltype({name}), {its_type})")
    yield from compile_errors(sdk, all_headers, conditions)


def lost_c_constants(sdk, sections, _folder):
    yield from compile_errors(sdk, ["acl/acl.h", "aclnn/aclnn_base.h"], sections[""])


def lost_cxx_symbols(sdk, sections, _folder):
    for library, symbols in sections.items():
        yield from sorted(set(symbols) - exports_of(sdk, library))


def takes_every_call_of(new, old):
    """New parameters must be optional, and old ones keep their names, places and defaults."""
    for place, before in enumerate(old.values()):
        now = new.get(before.name)
        if now is None or now.kind not in (before.kind, now.POSITIONAL_OR_KEYWORD):
            return False
        if before.kind != before.KEYWORD_ONLY and list(new).index(now.name) != place:
            return False
        if before.default is not before.empty and now.default != before.default:
            return False
    added = [now for now in new.values() if now.name not in old]
    return all(now.default is not now.empty or now.kind in VARIADIC for now in added)


def lost_python_names(_sdk, sections, _folder):
    for module_name, entries in sections.items():
        module = importlib.import_module(module_name)
        for entry in entries:
            name, _, parameters = entry.removesuffix(")").partition("(")
            path = name.split(".")
            found = functools.reduce(lambda owner, part: getattr(owner, part, None), path, module)
            if found is None or path[0] not in module.__all__:
                yield f"{module_name}.{name}"
            elif name != entry:
                old = inspect.signature(eval(f"lambda {parameters}: None"))
                new = inspect.signature(found)
                if not takes_every_call_of(new.parameters, old.parameters):
                    yield f"{module_name}.{entry}, which is now {new}"


def lost_flags(sdk, sections, _folder):
    for command, flags in sections.items():
        words = command.split()[1:]
        if words == ["run"]:
            # Its help is written by hand, so only its parser can tell.
            for flag in flags:
                if "needs a source file" not in sdk.foothill("run", *flag.split()).stderr:
                    yield f"{command} {flag}"
            continue
        usage = sdk.foothill(*words, "--help").stdout
        if f"{command} [OPTIONS]" not in usage:
            yield command
        offered = re.findall(r"(?<![\w-])--?[\w-]+", usage)
        yield from (f"{command} {flag}" for flag in flags if flag not in offered)


def lost_settings(sdk, sections, folder):
    source, program, libraries = folder / "start.c", folder / "start", sdk.root / "lib64"
    source.write_text(
        "#include <stdio.h>\n#include <acl/acl.h>\n"
        "int main(void) {\n"
        "  if (aclInit(NULL) == ACL_SUCCESS) return 0;\n"
        "  fputs(aclGetRecentErrMsg(), stderr);\n"
        "  return 1;\n"
        "}\n"
    )
    flags = [f"-I{sdk.root}/include", f"-L{libraries}", "-lascendcl"]
    sdk.run("gcc", source, *flags, "-o", program).check_returncode()

    def start_with(name, value):
        return sdk.run(program, cwd=folder, LD_LIBRARY_PATH=libraries, **{name: value})

    for name, values in sections.items():
        # A variable that is no longer read would take any value.
        if name not in start_with(name, "/no/such/folder/!").stderr:
            yield name
        yield from (f"{name}={v}" for v in values if start_with(name, v).returncode != 0)


def lost_variables(sdk, sections, _folder):
    """Other tests show what they do. This finds only that a file no longer has one's name."""
    for file, names in sections.items():
        if file == "set_env.sh":
            exported = sdk.shell("env")
            yield from (name for name in names if not re.search(f"^{name}=", exported, re.M))
        else:
            contents = (sdk.root / file).read_bytes()
            yield from (name for name in names if f"{name}\0".encode() not in contents)


FINDERS = {
    "files": lost_files,
    "c_functions": lost_c_functions,
    "c_constants": lost_c_constants,
    "cxx_symbols": lost_cxx_symbols,
    "python": lost_python_names,
    "commands": lost_flags,
    "settings": lost_settings,
    "variables": lost_variables,
}


@pytest.mark.parametrize("listing", sorted(RELEASED.iterdir()), ids=lambda path: path.stem)
def test_nothing_that_was_released_is_gone(sdk, tmp_path, listing):
    sections = sections_of(listing.read_text())
    assert sections
    lost = list(FINDERS[listing.stem](sdk, sections, tmp_path))
    assert not lost, "\n".join(lost)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("files", "[include/acl]\nacl_gone.h"),
        ("c_functions", "[libascendcl.so acl/acl.h]\naclError aclrtGone()"),
        ("c_functions", "[libascendcl.so acl/acl.h]\naclError aclrtSetDevice(int64_t)"),
        (
            "c_functions",
            "[libascendcl.so acl/acl_base.h acl/acl.h]\naclError aclrtSetDevice(int32_t)",
        ),
        ("c_functions", "[libopapi.so acl/acl.h]\naclError aclrtSetDevice(int32_t)"),
        ("c_constants", "ACL_FLOAT16 == 2"),
        ("cxx_symbols", "[libascendc.so]\ngert::TilingContext::Gone()"),
        ("python", "[foothill]\ngone()"),
        ("python", "[foothill]\nhardshrink(input, lambd=0.25, *, out=None)"),
        ("python", "[foothill]\nhardshrink(input, threshold=0.5, *, out=None)"),
        ("python", "[foothill]\nhardshrink(input, lambd=0.5, out=None)"),
        ("python", "[foothill]\ncast(dtype, input)"),
        ("python", "[foothill]\ncast(input)"),
        ("commands", "[foothill gone]\n--help"),
        ("commands", "[foothill ops]\n--miss"),
        ("commands", "[foothill run]\n--gone"),
        ("settings", "[FOOTHILL_GONE]\n1"),
        ("settings", "[FOOTHILL_CHECK]\ngone"),
        ("variables", "[set_env.sh]\nASCEND_GONE"),
        ("variables", "[bin/foothill]\nASCEND_GONE"),
    ],
)
def test_a_loss_would_be_found(sdk, tmp_path, kind, text):
    assert list(FINDERS[kind](sdk, sections_of(text), tmp_path))
