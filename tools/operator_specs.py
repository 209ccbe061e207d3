"""Reads the operators.toml files. docs/adding-an-operator.md describes them."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from signatures import Parameter, parse_signature

OPS_FOLDER = Path(__file__).resolve().parent.parent / "src" / "ops"

# What each word of a variant's form adds to the summary, in the order in which they are applied.
FORMS = {
    "scalar": "with a scalar",
    "scalars": "with a list of scalars",
    "inplace": "in place",
    "foreach": "for each tensor of a list",
}


def snake_case(name: str) -> str:
    """NLLLoss becomes nll_loss, and UpsampleBicubic2d becomes upsample_bicubic2d."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


@dataclass(frozen=True)
class Operator:
    """An entry, or one of its variants."""

    name: str
    family: str
    summary: str
    page: str
    headers: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    python: bool
    formula: str = ""
    rules: bool = False
    includes: tuple[str, ...] = ()
    # The rest is for a variant. `sources` says what each planned parameter of the entry is given:
    # the name of one of the variant's own, a number, or None for null.
    entry: "Operator | None" = None
    form: frozenset[str] = frozenset()
    sources: Mapping[str, str | float | None] = field(default_factory=dict)

    @property
    def planned(self) -> dict[int, Parameter]:
        """All but those that must be null, by their places among the parameters."""
        return {i: p for i, p in enumerate(self.parameters) if not p.must_be_null}

    @property
    def phase_one(self) -> str:
        listed = [f"{p.c_type} {p.name}" for p in self.parameters]
        listed += ["uint64_t* workspaceSize", "aclOpExecutor** executor"]
        return f"aclnnStatus aclnn{self.name}GetWorkspaceSize(\n    " + ",\n    ".join(listed) + ")"

    @property
    def phase_two(self) -> str:
        return (
            f"aclnnStatus aclnn{self.name}(\n"
            "    void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,"
            " aclrtStream stream)"
        )


def _tensors(parameters: list[Parameter], outputs: bool) -> list[Parameter]:
    return [p for p in parameters if p.kind == "Tensor" and p.is_output == outputs]


def expand_groups(names: str, groups: Mapping[str, str]) -> tuple[str, ...]:
    """The dtypes or formats of a list, which may name groups of groups.toml."""
    found: list[str] = []
    for name in names.split():
        if name not in groups and not name.isupper():
            raise ValueError(f"groups.toml has no group {name}")
        found += expand_groups(groups[name], groups) if name in groups else [name]
    return tuple(dict.fromkeys(found))


