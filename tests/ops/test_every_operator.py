"""What all operators share. Each inherits these from its entry and its sample call."""

from dataclasses import replace

import numpy as np
import pytest

from support.runner import INVALID, NULL_POINTER, OPERATORS, TILING_ERROR
from support.samples import sample_call
from support.tensors import (
    DTYPES,
    FLOATS,
    FORMATS,
    Buffer,
    Ints,
    Scalar,
    Tensor,
    TensorList,
    assert_identical,
    empty,
)


def parameters(chosen, must_be_null=False):
    return pytest.mark.parametrize(
        ("name", "parameter"),
        [
            pytest.param(name, p, id=f"{name}-{p.name}")
            for name, operator in OPERATORS.items()
            for p in operator.parameters
            if chosen(p) and p.must_be_null == must_be_null
        ],
    )


descriptors = parameters(lambda p: p.kind not in ("Value", "String"))
tensors = parameters(lambda p: p.kind in ("Tensor", "TensorList"))
every_operator = pytest.mark.parametrize("name", OPERATORS)


def changed(name, parameter, **changes):
    arguments = sample_call(name)
    given = arguments[parameter.name]
    if parameter.kind == "TensorList" and "stale" not in changes:
        given.members[-1] = replace(given.members[-1], **changes)
    else:
        arguments[parameter.name] = replace(given, **changes)
    return arguments.values()


def results(device, name, arguments):
    device.call(name, *arguments.values())
    return [arguments[p.name].read() for p in OPERATORS[name].parameters if p.is_output]


def assert_same_results(device, name, arguments, dtype="FLOAT"):
    for actual, expected in zip(
        results(device, name, arguments),
        results(device, name, sample_call(name, dtype)),
        strict=True,
    ):
        assert_identical(actual, expected)


@parameters(lambda p: p.kind != "Value" and not p.optional)
def test_null_is_refused_before_anything_else(planner, name, parameter):
    arguments = {
        key: value.but(dtype=13) if isinstance(value, Tensor) else value
        for key, value in sample_call(name).items()
    }
    arguments[parameter.name] = None
    planner.refuses(NULL_POINTER, [f"{parameter.name} is null"], name, *arguments.values())


@parameters(lambda p: True, must_be_null=True)
def test_what_foothill_lacks_is_refused_by_name(planner, name, parameter):
    given = empty((1,), "FLOAT") if parameter.kind == "Tensor" else Ints((1,))
    arguments = sample_call(name) | {parameter.name: given}
    planner.refuses(INVALID, [f"{parameter.name} is given"], name, *arguments.values())


@descriptors
def test_a_destroyed_descriptor_is_refused(planner, name, parameter):
    planner.refuses(
        INVALID, [parameter.name, "destroyed"], name, *changed(name, parameter, stale=True)
    )


@descriptors
def test_a_descriptor_of_another_kind_is_refused(planner, name, parameter):
    other = Scalar(1) if parameter.kind == "Tensor" else empty((1,), "FLOAT")
    arguments = sample_call(name) | {parameter.name: other}
    planner.refuses(INVALID, [parameter.name, f"no acl{parameter.kind}"], name, *arguments.values())


@parameters(lambda p: p.dtypes)
def test_other_dtypes_are_refused(planner, name, parameter):
    unnamed = [-1, 5, 13, 30, 37, 38, 39, 64, 999] if parameter.kind == "Tensor" else []
    for dtype in [d for d in DTYPES if d not in parameter.dtypes and d != "COMPLEX32"] + unnamed:
        words = [f"{parameter.name} has dtype", *parameter.dtypes]
        planner.refuses(INVALID, words, name, *changed(name, parameter, dtype=dtype))


@tensors
def test_other_formats_are_refused(planner, name, parameter):
    for tag in [f for f in FORMATS if f not in parameter.formats] + [-1, 999]:
        planner.refuses(
            INVALID, [f"{parameter.name} has format"], name, *changed(name, parameter, format=tag)
        )


@pytest.mark.parametrize(
    "name",
    [name for name, operator in OPERATORS.items() if operator.page not in ("resizing", "windows")],
)
def test_plain_formats_are_only_tags(planner, name):
    for tag in ["ND", "NC", "NCL", "NCHW", "NHWC", "NCDHW", "NDHWC"]:
        arguments = {
            key: value.but(format=tag) if isinstance(value, Tensor) else value
            for key, value in sample_call(name).items()
        }
        assert_same_results(planner, name, arguments)


@tensors
def test_rank_nine_is_refused(planner, name, parameter):
    planner.refuses(
        INVALID,
        [f"{parameter.name} has rank 9"],
        name,
        *changed(name, parameter, dims=(1,) * 9, strides=(1,) * 9),
    )


@tensors
def test_a_size_that_overflows_is_refused(planner, name, parameter):
    for change in (
        {"dims": (2**40, 2**40), "strides": (0, 0)},
        {"dims": (5,), "strides": (2**62,)},
        {"offset": 2**62},
        {"offset": -(2**63)},
    ):
        planner.refuses(
            INVALID, [parameter.name, "overflows"], name, *changed(name, parameter, **change)
        )


