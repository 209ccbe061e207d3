"""The `signature` of an operator's entry, such as "Tensor self, Scalar? min, out Tensor out"."""

import re
from dataclasses import dataclass

DESCRIPTORS = (
    "Tensor",
    "TensorList",
    "Scalar",
    "ScalarList",
    "IntArray",
    "FloatArray",
    "BoolArray",
)
VALUES = (
    "bool",
    "int",
    "int8_t",
    "int32_t",
    "int64_t",
    "uint64_t",
    "float",
    "double",
    "aclDataType",
)

_DECLARATION = re.compile(
    r"(?P<const>const )?(?P<indexed>indexed )?(?:(?P<role>out|inout|overwritten|null) )?"
    r"(?P<type>\w+)(?P<optional>\?)? (?P<name>\w+)"
)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    dtypes: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()
    role: str = ""
    optional: bool = False
    indexed: bool = False
    const: bool = False

    @property
    def kind(self) -> str:
        """As foothill::ParameterKind names it."""
        return "Value" if self.type in VALUES else self.type

    @property
    def is_tensor(self) -> bool:
        return self.kind in ("Tensor", "TensorList")

    @property
    def is_output(self) -> bool:
        return self.role in ("out", "inout", "overwritten")

    @property
    def is_result(self) -> bool:
        """Whether it is an output that the plan function describes."""
        return self.role == "out"

    @property
    def updated(self) -> bool:
        return self.role == "inout"

    @property
    def must_be_null(self) -> bool:
        return self.role == "null"

    @property
    def bare_type(self) -> str:
        """The C type, without `const`."""
        if self.kind == "Value":
            return self.type
        return "char*" if self.kind == "String" else f"acl{self.type}*"

    @property
    def c_type(self) -> str:
        is_plain = self.kind == "Value" or (self.kind == "Tensor" and self.is_output)
        return self.bare_type if is_plain and not self.const else f"const {self.bare_type}"

    @property
    def access(self) -> str:
        """As foothill::Access names it."""
        if not self.is_output:
            return "kIndex" if self.indexed else "kRead"
        return "kScatter" if self.indexed else "kUpdate" if self.updated else "kWrite"


def _parse_parameter(declaration: str) -> Parameter:
    parts = _DECLARATION.fullmatch(declaration)
    if parts is None or parts["type"] not in (*DESCRIPTORS, "String", *VALUES):
        raise ValueError(f"'{declaration}' is no declaration of a supported type")
    parameter = Parameter(
        parts["name"],
        parts["type"],
        role=parts["role"] or "",
        optional=bool(parts["optional"]) or parts["role"] == "null",
        indexed=bool(parts["indexed"]),
        const=bool(parts["const"]),
    )
    if (parameter.is_output or parameter.indexed) and not parameter.is_tensor:
        raise ValueError(f"'{declaration}': only a tensor can be an output or indexed")
    if parameter.optional and parameter.kind == "Value":
        raise ValueError(f"'{declaration}': a value cannot be null")
    return parameter


def parse_signature(signature: str) -> list[Parameter]:
    return [_parse_parameter(" ".join(part.split())) for part in signature.split(",")]
