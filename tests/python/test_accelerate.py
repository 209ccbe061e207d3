"""foothill.torch: turning it on and off, and PyTorch's features while it is on."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.nn import functional

import foothill.torch
from foothill.torch import Calls, accelerate
from support.acceleration import assert_unchanged, served
from support.python_process import run_script

FORWARD = {"softshrink", "upsample_bicubic2d", "_log_softmax", "nll_loss2d_forward"}
BACKWARD = {
    "softshrink_backward",
    "upsample_bicubic2d_backward",
    "_log_softmax_backward_data",
    "nll_loss2d_backward",
}
RANDOM = torch.Generator().manual_seed(0)
SCORES = torch.randn(2, 5, 16, 16, generator=RANDOM)
TARGET = torch.randint(5, (2, 64, 64), generator=RANDOM)


def loss_of(scores):
    large = functional.interpolate(functional.softshrink(scores), scale_factor=4, mode="bicubic")
    return functional.nll_loss(large.log_softmax(1), TARGET, reduction="sum")


def step(scores, loss_function=loss_of):
    scores = scores.detach().requires_grad_()
    loss = loss_function(scores)
    return loss.detach(), *torch.autograd.grad(loss, scores)


@pytest.fixture(autouse=True)
def nothing_stays_in_force():
    yield
    foothill.torch.undo()


def is_in_force():
    before = foothill.torch.report()
    step(SCORES)
    return foothill.torch.report() != before


def test_a_step_is_served_forward_and_backward():
    assert assert_unchanged(step, SCORES) == {f"aten::{n}": Calls(1, 0) for n in FORWARD | BACKWARD}
    left = assert_unchanged(step, SCORES.double())
    assert left == {f"aten::{name}": Calls(0, 1) for name in FORWARD | BACKWARD}


def test_it_lasts_until_every_acceleration_is_undone():
    first = accelerate()
    with accelerate() as second:
        functional.softshrink(SCORES)
    assert is_in_force()
    assert second.report() == {"aten::softshrink": Calls(1, 0)}
    first.undo()
    first.undo()
    assert not is_in_force()
    assert first.report()["aten::softshrink"] == Calls(2, 0)

    accelerate(), accelerate()
    assert is_in_force()
    foothill.torch.undo()
    assert not is_in_force()
    with pytest.raises(KeyError), accelerate():
        raise KeyError
    assert not is_in_force()


def test_a_graph_outlives_the_acceleration():
    scores = SCORES.clone().requires_grad_()
    with accelerate():
        loss = loss_of(scores)
    torch.testing.assert_close(torch.autograd.grad(loss, scores)[0], step(SCORES)[1])


@pytest.mark.filterwarnings("ignore:(?s).*Overriding a previously")
def test_someone_elses_override_stays():
    with torch.library._scoped_library("aten", "IMPL") as theirs:
        theirs.impl("_softmax", lambda x, *_: torch.full_like(x, 7), "CPU")
        with accelerate():
            assert (SCORES.softmax(1) == 7).all()
            assert is_in_force()


@pytest.mark.parametrize("version", ["2.14.0", "2.130.0", "3.13.0"])
def test_a_newer_pytorch_keeps_its_own_kernels(monkeypatch, version):
    monkeypatch.setattr(torch, "__version__", version)
    with pytest.warns(RuntimeWarning, match=f"this is {version}, so"), accelerate() as acceleration:
        assert not is_in_force()
    assert acceleration.report() == {}


@pytest.mark.parametrize("version", ["2.9.1+cpu", "2.1.3", "unknown"])
def test_an_older_pytorch_is_refused(monkeypatch, version):
    monkeypatch.setattr(torch, "__version__", version)
    with pytest.raises(RuntimeError, match=r"needs PyTorch 2\.13, but this is ") as refusal:
        accelerate()
    assert version in str(refusal.value)
    assert not is_in_force()


@pytest.mark.parametrize("version", ["2.13.0", "2.13.2+cu130"])
def test_any_build_of_a_tested_release_is_accepted(monkeypatch, version):
    monkeypatch.setattr(torch, "__version__", version)
    with accelerate():
        assert is_in_force()


@pytest.mark.parametrize("imports", ["torch, foothill", "foothill, torch"])
def test_it_is_silent_and_follows_pytorchs_threads_in_either_order(imports):
    script = f"""
        import os, pathlib, warnings, {imports}
        warnings.simplefilter("error")
        torch.set_warn_always(True)
        foothill.torch.accelerate()
        x = torch.empty(1, 8, 256, 256)

        def threads_started_for(count):
            torch.set_num_threads(count)
            before = len(os.listdir("/proc/self/task"))
            torch.nn.functional.interpolate(x, scale_factor=2, mode="bicubic")
            print(len(os.listdir("/proc/self/task")) - before)

        threads_started_for(1)
        threads_started_for(5)
        maps = pathlib.Path("/proc/self/maps").read_text().split()
        print(len({{word for word in maps if "omp" in os.path.basename(word)[:7]}}))
        print(foothill.torch.report()["aten::upsample_bicubic2d"].served)
    """
    result = run_script(script, FOOTHILL_THREADS="3", OMP_NUM_THREADS="1")
    started_for_one, started_for_five, openmp_runtimes, calls = map(int, result.stdout.split())
    assert (started_for_one, started_for_five, openmp_runtimes, calls) == (0, 4, 1, 2)
    assert result.stderr == ""


def test_a_bad_setting_is_raised_and_leaves_nothing_registered():
    script = """
        import torch, foothill.torch
        try:
            foothill.torch.accelerate()
        except ValueError as error:
            print(error)
        torch.nn.functional.softshrink(torch.ones(1)).softmax(0)
        print(foothill.torch.report(), flush=True)
        import os; os._exit(0)
    """
    message, report = run_script(script, FOOTHILL_SIMD="sse9").stdout.splitlines()
    assert "FOOTHILL_SIMD" in message
    assert report == "{}"


def resized(mode, **options):
    return lambda x: functional.interpolate(x, (7, 5), mode=mode, **options)


PIXELS = torch.randint(3, (2, 4, 3), generator=RANDOM)
DIFFERENTIABLE = {
    "softshrink": functional.softshrink,
    "hardshrink": functional.hardshrink,
    "bicubic": resized("bicubic"),
    "bicubic, aligned": resized("bicubic", align_corners=True),
    "bicubic, anti-aliased": resized("bicubic", antialias=True),
    "bilinear": resized("bilinear"),
    "nearest": resized("nearest"),
    "softmax": lambda x: x.softmax(1),
    "log_softmax": lambda x: x.log_softmax(-1),
    "nll_loss": lambda x: functional.nll_loss(x.view(24, 3), PIXELS.flatten()),
    "nll_loss2d": lambda x: functional.nll_loss(x, PIXELS, ignore_index=1),
}


@pytest.mark.filterwarnings("ignore:Input #0 requires gradient and is not a double")
@pytest.mark.parametrize("function", DIFFERENTIABLE.values(), ids=DIFFERENTIABLE)
@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
def test_gradcheck_and_double_backward(function, dtype):
    torch.manual_seed(0)
    x = torch.randn(2, 3, 4, 3, dtype=dtype)
    x = x.where((x.abs() - 0.5).abs() > 0.05, 1).requires_grad_()  # Away from the shrinks' kinks.
    # A difference in float32 needs a long step, and is then good to about its square.
    bounds = {"eps": 2**-6, "atol": 1e-3, "rtol": 1e-3} if dtype == torch.float32 else {}
    with accelerate() as acceleration:
        assert torch.autograd.gradcheck(function, x, **bounds)
        assert torch.autograd.gradgradcheck(function, x, fast_mode=True, **bounds)
    assert len(served(acceleration.report())) == (2 if dtype == torch.float32 else 0)


def test_a_gradient_penalty():
    def penalty_gradient(scores):
        scores = scores.detach().requires_grad_()
        (gradient,) = torch.autograd.grad(loss_of(scores), scores, create_graph=True)
        return torch.autograd.grad(gradient.square().sum(), scores)

    assert served(assert_unchanged(penalty_gradient, SCORES)) == FORWARD | BACKWARD


def test_channels_last():
    scores = SCORES.contiguous(memory_format=torch.channels_last)
    assert served(assert_unchanged(step, scores)) >= FORWARD
    for name in ("bicubic", "bilinear", "nearest", "softshrink"):
        assert_unchanged(DIFFERENTIABLE[name], scores)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_autocast(dtype):
    mixer = torch.eye(5).roll(1, 0).view(5, 5, 1, 1)

    def mixed_loss(scores):
        with torch.autocast("cpu", dtype):
            return loss_of(functional.conv2d(scores, mixer))

    exact = step(SCORES.to(dtype).double(), lambda x: loss_of(functional.conv2d(x, mixer.double())))
    theirs = step(SCORES, mixed_loss)
    with accelerate() as acceleration:
        ours = step(SCORES, mixed_loss)
    assert served(acceleration.report()) >= {"softshrink", "upsample_bicubic2d_backward"}
    for our, their, right in zip(ours, theirs, exact, strict=True):
        assert our.dtype == their.dtype
        assert (our - right).norm() <= max(
            (their - right).norm(), torch.finfo(dtype).eps * right.norm()
        )


@pytest.mark.parametrize("backend", ["eager", "aot_eager", "inductor"])
def test_torch_compile(backend, capfd):
    def with_a_graph_break(scores):
        loss = loss_of(scores)
        loss.backward()
        return loss.detach(), scores.grad

    torch.compiler.reset()
    expected = step(SCORES)
    with accelerate() as acceleration:
        whole = step(SCORES, torch.compile(loss_of, backend=backend, fullgraph=True))
        broken = torch.compile(with_a_graph_break, backend=backend)(SCORES.clone().requires_grad_())
    for results in (whole, broken):
        torch.testing.assert_close(results, expected, rtol=1e-5, atol=1e-4)
    if backend != "inductor":  # Which writes kernels of its own.
        assert "_log_softmax_backward_data" in served(acceleration.report())
    assert capfd.readouterr() == ("", "")


def test_function_transforms_and_inference_mode():
    batch = torch.stack([SCORES, -SCORES])
    assert served(assert_unchanged(torch.func.vmap(torch.func.grad(loss_of)), batch))
    assert served(assert_unchanged(lambda x: torch.func.jvp(loss_of, (x,), (x,)), SCORES))
    assert served(assert_unchanged(torch.inference_mode()(loss_of), SCORES)) == FORWARD


class Marked(torch.Tensor):
    pass


def test_results_are_ordinary_tensors():
    with accelerate():
        assert type(functional.softshrink(SCORES.as_subclass(Marked))) is Marked
        results = [functional.softshrink(torch.ones(2**21)), torch.ones(2**10, 2**11).softmax(1)]
        with torch.device("meta"):
            assert functional.softshrink(SCORES).is_cpu
    for result in results:
        assert (result._base, result._version) == (None, 0)
        torch.save(result, io.BytesIO())
        first = result.flatten()[0].item()
        assert result.resize_(2**22)[0] == first


def test_many_threads_at_once():
    inputs = [SCORES * scale for scale in range(1, 25)]
    with accelerate():
        expected = [step(scores) for scores in inputs]
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(step, inputs))
    torch.testing.assert_close(results, expected, rtol=0, atol=0)


class Enlarged(torch.utils.data.Dataset):
    def __init__(self, threads):
        self.threads = threads

    def __len__(self):
        return 6

    def __getitem__(self, index):
        torch.set_num_threads(self.threads)
        with accelerate() as acceleration:
            image = functional.interpolate(SCORES * index, scale_factor=16, mode="bicubic")
        return image, acceleration.report()["aten::upsample_bicubic2d"].served


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("threads", [1, 2])
def test_forked_data_loader_workers(threads):
    expected = functional.interpolate(SCORES, scale_factor=16, mode="bicubic")
    with accelerate():
        # The parent's threads have been used by then, which is what would hang a child.
        functional.interpolate(SCORES, scale_factor=16, mode="bicubic")
        loader = torch.utils.data.DataLoader(
            Enlarged(threads), None, num_workers=2, multiprocessing_context="fork", timeout=120
        )
        items = list(loader)
    assert [calls for _, calls in items] == [1] * 6
    for index, (image, _) in enumerate(items):
        torch.testing.assert_close(image, expected * index)
