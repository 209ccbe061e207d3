"""The plain functions: that each reaches its operator, and what they refuse."""

import builtins
import inspect
import threading
import time
import typing

import numpy as np
import pytest
import torch
from torch.nn import functional

import foothill
from operator_specs import load_operators, snake_case
from support.python_process import run_script

aten = torch.ops.aten
RANDOM = torch.Generator().manual_seed(0)
IMAGE, GRAD, LARGE = (
    torch.randn(shape, generator=RANDOM) for shape in [(2, 3, 4, 5), (2, 3, 4, 5), (2, 3, 7, 9)]
)
SCORES, WEIGHT = IMAGE[0, 0].contiguous(), torch.rand(5, generator=RANDOM)
TARGET, PIXELS = torch.tensor([4, 0, 2, 1]), torch.randint(3, (2, 4, 5), generator=RANDOM)
ONE, TOTAL = torch.tensor(1.5), torch.tensor(2.5)
UP, DOWN = (IMAGE, (7, 9), False, 1.75, 1.875), (LARGE, (7, 9), (2, 3, 4, 5), True)

# Each function's arguments, and PyTorch's operator. It takes reductions as numbers.
CASES = {
    "cast": ((IMAGE * 9, "int32"), lambda x, _: x.int()),
    "hard_shrink_grad": ((GRAD, IMAGE, 0.25), aten.hardshrink_backward),
    "hardshrink": ((IMAGE, 0.25), aten.hardshrink),
    "hardshrink_backward": ((GRAD[:, :1], IMAGE[0], 1), aten.hardshrink_backward),
    "softshrink": ((IMAGE,), aten.softshrink),
    "softshrink_backward": ((GRAD, IMAGE, 0.25), aten.softshrink_backward),
    "softmax": ((IMAGE, 1), torch.softmax),
    "log_softmax": ((IMAGE,), lambda x: torch.log_softmax(x, -1)),
    "softmax_backward": ((GRAD, IMAGE, 2), lambda *a: aten._softmax_backward_data(*a, GRAD.dtype)),
    "log_softmax_backward": (
        (GRAD, IMAGE, 0),
        lambda *a: aten._log_softmax_backward_data(*a, GRAD.dtype),
    ),
    "nll_loss": ((SCORES, TARGET, WEIGHT, "mean", 2), aten.nll_loss_forward),
    "nll_loss2d": ((IMAGE, PIXELS, None, "sum", -100), aten.nll_loss2d_forward),
    "nll_loss_backward": ((ONE, SCORES, TARGET, WEIGHT, "mean", 2, TOTAL), aten.nll_loss_backward),
    "nll_loss2d_backward": (
        (GRAD[:, 0], IMAGE, PIXELS, None, "none", 1, TOTAL),
        aten.nll_loss2d_backward,
    ),
    "upsample_bicubic2d": (UP, aten.upsample_bicubic2d),
    "upsample_bicubic2d_aa": (UP, aten._upsample_bicubic2d_aa),
    "upsample_bilinear2d": (UP, aten.upsample_bilinear2d),
    "upsample_nearest2d": (UP[:2], aten.upsample_nearest2d),
    "upsample_nearest2d_v2": (UP[:2] + UP[3:], aten.upsample_nearest2d),
    "upsample_bicubic2d_backward": (DOWN, aten.upsample_bicubic2d_backward),
    "upsample_bicubic2d_aa_grad": (DOWN, aten._upsample_bicubic2d_aa_backward),
    "upsample_bilinear2d_backward": (DOWN, aten.upsample_bilinear2d_backward),
    "upsample_bilinear2d_backward_v2": (DOWN, aten.upsample_bilinear2d_backward),
    "upsample_nearest2d_backward": (DOWN[:3], aten.upsample_nearest2d_backward),
}
REDUCTIONS = {"none": 0, "mean": 1, "sum": 2}


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("kind", [torch.Tensor, np.ndarray])
def test_each_function_agrees_with_pytorch_and_fills_out(name, kind):
    arguments, reference = CASES[name]
    expected = as_tuple(
        reference(*(REDUCTIONS.get(a, a) if isinstance(a, str) else a for a in arguments))
    )

    def converted(values):
        return tuple(v.numpy() if torch.is_tensor(v) and kind is np.ndarray else v for v in values)

    function = getattr(foothill, name)
    made = as_tuple(function(*converted(arguments)))
    out = converted(torch.full_like(result, 77) for result in expected)
    filled = as_tuple(function(*converted(arguments), out=out if len(out) > 1 else out[0]))
    for new, given, returned, right in zip(made, out, filled, expected, strict=True):
        assert type(new) is kind
        assert returned is given
        torch.testing.assert_close(torch.as_tensor(new), right)
        torch.testing.assert_close(torch.as_tensor(given), right)


