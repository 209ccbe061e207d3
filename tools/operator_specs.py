"""Reads the operators.toml files. docs/adding-an-operator.md describes them."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OPS_FOLDER = Path(__file__).resolve().parent.parent / "src" / "ops"

# In the order of foothill::ChipFamily.
FAMILIES = ("910A", "310P", "310B", "A2", "A3", "950")

POINTER_KINDS = {
    "aclTensor*": "Tensor",
    "aclTensorList*": "TensorList",
    "aclScalar*": "Scalar",
    "aclIntArray*": "IntArray",
    "char*": "String",
}


def snake_case(name: str) -> str:
    """NLLLoss becomes nll_loss, and UpsampleBicubic2d becomes upsample_bicubic2d."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


@dataclass(frozen=True)
class Parameter:
    name: str
    c_type: str
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]
    optional: bool
    indexed: bool
    result: str
    is_output: bool
    updated: bool
    must_be_null: bool

    @property
    def bare_type(self) -> str:
        return self.c_type.removeprefix("const ")

    @property
    def kind(self) -> str:
        return POINTER_KINDS.get(self.bare_type, "Value")

    @property
    def access(self) -> str:
        """As foothill::Access names it."""
        if not self.is_output:
            return "kIndex" if self.indexed else "kRead"
        return "kScatter" if self.indexed else "kUpdate" if self.updated else "kWrite"


@dataclass(frozen=True)
class ChipSupport:
    documented: bool = False
    supported: bool = True
    without_dtypes: tuple[str, ...] = ()
    without_formats: tuple[str, ...] = ()
    limits: str = ""

    @property
    def description(self) -> str:
        if not self.documented:
            return "not documented"
        if not self.supported:
            return "not supported"
        lacking = ", ".join(self.without_dtypes + self.without_formats)
        text = f"supported, without {lacking}" if lacking else "supported"
        return f"{text}; {self.limits}" if self.limits else text


@dataclass(frozen=True)
class Operator:
    name: str
    summary: str
    page: str
    headers: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    chips: dict[str, ChipSupport]
    family: str
    plan: str
    python: bool
    declares: str

    @property
    def planned(self) -> dict[int, Parameter]:
        """What the plan function takes, by its place among the parameters."""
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


class _Reader:
    """Each function takes its table's keys by name, so a misspelt key is a TypeError."""

    def __init__(self, groups: dict[str, list[str]]) -> None:
        self._groups = groups

    def _expand(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(member for name in names for member in self._groups.get(name, [name]))

    def parameter(
        self,
        declaration: str,
        dtypes: Iterable[str] = (),
        formats: Iterable[str] = ("plain",),
        optional: bool = False,
        indexed: bool = False,
        result: str = "",
        output: bool = False,
        updated: bool = False,
        must_be_null: bool = False,
    ) -> Parameter:
        c_type, name = declaration.rsplit(" ", 1)
        formats = formats if "aclTensor" in c_type and not must_be_null else ()
        is_output = output or c_type == "aclTensor*"
        tags = (self._expand(dtypes), self._expand(formats))
        found = Parameter(
            name,
            c_type,
            *tags,
            optional or must_be_null,
            indexed,
            result,
            is_output,
            updated,
            must_be_null,
        )
        if updated and not is_output:
            raise ValueError(f"'{declaration}' is updated, but is no output")
        if result and not found.is_output:
            raise ValueError(f"'{declaration}' has a result, but is no output")
        if found.kind == "Value" and "*" in declaration:
            raise ValueError(f"'{declaration}' is a pointer, but not to a supported descriptor")
        has_dtypes = found.kind in ("Tensor", "TensorList", "Scalar") and not must_be_null
        if has_dtypes != bool(found.dtypes):
            raise ValueError(f"'{declaration}': tensors and scalars, and only they, list dtypes")
        return found

    def chip(
        self,
        supported: bool = True,
        without_dtypes: Iterable[str] = (),
        without_formats: Iterable[str] = (),
        limits: str = "",
    ) -> ChipSupport:
        return ChipSupport(
            True, supported, self._expand(without_dtypes), self._expand(without_formats), limits
        )

    def operator(
        self,
        family: str,
        name: str,
        summary: str,
        page: str,
        headers: list[str],
        parameters: list[dict[str, Any]],
        chips: dict[str, dict[str, Any]] | None = None,
        plan: str = "",
        python: bool = True,
        declares: str = "",
    ) -> Operator:
        support = dict.fromkeys(FAMILIES, ChipSupport())
        for chip, entry in (chips or {}).items():
            if chip not in support:
                raise ValueError(f"chips.{chip} is not one of {', '.join(FAMILIES)}")
            support[chip] = self.chip(**entry)
        listed = tuple(self.parameter(**entry) for entry in parameters)
        return Operator(
            name, summary, page, tuple(headers), listed, support, family, plan, python, declares
        )


def load_groups(folder: Path = OPS_FOLDER) -> dict[str, list[str]]:
    return tomllib.loads((folder / "groups.toml").read_text(encoding="utf-8"))


def load_operators(folder: Path = OPS_FOLDER) -> list[Operator]:
    """Every operator of every family, in order of name."""
    reader = _Reader(load_groups(folder))
    operators = []
    for path in folder.glob("*/operators.toml"):
        entries = tomllib.loads(path.read_text(encoding="utf-8"))
        defaults = entries.pop("defaults", {})
        for name, entry in entries.items():
            try:
                operators.append(reader.operator(path.parent.name, name, **defaults | entry))
            except (TypeError, ValueError) as error:
                raise ValueError(f"{path}: [{name}]: {error}") from error
    return sorted(operators, key=lambda operator: operator.name)
