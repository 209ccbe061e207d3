import json
import os
import tempfile
from pathlib import Path

import pytest
import torch

pytest.register_assert_rewrite("comparison")

# Foothill reads this at its first use. A worker's exit status and warnings would go unseen.
REPORT_FOLDER = tempfile.TemporaryDirectory()
os.environ["FOOTHILL_REPORT"] = f"{REPORT_FOLDER.name}/%p.json"


def reports():
    log = Path(REPORT_FOLDER.name, f"{os.getpid()}.json")
    return json.loads(log.read_text())["reports"] if log.exists() else []


@pytest.fixture(autouse=True)
def seeded_and_silent():
    torch.manual_seed(0)
    earlier = len(reports())
    yield
    torch.npu.synchronize()
    assert [report["message"] for report in reports()[earlier:]] == []
