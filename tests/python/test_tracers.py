"""Under PyTorch's tracers, transforms and modes, a function is right or raises."""

import inspect
import warnings

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from torch.testing._internal.two_tensor import TwoTensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map
from torch.utils.flop_counter import FlopCounterMode

import foothill
from support.acceleration import served

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")

RANDOM = torch.Generator().manual_seed(0)
EXAMPLE, X = torch.randn(2, 3, 4, generator=RANDOM) * 3
REFUSALS = (TypeError, ValueError, RuntimeError)


def right(x):
    return functional.softshrink(x + 1) * x


def made(x):
    return foothill.softshrink(x + 1) * x


def filled(x):
    out = torch.zeros_like(x)
    foothill.softshrink(x + 1, out=out)
    return out * x


def in_place(x):
    y = functional.softshrink(x + 1)
    foothill.inplace_mul(y, x)
    return y


def into_numpy(x):
    out = np.zeros((3, 4), np.float32)
    foothill.softshrink(x + 1, out=out)
    return torch.from_numpy(out) * x


MODELS = [made, filled, in_place, into_numpy]


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


class Recorder:
    """The least that a tracer can be: it repeats each call, on the tensors of the new run."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def record(self, function, types, arguments=(), keywords=None):
        result = function(*arguments, **(keywords or {}))
        self.calls.append((function, arguments, keywords or {}, result))
        return result

    @classmethod
    def replayed(cls, model):
        with cls() as recorder:
            last = model(EXAMPLE)
        values = {id(EXAMPLE): X}
        for function, arguments, keywords, result in recorder.calls:
            arguments, keywords = tree_map(lambda a: values.get(id(a), a), (arguments, keywords))
            again = function(*arguments, **keywords)
            if torch.is_tensor(result):
                values[id(result)] = again
        return values[id(last)]


class OperatorRecorder(Recorder, TorchDispatchMode):
    __torch_dispatch__ = Recorder.record


class FunctionRecorder(Recorder, TorchFunctionMode):
    __torch_function__ = Recorder.record


def tangent(model):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(model(forward_ad.make_dual(X, EXAMPLE))).tangent


def exported(model, strict):
    return torch.export.export(Module(model), (EXAMPLE,), strict=strict).module()(X)


def faked(model):
    with FakeTensorMode() as mode:
        return model(mode.from_tensor(X)).shape


TRACERS = {
    "make_fx": lambda f: make_fx(f)(EXAMPLE)(X),
    "make_fx, before dispatch": lambda f: make_fx(f, pre_dispatch=True)(EXAMPLE)(X),
    "make_fx, fake": lambda f: make_fx(f, tracing_mode="fake")(EXAMPLE)(X),
    "make_fx, symbolic": lambda f: make_fx(f, tracing_mode="symbolic")(EXAMPLE)(X),
    "jit.trace": lambda f: torch.jit.trace(f, EXAMPLE, check_trace=False)(X),
    "export": lambda f: exported(f, strict=False),
    "a recording dispatch mode": OperatorRecorder.replayed,
    "a recording function mode": FunctionRecorder.replayed,
    "fake tensors": faked,
    "a wrapper subclass": lambda f: f(TwoTensor(EXAMPLE.clone(), X.clone())[:]).b,
}
TRANSFORMS = {
    "symbolic_trace": lambda f: torch.fx.symbolic_trace(f)(X),
    "forward mode": tangent,
    "vmap": lambda f: torch.func.vmap(f)(torch.stack([EXAMPLE, X])),
    "grad": lambda f: torch.func.grad(lambda x: f(x).sum())(X),
    "jvp": lambda f: torch.func.jvp(f, (X,), (EXAMPLE,)),
    "linearize": lambda f: torch.func.linearize(f, X)[1](EXAMPLE),
    "functionalize": lambda f: torch.func.functionalize(f)(X),
}
EVERY_WAY = TRACERS | TRANSFORMS


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("way", EVERY_WAY)
def test_what_would_miss_the_call_is_refused(way, model):
    with pytest.raises(
        REFUSALS, match=r"custom_op|requires grad|has a tangent|of type Proxy|wraps"
    ):
        EVERY_WAY[way](model)


def test_what_reads_the_source_refuses_it():
    with pytest.raises(torch._dynamo.exc.Unsupported):
        exported(made, strict=True)
    with pytest.raises((RuntimeError, torch.jit.frontend.FrontendError)):
        torch.jit.script(made)


@pytest.mark.filterwarnings("ignore:Attempted to insert a get_attr")
@pytest.mark.parametrize("way", EVERY_WAY)
def test_acceleration_changes_nothing(way):
    def model(x):
        image = functional.softshrink(x + 1)[None, None]
        return functional.interpolate(image, (3, 4), mode="bicubic")[0, 0].softmax(1) * x

    expected = EVERY_WAY[way](model)
    with foothill.torch.accelerate() as acceleration:
        torch.testing.assert_close(EVERY_WAY[way](model), expected)
        with pytest.raises(REFUSALS):
            EVERY_WAY[way](made)
    assert way == "fake tensors" or "_softmax" in served(acceleration.report())


@torch.library.custom_op("foothill_tests::shrink", mutates_args=())
def shrink(x: torch.Tensor) -> torch.Tensor:
    return foothill.softshrink(x)


shrink.register_fake(torch.empty_like)


@pytest.mark.parametrize("way", TRACERS)
def test_a_custom_op_around_the_call_can_be_traced(way):
    torch.testing.assert_close(TRACERS[way](lambda x: shrink(x + 1) * x), TRACERS[way](right))


class Shrink(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_forward(x)
        return foothill.softshrink(x)

    @staticmethod
    def jvp(context, tangent):
        return foothill.softshrink_backward(tangent, *context.saved_tensors)


@pytest.mark.parametrize("way", ["jit.trace", "forward mode"])
def test_an_autograd_function_around_the_call(way):
    through_function = EVERY_WAY[way](lambda x: Shrink.apply(x + 1) * x)
    torch.testing.assert_close(through_function, EVERY_WAY[way](right))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("model", MODELS)
def test_torch_compile_steps_round_the_call(model):
    operators = []

    def backend(graph, _):
        operators.extend(str(node.target) for node in graph.graph.nodes)
        return graph

    torch.compiler.reset()
    compiled = torch.compile(model, backend=backend)
    for x in (EXAMPLE, X, EXAMPLE):
        torch.testing.assert_close(compiled(x), right(x))
    assert any("add" in name for name in operators)
    assert not any("empty" in name for name in operators)


def test_under_torch_compile_each_function_passes_on_all_its_arguments(monkeypatch):
    def disable(function):
        return lambda *a, **k: (function, inspect.signature(function).bind(*a, **k).arguments)

    monkeypatch.setattr(foothill._tracers, "is_compiling", lambda: True)
    monkeypatch.setattr(torch.compiler, "disable", disable)
    for name in foothill._operators.__all__:
        function = getattr(foothill, name)
        arguments = {parameter: object() for parameter in inspect.signature(function).parameters}
        assert function(**arguments) == (function, arguments)


class Marked(torch.Tensor):
    pass


@pytest.mark.parametrize("model", MODELS)
def test_what_only_watches_is_not_refused(model):
    for watcher in (FlopCounterMode(display=False), torch.device("cpu"), FunctionRecorder()):
        with watcher:
            result = model(X)
        torch.testing.assert_close(result, right(X))
    with forward_ad.dual_level():
        torch.testing.assert_close(model(X), right(X))
    with torch.inference_mode():
        torch.testing.assert_close(model(X.as_subclass(Marked)), right(X))
    with torch.no_grad():
        torch.testing.assert_close(model(torch.nn.Parameter(X)), right(X))


@pytest.mark.parametrize("way", [w for w in EVERY_WAY if w != "a wrapper subclass"])
@pytest.mark.parametrize("function", [foothill.softshrink, foothill.upsample_bilinear2d])
def test_a_tensor_in_place_of_a_number_is_refused_too(way, function):
    image = np.ones((1, 1, 3, 4), np.float32)
    others = () if function is foothill.softshrink else ((3, 4), False)
    with pytest.raises(REFUSALS):
        EVERY_WAY[way](lambda x: x * torch.from_numpy(function(image, *others, x[0, 0].abs())))


def test_a_number_that_requires_grad_is_a_constant_with_a_warning():
    factor = torch.tensor(2.0, requires_grad=True)
    with pytest.warns(UserWarning, match="other requires grad") as caught:
        assert torch.equal(foothill.muls(X, factor), X * 2)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        assert torch.equal(foothill.muls(X, factor.detach()), X * 2)


@pytest.mark.parametrize("side", [2, 300])
@pytest.mark.parametrize("way", ["vmap", "grad", "jvp", "functionalize", "forward mode"])
def test_a_constant_under_a_transform_is_right_or_refused(way, side):
    constant = torch.full((side, side), 2.0)
    try:
        result = TRANSFORMS[way](lambda x: x * foothill.softshrink(constant).mean())
    except REFUSALS:
        assert way not in ("vmap", "forward mode")
    else:
        torch.testing.assert_close(result, TRANSFORMS[way](lambda x: x * 1.5))


def test_an_output_with_a_tangent_is_refused():
    with forward_ad.dual_level(), pytest.raises(ValueError, match="out has a tangent"):
        foothill.softshrink(X, out=forward_ad.make_dual(X.clone(), EXAMPLE))


class Logging(torch.Tensor):
    @classmethod
    def __torch_dispatch__(cls, function, types, arguments=(), keywords=None):
        with torch._C._DisableTorchDispatch():
            return function(*arguments, **(keywords or {}))


class Doubled(torch.Tensor):
    """It stands for twice what its memory holds."""

    @classmethod
    def __torch_dispatch__(cls, function, types, arguments=(), keywords=None):
        if function is not torch.ops.aten.copy_.default:
            return None
        to, source = arguments
        with torch._C._DisableTorchDispatch():
            return to.copy_(source / 2 if isinstance(to, cls) else source * 2)


@pytest.mark.parametrize(("subclass", "factor"), [(Logging, 1), (Doubled, 2)])
def test_a_subclass_says_what_its_memory_means(subclass, factor):
    memory = X.clone()
    tensor = torch.Tensor._make_subclass(subclass, memory)
    assert torch.equal(foothill.softshrink(tensor), functional.softshrink(X * factor))
    assert foothill.softshrink(X, out=tensor) is tensor
    assert torch.equal(memory * factor, functional.softshrink(X))


def test_a_subclass_that_records_cannot_replay_without_the_call():
    calls = []

    class Recording(Logging):
        @classmethod
        def __torch_dispatch__(cls, function, types, arguments=(), keywords=None):
            calls.append((function, arguments))
            return super().__torch_dispatch__(function, types, arguments, keywords)

    foothill.softshrink(torch.Tensor._make_subclass(Recording, X))
    with pytest.raises(RuntimeError, match="this recording lacks a call"):
        [function(*arguments) for function, arguments in calls.copy()]


def test_a_mode_that_changes_the_result_is_refused():
    class Halving(TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), keywords=None):
            result = function(*arguments, **(keywords or {}))
            return result.half() if function is torch.empty_strided else result

    with Halving(), pytest.raises(ValueError, match="that was asked for"):
        foothill.softshrink(X)


def test_a_lazy_tensor_of_zeros_is_read_and_never_written():
    zeros = torch._efficientzerotensor(4, 4)[1:]
    assert torch.equal(foothill.add(X, zeros), X)
    with foothill.torch.accelerate():
        assert torch.equal(zeros.softmax(1), torch.full((3, 4), 0.25))
    with pytest.raises(ValueError, match="out is read-only"):
        foothill.softshrink(X, out=zeros)


def test_acceleration_reads_a_lazily_negated_tensor_as_it_shows():
    negated = torch._neg_view(X)
    with foothill.torch.accelerate():
        results = functional.softshrink(negated), negated.softmax(1)
    torch.testing.assert_close(results, (functional.softshrink(-X), (-X).softmax(1)))


def test_a_write_leaves_a_lazy_clone_alone():
    original = X.clone()
    foothill.inplace_muls(torch._lazy_clone(original), 2)
    assert torch.equal(original, X)


WRITES = {
    "in place": lambda saved: foothill.inplace_muls(saved, 2),
    "through a view": lambda saved: foothill.softshrink(X[0], out=saved[1]),
    "in a list": lambda saved: foothill.foreach_mul_list([X], [X], out=[saved]),
    "packed": lambda saved: foothill.cast(
        torch.ones(3, 16), "hifloat8", out=foothill.Packed(saved.view(torch.uint8), "hifloat8")
    ),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_autograd_notices_each_kind_of_write(write):
    saved = X.clone()
    product = (torch.ones(4, requires_grad=True) * saved).sum()
    with pytest.raises(ValueError, match="lambd"):
        foothill.softshrink(X, -1, out=saved)
    product.backward(retain_graph=True)
    write(saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()
