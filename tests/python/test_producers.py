"""Another library's array is written to only if what it exports is its own memory."""

import ctypes
import sys

import numpy as np
import pytest

import foothill

THREES = np.full(4, 3, np.float32)


class Producer:
    def __init__(self):
        self.held = np.full(4, 7, np.float32)


class CopiesUnlessToldNotTo(Producer):
    def __dlpack__(self, *, max_version=None, copy=None):
        return self.held.__dlpack__(max_version=max_version, copy=copy is not False)


class KnowsOnlyVersions(Producer):
    def __dlpack__(self, *, max_version=None):
        return self.held.__dlpack__(max_version=max_version)


class HasNotImplementedCopy(Producer):
    def __dlpack__(self, *, max_version=None, copy=None):
        if copy is not None:
            raise NotImplementedError("copy")
        return self.held.__dlpack__(max_version=max_version)


class CanOnlyCopy(Producer):
    def __dlpack__(self, *, max_version=None, copy=None):
        if copy is False:
            raise BufferError("only a copy can be exported")
        return self.held.__dlpack__(max_version=max_version, copy=True)


class FlagsItsOneCopy(Producer):
    capsule = None

    def __dlpack__(self, **keywords):
        self.capsule = self.capsule or self.held.__dlpack__(max_version=(1, 0), copy=True)
        return self.capsule


class CopiesSilently(Producer):
    def __dlpack__(self, **keywords):
        return self.held.copy().__dlpack__(**keywords)


class OldAndCopies(Producer):
    def __dlpack__(self, stream=None):
        return self.held.copy().__dlpack__()


class BufferOfACopy(Producer):
    def __buffer__(self, flags):
        return memoryview(self.held.copy())


class OldAndImmutable(Producer):
    def __dlpack__(self, stream=None):
        return self.held.__dlpack__()

    def __buffer__(self, flags):
        return memoryview(self.held).toreadonly()


WRITES = {
    "out": lambda array: foothill.softshrink(THREES, 1, out=array),
    "in place": lambda array: foothill.inplace_subs(array, 5),
    "in a list": lambda array: foothill.foreach_div_scalar_list([THREES], [1.5], out=[array]),
}
REFUSED = [CanOnlyCopy, FlagsItsOneCopy, CopiesSilently, OldAndCopies]
if sys.version_info >= (3, 12):
    REFUSED += [BufferOfACopy, OldAndImmutable]


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
@pytest.mark.parametrize("kind", REFUSED)
def test_a_copy_is_read_and_never_written(kind, write):
    array = kind()
    with pytest.raises((ValueError, BufferError), match=r"a copy|read-only"):
        write(array)
    assert foothill.softshrink(array).tolist() == [6.5] * 4


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
@pytest.mark.parametrize("kind", [CopiesUnlessToldNotTo, KnowsOnlyVersions, HasNotImplementedCopy])
def test_a_producer_that_can_share_is_written(kind, write):
    array = kind()
    write(array)
    assert array.held.tolist() == [2] * 4


def test_ctypes_objects_are_written():
    one, several = ctypes.c_float(), (ctypes.c_float * 4)()
    foothill.softshrink(np.float32(3), 1, out=one)
    foothill.softshrink(THREES, 1, out=several)
    assert [one.value, *several] == [2] * 5


def test_what_converts_only_by_copying_is_no_output():
    class Stored(Producer):
        def __array__(self, dtype=None, copy=None):
            return self.held.copy()

        def __iter__(self):
            yield self.held.copy()

    for out in (Stored(), [0.0] * 4):
        with pytest.raises(TypeError, match="out is of type"):
            foothill.softshrink(THREES, out=out)
    with pytest.raises(TypeError, match="out is of type Stored"):
        foothill.foreach_mul_list([THREES], [THREES], out=Stored())
    with pytest.raises(ValueError, match="out is read-only"):
        foothill.softshrink(np.float32(3), out=np.float32(0))