@tensors
def test_a_view_that_leaves_its_allocation_is_refused(planner, name, parameter):
    given = sample_call(name)[parameter.name]
    raw = (given.members[-1] if parameter.kind == "TensorList" else given).buffer.bytes
    for change in (
        {"buffer": Buffer(raw[:-1], "device")},
        {"buffer": Buffer(raw, "device"), "offset": 1},
        {"buffer": Buffer(raw, "device"), "offset": -1},
    ):
        planner.refuses(
            INVALID, [f"{parameter.name} spans bytes"], name, *changed(name, parameter, **change)
        )


@tensors
def test_a_null_address_is_refused_at_the_launch(planner, name, parameter):
    planner.call(
        name,
        *(
            value.but(buffer=None) if isinstance(value, Tensor) else value
            for value in sample_call(name).values()
        ),
        plan_only=True,
    )
    planner.refuses(
        NULL_POINTER,
        [f"aclnn{name}: the address of {parameter.name}"],
        name,
        *changed(name, parameter, buffer=None),
    )


@parameters(lambda p: p.is_output and p.name != "totalWeightOut")
def test_an_output_with_stride_zero_is_refused(planner, name, parameter):
    strides = (0,) * len(sample_call(name)[parameter.name].dims)
    planner.refuses(
        INVALID, [parameter.name, "stride 0"], name, *changed(name, parameter, strides=strides)
    )


def assert_served_or_refused(planner, name, arguments):
    reply = planner.runners[0].send(name, list(arguments.values()))
    planner.runners[0].diagnostics()
    assert reply.status in (0, INVALID, TILING_ERROR, 100000), reply.message


@parameters(lambda p: p.kind in ("IntArray", "Scalar") or p.c_type in ("int64_t", "int", "double"))
def test_an_extreme_attribute_is_served_or_refused(planner, name, parameter):
    arguments = sample_call(name)
    given = arguments[parameter.name]
    for edge in (-(2**63), -(2**31), -1, 0, 2**31 - 1, 2**62, 2**63 - 1):
        if parameter.kind == "IntArray":
            values = list(given.values)
            variants = [Ints([*values[:i], edge, *values[i + 1 :]]) for i in range(len(values) + 1)]
            variants += [Ints([edge] * len(values)), Ints(())]
        elif parameter.kind == "Scalar":
            variants = [Scalar(edge, "INT64"), Scalar(edge * 1e30), Scalar(np.nan)]
        else:
            variants = [edge]
        for variant in variants:
            assert_served_or_refused(planner, name, arguments | {parameter.name: variant})


@every_operator
def test_empty_and_rankless_tensors_are_served_or_refused(planner, name):
    def reshaped(value, change):
        if isinstance(value, TensorList):
            return TensorList([reshaped(member, change) for member in value.members])
        if not isinstance(value, Tensor):
            return value
        dims = tuple(change(value.dims))
        return value.but(
            dims=dims, strides=(2**62,) * len(dims) if 0 in dims else value.strides[: len(dims)]
        )

    changes = [lambda dims, n=n: [0 if dim == n else dim for dim in dims] for n in range(1, 7)]
    changes += [lambda dims, n=n: dims[:n] for n in range(3)]
    # No kernel may walk the huge axis of an empty tensor.
    changes += [
        lambda dims, n=n: [0 if i == n % len(dims) else 2**16 for i in range(len(dims))]
        for n in range(4)
    ]
    arguments = sample_call(name)
    for change in changes:
        all_changed = {key: reshaped(value, change) for key, value in arguments.items()}
        assert_served_or_refused(planner, name, all_changed)
        for key, value in all_changed.items():
            if isinstance(value, Tensor | TensorList):
                assert_served_or_refused(planner, name, arguments | {key: value})


@every_operator
@pytest.mark.parametrize("dtype", FLOATS)
def test_layout_makes_no_difference(device, name, dtype):
    for seed in range(5):
        assert_same_results(
            device, name, sample_call(name, dtype, np.random.default_rng(seed)), dtype
        )


@every_operator
def test_an_axis_of_length_one_may_have_any_stride(device, name):
    def wild(view):
        return view.but(
            strides=tuple(
                -(2**63) if dim == 1 else stride
                for dim, stride in zip(view.dims, view.strides, strict=True)
            )
        )

    arguments = sample_call(name)
    expected = results(device, name, sample_call(name))
    for key, value in arguments.items():
        if isinstance(value, Tensor):
            lifted = value.dims == (4, 6) and "NLLLoss" not in name
            arguments[key] = wild(value.but(dims=(4, 6, 1), strides=(6, 1, 0)) if lifted else value)
    for actual, wanted in zip(results(device, name, arguments), expected, strict=True):
        assert_identical(actual.ravel(), wanted.ravel())


@parameters(lambda p: p.kind == "Tensor" and not p.is_output)
def test_an_output_may_overlap_an_input(device, name, parameter):
    output = next(p.name for p in OPERATORS[name].parameters if p.is_output)
    for shift in (0, 1, 3):
        arguments, apart = sample_call(name), sample_call(name)
        shared = Buffer(np.resize(arguments[parameter.name].buffer.bytes, 256))
        arguments[parameter.name] = arguments[parameter.name].but(buffer=shared)
        arguments[output] = arguments[output].but(buffer=shared, offset=shift)
        apart[output].write(arguments[output].read())
        for actual, expected in zip(
            results(device, name, arguments), results(device, name, apart), strict=True
        ):
            assert_identical(actual, expected)
