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


# The thread asks for Python's lock, in a destructor of PyTorch's, after finalisation has begun.
BUSY_AT_EXIT = """
import threading, time
import torch, torch_npu

class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.5)

def multiply(x):
    while True:
        x @ x
        has_begun.set()

time.slow_exit = SlowExit()
has_begun = threading.Event()
threading.Thread(target=multiply, args=(torch.ones(256, 256),), daemon=True).start()
has_begun.wait()
"""


def test_a_thread_that_python_ends_inside_pytorch_does_not_abort():
    command = ["foothill", "python", "-c", BUSY_AT_EXIT]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 0, ended.stderr
