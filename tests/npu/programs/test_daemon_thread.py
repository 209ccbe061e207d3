"""A thread that outlives torch_npu's shutdown is no fault of the program's."""

import subprocess

# Handlers run from the newest, so `linger` runs after torch_npu's.
PROGRAM = """
import atexit, threading

has_shut_down = threading.Event()

@atexit.register
def linger():
    has_shut_down.set()
    thread.join()

import torch, torch_npu

def serve():
    x + x
    has_begun.set()
    has_shut_down.wait()
    try:
        torch.add(x, x, out=x)
    except RuntimeError as error:
        print("destroyed" in str(error))

x = torch.ones(8).npu()
has_begun = threading.Event()
thread = threading.Thread(target=serve, daemon=True)
thread.start()
has_begun.wait()
"""


def test_a_launch_after_the_shutdown_raises_and_draws_no_report():
    command = ["foothill", "python", "--check", "-c", PROGRAM]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "True\n"), ended.stderr
    assert "foothill:" not in ended.stderr
