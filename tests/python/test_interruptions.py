"""Python exits, is interrupted or forks while a call is under way."""

import sys
import textwrap

import ml_dtypes
import numpy as np
import pytest
import torch

import foothill
from support.python_process import run_script

# Each of CALLS is repeated by a daemon thread. The script goes on once all have been made.
IN_THE_BACKGROUND = """
import threading

def repeat(call, begun):
    while True:
        try:
            call()
        except IndexError:
            pass
        begun.set()

for call in CALLS:
    begun = threading.Event()
    threading.Thread(target=repeat, args=(call, begun), daemon=True).start()
    begun.wait()
"""

# Python ends a daemon thread when it next asks for the lock. This gives each the chance.
LINGER = """
import sys, time, types

class Lingering:
    def __del__(self, sleep=time.sleep, write=sys.stdout.write, is_finalizing=sys.is_finalizing):
        sleep(0.3)
        write(str(is_finalizing()))

sys.modules["lingering"] = types.ModuleType("lingering")
sys.modules["lingering"].held = Lingering()
"""

WITH_NUMPY = """
import numpy as np, foothill
x, small = np.ones((300, 400), np.float32), np.ones(4, np.float32)
swapped, targets = x.astype(">f4"), np.full(300, 400)
CALLS = [
    lambda: foothill.softmax(x, 1),
    lambda: foothill.softmax(small),
    lambda: foothill.softmax(x, 1, out=swapped),
    lambda: foothill.matmul(x, x.T),
    lambda: foothill.nll_loss(x, targets),
]
"""

WITH_PYTORCH = """
import torch, foothill.torch
from torch.nn import functional
foothill.torch.accelerate()
x = torch.ones(300, 400)
wide = x.double()
CALLS = [
    lambda: foothill.softmax(x, 1),
    lambda: foothill.softmax(torch._neg_view(x[:2]), 1),
    lambda: x.softmax(1),
    lambda: wide.softmax(1),
    lambda: functional.softshrink(x),
    lambda: functional.softshrink(wide),
]
"""


@pytest.mark.parametrize("calls", [WITH_NUMPY, WITH_PYTORCH], ids=["NumPy", "PyTorch"])
def test_python_exits_with_daemon_threads_in_calls(calls):
    result = run_script(calls + IN_THE_BACKGROUND + LINGER)
    assert (result.stdout, result.stderr) == ("True", "")


def test_an_exit_handler_can_still_wait_for_a_daemon_thread_and_is_still_accelerated():
    script = """
        import atexit, threading

        def call():
            may_start.wait()
            torch.nn.functional.softshrink(foothill.softmax(torch.ones(300, 400)))

        def finish():
            may_start.set()
            worker.join()
            print(foothill.torch.report()["aten::softshrink"].served)

        atexit.register(finish)  # The first to be registered runs last.
        import torch, foothill.torch
        foothill.torch.accelerate()
        may_start = threading.Event()
        worker = threading.Thread(target=call, daemon=True)
        worker.start()
    """
    assert run_script(script).stdout == "1\n"


def test_a_child_can_make_the_calls_that_other_threads_were_in_at_the_fork():
    forks = """
        import os
        for _ in range(10):
            child = os.fork()
            if child == 0:
                for call in CALLS[:-1]:
                    call()
                os._exit(not np.allclose(foothill.softmax(x, 1), 1 / 400))
            assert os.waitpid(child, 0)[1] == 0
    """
    run_script(WITH_NUMPY + IN_THE_BACKGROUND + textwrap.dedent(forks))


def test_a_child_can_accelerate_although_another_thread_was_doing_so_at_the_fork():
    script = """
        import os, threading, torch, foothill.torch
        inside, forking = threading.Event(), threading.Event()
        dump = torch._C._dispatch_dump

        def slow_dump(name):
            inside.set()
            forking.wait()
            return dump(name)

        torch._C._dispatch_dump = slow_dump
        os.register_at_fork(before=forking.set)
        threading.Thread(target=foothill.torch.accelerate).start()
        inside.wait()
        if os.fork() == 0:
            with foothill.torch.accelerate() as acceleration:
                torch.ones(3).softmax(0)
            os._exit(acceleration.report()["aten::_softmax"].served)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run_script(script).stdout == "1\n"


def interrupt_after_the_operator(call):
    """A signal that comes during the operator is handled as the native module returns."""

    def profile(_frame, event, function):
        if event == "c_return" and function is foothill._native.call:
            raise KeyboardInterrupt

    sys.setprofile(profile)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        sys.setprofile(None)


def test_an_interrupted_call_has_written_every_output():
    scores, targets = np.full((2, 3), 2, np.float32), np.array([0, 1])
    out = np.zeros((), np.float32), np.zeros((), ">f4")
    interrupt_after_the_operator(lambda: foothill.nll_loss(scores, targets, out=out))
    assert [array.item() for array in out] == [-2, 2]

    narrow = np.zeros(4, ml_dtypes.int4)
    values = np.arange(4, dtype=np.float32)
    interrupt_after_the_operator(lambda: foothill.cast(values, "int4", out=narrow))
    assert narrow.astype(int).tolist() == [0, 1, 2, 3]


def test_autograd_learns_of_an_interrupted_calls_write():
    saved = torch.ones(3)
    product = (torch.ones(3, requires_grad=True) * saved).sum()
    interrupt_after_the_operator(lambda: foothill.inplace_muls(saved, 2))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


def test_an_interrupted_accelerate_leaves_nothing_registered(monkeypatch):
    def interrupted(names, register=foothill._native.torch_register):
        register(names)
        raise KeyboardInterrupt

    monkeypatch.setattr(foothill._native, "torch_register", interrupted)
    with pytest.raises(KeyboardInterrupt):
        foothill.torch.accelerate()
    before = foothill.torch.report()
    torch.nn.functional.softshrink(torch.ones(3)).softmax(0)
    assert foothill.torch.report() == before
