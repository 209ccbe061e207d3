"""Each entry has a reference beside it, and lists the types that PyTorch takes."""

import warnings

from support.every_operator import check_each, operators
from support.expected import bind, entry_calls
from support.references import is_random, reference_of, references_by_family, sample_of
from support.runner import OPERATORS
from support.samples import SMALL, arguments_for, sample_inputs
from support.tensors import TORCH_DTYPES

ENTRIES = {name: operator for name, operator in OPERATORS.items() if operator.entry is None}


def test_every_entry_has_a_reference():
    check_each(ENTRIES, lambda name: reference_of(ENTRIES[name]))


def test_every_reference_lies_beside_its_entry():
    misplaced = [
        f"{family}: {name}"
        for family, references in references_by_family().items()
        for name in references
        if name not in ENTRIES or ENTRIES[name].family != family
    ]
    assert not misplaced, "remove these or move them. A variant needs no reference"


def pytorch_takes(name, dtype):
    reference = reference_of(OPERATORS[name])
    inputs = sample_inputs(name, dtype, SMALL, any_dtype=True)
    values = [inputs.get(p.name) for p in OPERATORS[name].planned.values()]
    (call,) = entry_calls(name, arguments_for(name, values, dtype))
    bound = bind(name, reference.twin or reference.function, call, dtype, TORCH_DTYPES.get)
    try:
        with warnings.catch_warnings(action="ignore"):
            bound()
    except (RuntimeError, TypeError):
        return False
    return True


@operators(lambda operator: operator.entry is None and not reference_of(operator).own_dtypes)
def test_the_entry_lists_every_dtype_that_pytorch_takes(name):
    entry = OPERATORS[name]
    taken = [dtype for dtype in TORCH_DTYPES if pytorch_takes(name, dtype)]
    assert taken, "PyTorch refuses the sample in every type"
    excused = " ".join(reference_of(entry).lacks).split()
    sample = sample_of(entry, SMALL)
    tensors = [p for p in entry.planned.values() if p.is_tensor]
    for parameter in [p for p in tensors if is_random(sample.get(p.name))] or tensors[:1]:
        lacking = [dtype for dtype in taken if dtype not in parameter.dtypes]
        assert sorted(lacking) == sorted(excused), f"{parameter.name} lacks {' '.join(lacking)}"
