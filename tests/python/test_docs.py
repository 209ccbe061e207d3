import re

import pytest

import foothill
from support.runner import ROOT


@pytest.mark.parametrize("page", ["python.md", "pytorch.md"])
def test_the_examples_in_the_docs_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert examples
    for example in examples:
        try:
            exec(example, {})
        finally:
            foothill.torch.undo()
