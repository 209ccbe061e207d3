"""The arguments that every operator refuses, or at least survives."""

from dataclasses import replace

import numpy as np

from support.every_operator import operators, operators_with, parameters_of
from support.runner import INVALID, NULL_POINTER, OPERATORS, TILING_ERROR
from support.samples import sample_call
from support.tensors import (
    DTYPES,
    FORMATS,
    Bools,
    Buffer,
    Floats,
    Ints,
    Scalar,
    ScalarList,
    TensorList,
    empty,
    tensors_in,
    with_each_tensor,
)


def is_descriptor(parameter):
    return parameter.kind not in ("Value", "String")


def is_attribute(parameter):
    is_number = parameter.c_type in ("int64_t", "int", "double")
    return is_number or (is_descriptor(parameter) and not parameter.is_tensor)


def given(name, arguments, chosen=lambda parameter: parameter.is_tensor):
    return [p for p in parameters_of(name, chosen) if arguments[p.name] is not None]


def changed(arguments, parameter, **changes):
    """Of a list, the last member changes."""
    old = arguments[parameter.name]
    if isinstance(old, TensorList | ScalarList) and "stale" not in changes:
        new = replace(old, members=[*old.members[:-1], replace(old.members[-1], **changes)])
    else:
        new = replace(old, **changes)
    return (arguments | {parameter.name: new}).values()


@operators()
def test_null_is_refused_before_anything_else(planner, name):
    arguments = with_each_tensor(sample_call(name), lambda view: view.but(dtype=13))
    for p in parameters_of(name, lambda p: p.kind != "Value" and not p.optional):
        values = (arguments | {p.name: None}).values()
        planner.refuses(NULL_POINTER, [f"{p.name} is null"], name, *values)


@operators(lambda operator: any(p.must_be_null for p in operator.parameters))
def test_what_foothill_lacks_is_refused_by_name(planner, name):
    arguments = sample_call(name)
    for p in OPERATORS[name].parameters:
        if p.must_be_null:
            unwanted = {p.name: empty((1,), "FLOAT") if p.kind == "Tensor" else Ints((1,))}
            planner.refuses(INVALID, [f"{p.name} is given"], name, *(arguments | unwanted).values())


@operators()
def test_a_descriptor_that_is_destroyed_or_of_another_kind_is_refused(planner, name):
    arguments = sample_call(name)
    for p in given(name, arguments, is_descriptor):
        planner.refuses(INVALID, [p.name, "destroyed"], name, *changed(arguments, p, stale=True))
        other = {p.name: Scalar(1) if p.kind == "Tensor" else empty((1,), "FLOAT")}
        planner.refuses(INVALID, [p.name, f"no acl{p.kind}"], name, *(arguments | other).values())


def test_no_kind_of_array_stands_for_another(planner):
    arguments = sample_call("Permute")
    for other in (Bools((True, False)), Floats((0.5, np.nan)), ScalarList([Scalar(1)])):
        values = (arguments | {"dims": other}).values()
        planner.refuses(INVALID, ["dims", "no aclIntArray"], "Permute", *values)


@operators()
def test_other_dtypes_and_formats_are_refused(planner, name):
    arguments = sample_call(name)
    for p in given(name, arguments, lambda p: p.dtypes):
        unnamed = [-1, 5, 13, 30, 37, 38, 39, 64, 999] if p.kind == "Tensor" else []
        for dtype in [d for d in DTYPES if d not in p.dtypes] + unnamed:
            words = [f"{p.name} has dtype", *p.dtypes]
            planner.refuses(INVALID, words, name, *changed(arguments, p, dtype=dtype))
    for p in given(name, arguments):
        for tag in [f for f in FORMATS if f not in p.formats] + [-1, 999]:
            words = [f"{p.name} has format"]
            planner.refuses(INVALID, words, name, *changed(arguments, p, format=tag))


@operators()
def test_rank_nine_and_a_size_that_overflows_are_refused(planner, name):
    arguments = sample_call(name)
    for p in given(name, arguments):
        values = changed(arguments, p, dims=(1,) * 9, strides=(1,) * 9)
        planner.refuses(INVALID, [f"{p.name} has rank 9"], name, *values)
        for change in (
            {"dims": (2**40, 2**40), "strides": (0, 0)},
            {"dims": (5,), "strides": (2**62,)},
            {"offset": 2**62},
            {"offset": -(2**63)},
        ):
            planner.refuses(INVALID, [p.name, "overflows"], name, *changed(arguments, p, **change))


