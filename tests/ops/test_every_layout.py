"""An operator's results do not depend on where and how its tensors lie in memory."""

import numpy as np

from support.every_operator import (
    assert_same_outputs,
    callable_dtypes,
    check_each,
    operators,
    operators_with,
    outputs_of,
    parameters_of,
)
from support.samples import dtypes_of, sample_call
from support.tensors import FLOATS, Buffer, tensors_in, with_each_tensor

PLAIN_FORMATS = ("ND", "NC", "NCL", "NCHW", "NHWC", "NCDHW", "NDHWC")


def takes_plain_formats(operator):
    tensors = [p for p in operator.planned.values() if p.is_tensor]
    return all(set(PLAIN_FORMATS) <= set(p.formats) for p in tensors)


def is_input_tensor(parameter):
    return parameter.is_tensor and not parameter.is_output


@operators()
def test_layout_makes_no_difference(devices, name):
    """The three float types have vector kernels of their own, so they get more layouts, on every
    SIMD target."""
    dtypes = callable_dtypes(name, dtypes_of(name))

    def check(dtype):
        seeds = range(5) if dtype in FLOATS else [5 + 2 * dtypes.index(dtype) + i for i in (0, 1)]
        for device in devices if dtype in FLOATS else devices[-1:]:
            expected = outputs_of(device, name, sample_call(name, dtype))
            for seed in seeds:
                arguments = sample_call(name, dtype, np.random.default_rng(seed))
                assert_same_outputs(outputs_of(device, name, arguments), expected)

    check_each(dtypes, check)


@operators(takes_plain_formats)
def test_plain_formats_are_only_tags(planner, name):
    expected = outputs_of(planner, name, sample_call(name))
    for tag in PLAIN_FORMATS:
        arguments = with_each_tensor(sample_call(name), lambda view, t=tag: view.but(format=t))
        assert_same_outputs(outputs_of(planner, name, arguments), expected)


@operators()
def test_an_axis_of_length_one_may_have_any_stride(devices, name):
    views = [view for argument in sample_call(name).values() for view in tensors_in(argument)]
    gets_an_axis = all(view.dims == (4, 6) for view in views)

    def wild(view):
        dims, strides = ((4, 6, 1), (6, 1, 0)) if gets_an_axis else (view.dims, view.strides)
        strides = [-(2**63) if d == 1 else s for d, s in zip(dims, strides, strict=True)]
        return view.but(dims=dims, strides=tuple(strides))

    for device in devices:
        expected = outputs_of(device, name, sample_call(name))
        actual = outputs_of(device, name, with_each_tensor(sample_call(name), wild))
        assert_same_outputs(map(np.ravel, actual), map(np.ravel, expected))


@operators_with(is_input_tensor)
def test_an_output_may_overlap_an_input(devices, name):
    output_name = parameters_of(name, lambda p: p.is_output)[0].name

    def check(case):
        input_name, shift = case
        for device in devices:
            arguments, apart = sample_call(name), sample_call(name)
            source, output = (tensors_in(arguments[key])[-1] for key in (input_name, output_name))
            size = max(source.buffer.bytes.size, output.buffer.bytes.size) // 16 * 16 + 64
            source.buffer = output.buffer = Buffer(np.resize(source.buffer.bytes, size))
            output.offset = shift
            tensors_in(apart[output_name])[-1].write(output.read())
            assert_same_outputs(
                outputs_of(device, name, arguments), outputs_of(device, name, apart)
            )

    sample = sample_call(name)
    inputs = [p.name for p in parameters_of(name, is_input_tensor) if sample[p.name]]
    check_each([(key, shift) for key in inputs for shift in (0, 1, 3)], check)