class _Reader:
    """Each function takes its table's keys by name, so a misspelt key is a TypeError."""

    def __init__(self, groups: dict[str, str]) -> None:
        self._groups = groups

    def _expand(self, names: str) -> tuple[str, ...]:
        return expand_groups(names, self._groups)

    def _scalar_dtypes(self, tensor_dtypes: tuple[str, ...]) -> tuple[str, ...]:
        takes_complex = any(dtype.startswith("COMPLEX") for dtype in tensor_dtypes)
        return self._expand("scalars complex" if takes_complex else "scalars")

    def parameters(
        self,
        signature: str,
        dtypes: str = "",
        dtypes_of: dict[str, str] | None = None,
        formats: str = "plain",
        formats_of: dict[str, str] | None = None,
    ) -> tuple[Parameter, ...]:
        own_dtypes, own_formats = dict(dtypes_of or {}), dict(formats_of or {})
        listed = []
        for parameter in parse_signature(signature):
            name = parameter.name
            if parameter.is_tensor and not parameter.must_be_null:
                parameter = replace(
                    parameter,
                    dtypes=self._expand(own_dtypes.pop(name, dtypes)),
                    formats=self._expand(own_formats.pop(name, formats)),
                )
                if not parameter.dtypes:
                    raise ValueError(f"{name} has no dtypes")
            elif parameter.kind in ("Scalar", "ScalarList") and not parameter.must_be_null:
                own = self._expand(own_dtypes.pop(name, ""))
                parameter = replace(
                    parameter, dtypes=own or self._scalar_dtypes(self._expand(dtypes))
                )
            listed.append(parameter)
        for name in own_dtypes | own_formats:
            raise ValueError(f"{name} is no tensor of the signature")
        return tuple(listed)

    def entry(
        self,
        family: str,
        name: str,
        summary: str,
        page: str,
        headers: str = "",
        python: bool = True,
        formula: str = "",
        rules: bool = False,
        includes: str = "",
        variants: dict[str, str | dict[str, Any]] | None = None,
        **signature: Any,
    ) -> list[Operator]:
        """The operator and its variants."""
        base = Operator(
            name,
            family,
            summary,
            page,
            tuple(headers.split() or [f"aclnn_{snake_case(name)}.h"]),
            self.parameters(**signature),
            python,
            formula,
            rules,
            tuple(includes.split()),
        )
        operators = [base]
        for variant, table in (variants or {}).items():
            keys = {"form": table} if isinstance(table, str) else table
            try:
                operators.append(self.variant(base, signature, variant, **keys))
            except (TypeError, ValueError) as error:
                raise ValueError(f"variants.{variant}: {error}") from error
        return operators

    def variant(
        self,
        base: Operator,
        base_signature: dict[str, Any],
        name: str,
        form: str = "",
        summary: str = "",
        headers: str = "",
        constants: dict[str, float] | None = None,
        python: bool = True,
        **signature: Any,
    ) -> Operator:
        words = frozenset(form.split())
        for word in words - FORMS.keys():
            raise ValueError(f"the form {word} is not one of {', '.join(FORMS)}")
        parameters = list(self.parameters(**base_signature | signature))
        names: dict[str, str] = {p.name: p.name for p in parameters}
        inputs, outputs = _tensors(parameters, False), _tensors(parameters, True)

        if words & {"scalar", "scalars"}:
            if len(inputs) < 2:
                raise ValueError("a scalar form needs two input tensors")
            kind = "Scalar" if "scalar" in words else "ScalarList"
            dtypes = self._scalar_dtypes(inputs[-1].dtypes)
            parameters[parameters.index(inputs[-1])] = Parameter(inputs[-1].name, kind, dtypes)
        if "inplace" in words:
            if not inputs or not outputs:
                raise ValueError("an in-place form needs an input tensor and an output")
            dtypes = tuple(dtype for dtype in inputs[0].dtypes if dtype in outputs[0].dtypes)
            parameters[parameters.index(inputs[0])] = replace(
                inputs[0], name="selfRef", role="inout", dtypes=dtypes
            )
            parameters.remove(outputs[0])
            names |= dict.fromkeys([inputs[0].name, outputs[0].name], "selfRef")
        if "foreach" in words:
            parameters = [
                replace(p, type="TensorList") if p.kind == "Tensor" else p for p in parameters
            ]

        sources: dict[str, str | float | None] = {
            p.name: None for p in base.planned.values() if p.optional
        }
        sources |= names | (constants or {})
        wanted = [p.name for p in base.planned.values()]
        ignored = [p.name for p in base.parameters if p.must_be_null]
        for lacking in set(wanted) - sources.keys():
            raise ValueError(f"it has neither a parameter nor a constant for {lacking}")
        for unused in sources.keys() - {*wanted, *ignored}:
            raise ValueError(f"{unused} is no parameter of {base.name}")

        shares_header = bool(words) and "foreach" not in words
        own_headers = base.headers if shares_header else (f"aclnn_{snake_case(name)}.h",)
        if shares_header and "scalar" in words and name.endswith("Scalar"):
            own_headers = (f"aclnn_{snake_case(name.removeprefix('Inplace'))}.h",)
        remarks = [remark for word, remark in FORMS.items() if word in words]
        return replace(
            base,
            name=name,
            summary=summary or ", ".join([base.summary, *remarks]),
            headers=tuple(headers.split()) or own_headers,
            parameters=tuple(parameters),
            python=base.python and python,
            includes=(),
            entry=base,
            form=words,
            sources={name: sources[name] for name in wanted},
        )


def load_groups(folder: Path = OPS_FOLDER) -> dict[str, str]:
    return tomllib.loads((folder / "groups.toml").read_text(encoding="utf-8"))


def load_operators(folder: Path = OPS_FOLDER) -> list[Operator]:
    """Every operator of every family, variants included, in order of name."""
    reader = _Reader(load_groups(folder))
    operators: dict[str, Operator] = {}
    for path in sorted(folder.glob("*/operators.toml")):
        entries = tomllib.loads(path.read_text(encoding="utf-8"))
        defaults = entries.pop("defaults", {})
        for name, entry in entries.items():
            try:
                for operator in reader.entry(path.parent.name, name, **defaults | entry):
                    if operators.setdefault(operator.name, operator) is not operator:
                        raise ValueError(f"there is another {operator.name}")
            except (TypeError, ValueError) as error:
                raise ValueError(f"{path}: [{name}]: {error}") from error
    return [operators[name] for name in sorted(operators)]