@operators()
def test_a_view_that_leaves_its_allocation_is_refused(planner, name):
    arguments = sample_call(name)
    for p in given(name, arguments):
        raw = tensors_in(arguments[p.name])[-1].buffer.bytes
        # No allocation has 0 bytes, so one of 1 byte cannot be made shorter.
        shorter = [{"buffer": Buffer(raw[:-1], "device")}] if raw.size > 1 else []
        for change in (
            *shorter,
            {"buffer": Buffer(raw, "device"), "offset": 1},
            {"buffer": Buffer(raw, "device"), "offset": -1},
        ):
            words = [f"{p.name} spans bytes"]
            planner.refuses(INVALID, words, name, *changed(arguments, p, **change))


@operators()
def test_a_null_address_is_refused_at_the_launch(planner, name):
    arguments = sample_call(name)
    unbound = with_each_tensor(arguments, lambda view: view.but(buffer=None))
    planner.call(name, *unbound.values(), plan_only=True)
    for p in given(name, arguments):
        words = [f"aclnn{name}: the address of {p.name}"]
        planner.refuses(NULL_POINTER, words, name, *changed(arguments, p, buffer=None))


@operators()
def test_an_output_with_stride_zero_is_refused(planner, name):
    arguments = sample_call(name)
    for p in given(name, arguments, lambda p: p.is_output):
        dims = tensors_in(arguments[p.name])[-1].dims
        if np.prod(dims) > 1:
            values = changed(arguments, p, strides=(0,) * len(dims))
            planner.refuses(INVALID, [p.name, "stride 0"], name, *values)


@operators(lambda operator: "foreach" in operator.form)
def test_lists_of_unequal_lengths_are_refused(planner, name):
    arguments = sample_call(name)
    lists = given(name, arguments, lambda p: p.kind.endswith("List"))
    for p in lists if len(lists) > 1 else ():
        shorter = {p.name: replace(arguments[p.name], members=arguments[p.name].members[:-1])}
        planner.refuses(INVALID, [p.name], name, *(arguments | shorter).values())


def assert_served_or_refused(planner, name, arguments):
    reply = planner.runners[0].send(name, list(arguments.values()))
    planner.runners[0].diagnostics()
    assert reply.status in (0, INVALID, TILING_ERROR, 100000), reply.message


def extremes(parameter, argument, edge):
    scalars = [Scalar(edge, "INT64"), Scalar(edge * 1e30), Scalar(np.nan)]
    if parameter.kind == "Scalar":
        return scalars
    if parameter.kind == "ScalarList":
        return [ScalarList([scalar] * len(argument.members)) for scalar in scalars]
    if parameter.kind == "Value":
        return [edge]
    values = list(argument.values)
    arrays = [[*values[:i], edge, *values[i + 1 :]] for i in range(len(values) + 1)]
    return [replace(argument, values=each) for each in [*arrays, [edge] * len(values), []]]


@operators_with(is_attribute)
def test_an_extreme_attribute_is_served_or_refused(planner, name):
    arguments = sample_call(name)
    for p in given(name, arguments, is_attribute):
        for edge in (-(2**63), -(2**31), -1, 0, 2**31 - 1, 2**62, 2**63 - 1):
            for extreme in extremes(p, arguments[p.name], edge):
                assert_served_or_refused(planner, name, arguments | {p.name: extreme})


@operators()
def test_empty_and_rankless_tensors_are_served_or_refused(planner, name):
    def reshaped(view, change):
        dims = tuple(change(view.dims))
        strides = (2**62,) * len(dims) if 0 in dims else view.strides[: len(dims)]
        return view.but(dims=dims, strides=strides)

    changes = [lambda dims, n=n: [0 if dim == n else dim for dim in dims] for n in range(1, 7)]
    changes += [lambda dims, n=n: dims[:n] for n in range(3)]
    # No kernel may walk the huge axis of an empty tensor.
    changes += [
        lambda dims, n=n: [0 if i == n % len(dims) else 2**16 for i in range(len(dims))]
        for n in range(4)
    ]
    arguments = sample_call(name)
    for change in changes:
        all_changed = with_each_tensor(arguments, lambda view, c=change: reshaped(view, c))
        assert_served_or_refused(planner, name, all_changed)
        for p in given(name, arguments):
            assert_served_or_refused(planner, name, arguments | {p.name: all_changed[p.name]})
