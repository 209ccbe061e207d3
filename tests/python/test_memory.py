from support.python_process import run_script

MEGABYTES = """
    import resource
    def megabytes():
        return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() / 2**20
"""


def test_memory_is_flat_over_a_thousand_steps():
    """Both malloc's bytes in use and Python's blocks are exact, so a leak of one object shows."""
    script = """
    import ctypes, gc, sys
    import torch, foothill.torch
    from torch.nn import functional

    class Usage(ctypes.Structure):
        _fields_ = [(name, ctypes.c_size_t) for name in "a b c d mapped f g used i j".split()]
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Usage

    target = torch.randint(5, (2, 96, 96))
    def step():
        for dtype in (torch.float32, torch.float64):  # Served, and left to PyTorch.
            x = torch.randn(2, 5, 24, 24, dtype=dtype, requires_grad=True)
            y = functional.interpolate(functional.softshrink(x), scale_factor=4, mode="bicubic")
            functional.nll_loss(y.log_softmax(1), target, torch.ones(5, dtype=dtype)).backward()
        y = foothill.cast(y.detach(), "float32")
        for call in (foothill.nll_loss2d, functional.nll_loss):
            try:
                call(y, target + 1)
            except IndexError:
                pass
        foothill.softmax(y.numpy())

    def measure(steps):
        for _ in range(steps):
            step()
        gc.collect()
        print(megabytes(), mallinfo().used + mallinfo().mapped, sys.getallocatedblocks())

    torch.set_num_threads(1)
    foothill.torch.accelerate()
    measure(100)
    measure(1000)
    """
    before, after = (
        map(float, line.split()) for line in run_script(MEGABYTES + script).stdout.splitlines()
    )
    resident, malloc_bytes, blocks = (b - a for a, b in zip(before, after, strict=True))
    assert resident < 16  # One step's tensors are 5 MB.
    assert malloc_bytes < 16 * 1000  # The smallest chunk is 32 bytes.
    assert blocks < 500


def test_the_pool_keeps_a_bounded_amount():
    script = """
    import numpy as np, foothill
    before = megabytes()
    results = [foothill.cast(np.broadcast_to(1, 2**24), "float32") for _ in range(24)]
    held = megabytes()
    del results
    print(held - before, megabytes() - before)
    """
    held, kept = map(float, run_script(MEGABYTES + script).stdout.split())
    assert held > 1500
    assert kept < 512 + 16