def test_inplace_copy_broadcasts_and_converts():
    destination = np.zeros((2, 3), np.int16)
    assert foothill.inplace_copy(destination, torch.tensor([1.5, -2.5, 3])) is destination
    assert destination.tolist() == [[1, -2, 3]] * 2


@pytest.mark.parametrize(
    "operator", [o for o in load_operators() if o.python], ids=lambda operator: operator.name
)
def test_every_operator_has_a_typed_and_documented_function(operator):
    name = snake_case(operator.name)
    assert (name in foothill.__all__) != hasattr(builtins, name)
    function = getattr(foothill, name)
    parameters = inspect.signature(function).parameters
    assert typing.get_type_hints(function).keys() == {*parameters, "return"}
    assert function.__doc__.startswith(operator.summary)
    assert all(f"  {name}: " in function.__doc__ for name in parameters)


X = np.ones((2, 3), np.float32)
ROWS = np.array([0, 1])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: foothill.softshrink(X, -1), ValueError, "aclnnSoftshrink: lambd is -1, but"),
        (lambda: foothill.softshrink(X.astype("f8")), TypeError, "self has dtype DOUBLE, but"),
        (lambda: foothill.softshrink(X, out=X.T.copy()), ValueError, r"out has shape \[3, 2\]"),
        (lambda: foothill.softshrink(X.reshape([1] * 8 + [6])), ValueError, "self has rank 9"),
        (lambda: foothill.softshrink([1.0]), TypeError, "input is of type list"),
        (lambda: foothill.softshrink(None), TypeError, "input is of type NoneType"),
        (lambda: foothill.softshrink(X, "1"), TypeError, "lambd is of type str"),
        (lambda: foothill.softshrink(X.astype(object)), TypeError, "input's dtype is object"),
        (lambda: foothill.softshrink(np.ma.array(X)), TypeError, "masked"),
        (lambda: foothill.hard_shrink_grad(X, X.astype("f2")), TypeError, "self has dtype FLOAT16"),
        (lambda: foothill.softmax(X, 2), IndexError, "dim is 2"),
        (lambda: foothill.softmax(X, 1.0), TypeError, "dim is of type float"),
        (lambda: foothill.softmax(X, 2**70), ValueError, "64 bits"),
        (lambda: foothill.nll_loss(X, ROWS + 2), IndexError, r"aclnnNLLLoss: target\[1\] is 3"),
        (lambda: foothill.nll_loss(X, ROWS, reduction=1), ValueError, "reduction is 1, but"),
        (lambda: foothill.nll_loss(X, ROWS, out=X), TypeError, "out must be a tuple of 2"),
        (lambda: foothill.cast(X, "float128"), TypeError, "dtype is float128"),
        (lambda: foothill.cast(X, None), TypeError, "dtype is None"),
        (lambda: foothill.cast(X, "int8", out=X), (TypeError, ValueError), "dtype is INT8"),
        (lambda: foothill.cast(X, "int4"), ValueError, "even length"),
        (lambda: foothill.cast(X[:0], "int4"), ValueError, "even length"),
        (lambda: foothill.upsample_bicubic2d(X, (4, 4)), ValueError, "self has shape"),
        (lambda: foothill.upsample_bicubic2d(IMAGE, (4, -4)), ValueError, "outputSize is"),
        (lambda: foothill.upsample_bicubic2d(IMAGE, [4] * 9), ValueError, "outputSize is"),
        (lambda: foothill.upsample_bicubic2d(IMAGE, 4), TypeError, "output_size is of type int"),
        (lambda: foothill.upsample_bicubic2d(IMAGE, (4, 4), 2.0), TypeError, "align_corners is"),
        (lambda: foothill.upsample_bicubic2d(IMAGE, [2**40] * 2), ValueError, "overflows"),
        (lambda: foothill.upsample_bicubic2d(IMAGE, [2**24] * 2), MemoryError, None),
        (lambda: foothill.softshrink(IMAGE.to("meta")), ValueError, "must be on the CPU"),
        (lambda: foothill.softshrink(IMAGE.to_sparse()), TypeError, "strided"),
        (lambda: foothill.softshrink(IMAGE.clone().requires_grad_()), ValueError, "requires grad"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_bad_target_leaves_the_outputs_alone():
    out = np.full(2, 7, np.float32), np.full((), 7, np.float32)
    with pytest.raises(IndexError):
        foothill.nll_loss(X, np.array([0, -1]), reduction="none", out=out)
    assert all((array == 7).all() for array in out)


def test_the_conventions_are_those_of_the_c_api():
    assert foothill.nll_loss(X, np.array([-100, -100]))[0] == 0
    assert functional.nll_loss(torch.as_tensor(X), torch.tensor([-100, -100])).isnan()


def test_it_needs_only_numpy_and_heeds_the_chip():
    script = """
        import sys
        sys.modules["torch"] = sys.modules["ml_dtypes"] = None
        import numpy as np, foothill
        x = np.ones(2, np.float32)
        print(foothill.softmax(x))
        for call in (lambda: foothill.cast(x, "bfloat16"), lambda: foothill.softshrink(x)):
            try:
                call()
            except (TypeError, ValueError) as error:
                print(error)
    """
    result, lacking, refused = run_script(script, FOOTHILL_SOC="ascend310b").stdout.splitlines()
    assert result == "[0.5 0.5]"
    assert "pip install" in lacking
    assert "310B" in refused


def test_a_named_chip_refuses_types_but_asks_for_no_format():
    script = """
        import numpy as np, foothill
        x = np.ones((1, 1, 2, 2), np.float32)
        window = (2, 2), (1, 1), (0, 0), False, True, 0
        print(foothill.avg_pool2d(x, *window).item())
        try:
            foothill.avg_pool2d(x.astype(np.float64), *window)
        except TypeError as error:
            print(error)
    """
    mean, refused = run_script(script, FOOTHILL_SOC="Ascend910B3").stdout.splitlines()
    assert mean == "1.0"
    assert "Ascend910B3 (A2) does not support" in refused


def test_other_threads_run_during_a_call():
    """Only a thread that runs in the middle of the call can see the output half written."""
    source = np.full(2**24, 2, np.float32)
    out = np.zeros_like(source)
    deadline = time.monotonic() + 60
    seen = False
    while not seen and time.monotonic() < deadline:
        out[:] = 0
        worker = threading.Thread(target=foothill.softshrink, args=[source], kwargs={"out": out})
        worker.start()
        while worker.is_alive():
            samples = out[:: 2**18].tolist()
            seen |= 0 in samples and 1.5 in samples
    assert seen


def test_free_threaded_python_is_refused_before_the_native_module_is_loaded():
    script = """
        import sys
        sys.abiflags = "t"
        try:
            import foothill
        except ImportError as error:
            print(error, "foothill._native" in sys.modules)
    """
    message = run_script(script).stdout
    assert "does not run on free-threaded Python" in message
    assert message.endswith(" False\n")
