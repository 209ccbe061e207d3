"""The choice of instruction set, on emulated processors that each lack one extension."""

import platform
import shutil

import pytest

from support.sdk import output_of

pytestmark = pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="It needs qemu-user"
)

SOURCE = """
#include <foothill/foothill.h>
#include <stdio.h>
int main(void) {
  const char* name = NULL;
  return foothillGetSimdName(&name) != 0 || puts(name) < 0;
}
"""

# Highway's AVX2 target, from its set_macros-inl.h. Without xsave the system cannot save the
# registers. glibc itself cannot do without the other extensions on a processor that has AVX2.
NEEDED = ["avx2", "avx", "fma", "f16c", "bmi2", "aes", "pclmulqdq", "popcnt", "xsave"]


@pytest.fixture(scope="module")
def simd_on(sdk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("processors")
    (folder / "simd.c").write_text(SOURCE)
    libraries = sdk.root / "lib64"
    flags = [f"-I{sdk.root}/include", f"-L{libraries}", "-lascendcl"]
    output_of(sdk.run("gcc", "simd.c", *flags, "-o", "simd", cwd=folder))

    def run(processor):
        command = ["qemu-x86_64", "-cpu", processor, folder / "simd"]
        return output_of(sdk.run(*command, LD_LIBRARY_PATH=libraries)).strip()

    return run


@pytest.mark.parametrize("maker", ["GenuineIntel", "AuthenticAMD", "HygonGenuine"])
def test_any_makers_processor_gets_avx2(simd_on, maker):
    assert simd_on(f"Haswell,vendor={maker}") == "avx2"


@pytest.mark.parametrize("extension", NEEDED)
def test_one_missing_extension_rules_avx2_out(simd_on, extension):
    assert simd_on(f"Haswell,-{extension}") == "scalar"
