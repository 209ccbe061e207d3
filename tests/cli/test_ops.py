import re

import pytest

from support.runner import OPERATORS
from support.sdk import output_of


def test_every_operator_is_listed(sdk):
    listing = output_of(sdk.foothill("ops"))
    assert re.findall(r"^aclnn(\w+):", listing, re.M) == list(OPERATORS)
    assert "310B, A3, 950: not documented" in listing
    assert "A2, A3, 950: supported, without DOUBLE, INT16\n" in listing


@pytest.mark.parametrize(
    "name", ["Softshrink", "aclnnSoftshrink", "soft_shrink", "aclnnSoftshrinkGetWorkspaceSize"]
)
def test_one_operator(sdk, name):
    details = output_of(sdk.foothill("ops", name))
    assert '#include "aclnnop/aclnn_softshrink.h"' in details
    assert re.search(r"const aclTensor\* self +FLOAT, FLOAT16, BF16\n +NCHW, NHWC, ND", details)
    assert re.search(r"310B .* not supported", details)
    assert "310B: Ascend's public operator documentation, aclnnSoftshrink" in details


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
