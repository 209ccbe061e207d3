import re

import pytest

from support.runner import OPERATORS, ROOT
from support.sdk import output_of


def test_every_operator_is_listed(sdk):
    listing = output_of(sdk.foothill("ops"))
    assert re.findall(r"^aclnn(\w+):", listing, re.M) == list(OPERATORS)
    assert "910A, 310P, 310B, A3, 950: not documented" in listing


@pytest.mark.parametrize(
    "name", ["Softshrink", "aclnnSoftshrink", "soft_shrink", "aclnnSoftshrinkGetWorkspaceSize"]
)
def test_one_operator(sdk, name):
    details = output_of(sdk.foothill("ops", name))
    assert '#include "aclnnop/aclnn_softshrink.h"' in details
    assert re.search(r"const aclTensor\* self +FLOAT, FLOAT16, BF16\n +NCHW, NHWC, ND", details)
    assert re.search(r"310B .* not supported", details)


@pytest.mark.parametrize(
    "words",
    [
        ["ops", "NoSuch"],
        ["ops", "--missing", "/no/such"],
        ["ops", "Cast", "--missing", "."],
        ["fly"],
    ],
)
def test_bad_usage(sdk, words):
    result = sdk.foothill(*words)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("foothill: error: ")


SOURCE = """#include <aclnnop/aclnn_cast.h>
#include <aclnnop/aclnn_no_such.h>
#include "aclnn_own.h"
// aclnnInComment 中文
/* aclrtInBlock(
 */ const char* text = "aclnnInString \\" aclnnStillInString";
const char* raw = R"x(aclnnInRaw " )x"; int million = 1'000'000;
void f(aclrtStream aclStream) { aclnnCast(); ACL_CHECK(aclOwnHelper());
  aclnnNoSuch(aclrtNoSuch(), ACL_NO_SUCH, ACL_FLOAT); }
"""


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gbk", "\n")]
)
def test_missing_names(sdk, tmp_path, encoding, newline):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "a.cpp").write_text(SOURCE, encoding=encoding, newline=newline)
    (tmp_path / "aclnn_own.h").write_text(
        "#define ACL_CHECK(x) x\nint aclOwnHelper() { return 0; }"
    )
    (tmp_path / "notes.txt").write_text("aclnnInNotes()")
    result = sdk.foothill("ops", "--missing", ".", cwd=tmp_path)
    assert result.returncode == 1
    assert [line.split() for line in result.stdout.splitlines()] == [
        ["ACL_NO_SUCH", "./src/a.cpp:9"],
        ["aclnnNoSuch", "./src/a.cpp:9"],
        ["aclnnop/aclnn_no_such.h", "./src/a.cpp:2"],
        ["aclrtNoSuch", "./src/a.cpp:9"],
    ]


def test_nothing_is_missing_from_the_examples(sdk):
    assert "has every acl name" in output_of(sdk.foothill("ops", "--missing", ROOT / "examples"))
