"""Unwritten elements keep their places through copies that convert, reorder and broadcast."""

import json
import os
import subprocess

PROGRAM = """import torch
def half_written():
    values = torch.empty(6, 8, device="npu")
    values[:4] = 1
    return values[2:]
"""

# Each has the shape [4, 8], and only its first two rows are written.
COPIES = [
    "half_written().half()",
    "half_written().long()",
    "half_written().T.contiguous().T",
    "torch.zeros(4, 16, device='npu')[:, 1::2].copy_(half_written())",
    "torch.zeros(4, 8, device='npu').copy_(half_written()[:, 3:4])",
    "torch.zeros(8, 4, device='npu').copy_(half_written()[:, 3]).T",
]


def test_only_the_unwritten_part_of_a_copy_is_reported(tmp_path):
    lines = PROGRAM.splitlines()
    faulty = []
    for copy in COPIES:
        for part in (":2", "2, 0", "3, 7"):
            lines.append(f"{copy}[{part}].sum()")
            if part != ":2":
                faulty.append(("uninitialised-read", len(lines)))
    program, report = tmp_path / "copies.py", tmp_path / "report.json"
    program.write_text("\n".join(lines))
    command = ["foothill", "python", "--check", program]
    subprocess.run(command, env=os.environ | {"FOOTHILL_REPORT": str(report)}, capture_output=True)
    found = [
        (each["check"], stack["frames"][0]["line"])
        for each in json.loads(report.read_text())["reports"]
        for stack in each["stacks"]
        if stack["role"] == "at"
    ]
    assert found == faulty
