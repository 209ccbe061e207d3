"""A custom operator wins over the built-in one. The right answer is 5, which impostor/ avoids."""

import shutil
from pathlib import Path

import pytest

from support.sdk import Sdk, output_of

IMPOSTOR = Path(__file__).parent / "impostor"
HEADERS = ("aclnn_upsample_bicubic_2d_backward.h", "aclnn_upsample_bicubic2d_backward.h")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("impostors")


@pytest.fixture(scope="module")
def own_sdk(sdk, folder):
    """One that may be installed into."""
    return Sdk(shutil.copytree(sdk.root, folder / "sdk", symlinks=True), sdk.cache)


@pytest.fixture(scope="module")
def build(own_sdk, folder):
    def package(answer, *flags):
        name = f"says {answer}"
        flags += ("--output", folder, "--vendor", name, f"-DWRONG_ANSWER={answer}")
        assert "for Ascend950PR_9589" in output_of(own_sdk.foothill("build-op", IMPOSTOR, *flags))
        return folder / "vendors" / name

    return package


@pytest.fixture(scope="module")
def package(build):
    return build(42)


@pytest.fixture(scope="module")
def client(own_sdk, folder):
    """Built with no knowledge of any package."""
    program = folder / "client"
    flags = [f"-I{own_sdk.root}/include", f'-DHEADER="aclnnop/{HEADERS[0]}"', "-o", program]
    libraries = [f"-L{own_sdk.root}/lib64", "-lascendcl", "-lnnopbase", "-lopapi"]
    output_of(own_sdk.run("gcc", IMPOSTOR / "client.c", *flags, *libraries))

    def run(*arguments, root=own_sdk.root, **variables):
        return own_sdk.run(program, *arguments, LD_LIBRARY_PATH=root / "lib64", **variables)

    return run


def test_a_linked_program_gets_the_package_that_is_named_first(client, package, build):
    assert output_of(client()) == "5\n"
    assert output_of(client(ASCEND_CUSTOM_OPP_PATH=f"/nowhere::{package}")) == "42\n"
    assert output_of(client(ASCEND_CUSTOM_OPP_PATH=f"{build(43)}:{package}")) == "43\n"


@pytest.mark.parametrize(
    "header", [f"aclnnop/{HEADERS[0]}", f"aclnnop/level2/{HEADERS[1]}", HEADERS[1]]
)
def test_foothill_run_gets_it_under_each_spelling(own_sdk, package, header):
    command = ("run", f'-DHEADER="{header}"', IMPOSTOR / "client.c")
    assert output_of(own_sdk.foothill(*command, ASCEND_CUSTOM_OPP_PATH=package)) == "42\n"


def test_other_parameters_keep_the_builtin(client, package):
    result = client("cast", ASCEND_CUSTOM_OPP_PATH=package)
    assert (result.returncode, result.stdout) == (0, "5\n")
    assert "[override-signature]" in result.stderr
    assert "custom:   aclTensor*, int64_t, aclTensor*" in result.stderr
    quiet = client("cast", ASCEND_CUSTOM_OPP_PATH=package, FOOTHILL_CHECKS_OFF="override-signature")
    assert output_of(quiet) == "5\n"


def test_it_runs_only_as_a_chip_that_it_has_a_config_for(client, package):
    def run_as(chip):
        return output_of(client(ASCEND_CUSTOM_OPP_PATH=package, FOOTHILL_SOC=chip))

    assert run_as("Ascend950DT_9571") == "42\n"
    assert run_as("Ascend910B1").startswith("561003 ")
    assert "AddConfig only for ascend950" in run_as("Ascend910B1")


def test_a_package_of_another_version_is_refused(client, package, tmp_path):
    manifest = shutil.copytree(package, tmp_path / "old") / "foothill.manifest"
    manifest.write_text("abi 0\n" + manifest.read_text().split("\n", 1)[1])
    result = client(ASCEND_CUSTOM_OPP_PATH=manifest.parent)
    assert (result.returncode, result.stdout) == (1, "5\n")
    assert "rebuild it" in result.stderr


def test_the_latest_installed_wins_and_moves_with_the_sdk(
    own_sdk, client, build, package, tmp_path
):
    vendors = own_sdk.root / "opp/vendors"
    (vendors / "config.ini").write_text("# Someone's note\nload_priority=theirs\n")
    for answer in (42, 43):
        build(answer, "--install")
        assert output_of(client()) == f"{answer}\n"
    config = (vendors / "config.ini").read_text()
    assert config == "load_priority=says 43,says 42,theirs\n# Someone's note\n"
    assert output_of(client(ASCEND_CUSTOM_OPP_PATH=package)) == "42\n"

    moved = own_sdk.root.rename(tmp_path / "moved")
    assert output_of(client(root=moved)) == "43\n"
    moved.rename(own_sdk.root)
    shutil.rmtree(vendors)
