"""The `when` of a chip's limit, such as "transposed == 1 and weight.shape[2] > 256", as C++."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from signatures import Parameter

# For each kind of parameter, the members of foothill::CallFacts that may follow its name.
FACTS = {
    "Tensor": ("dtype", "format", "rank", "longest_axis", "elements", "strided"),
    "TensorList": ("length",),
    "IntArray": ("greatest", "entries_above_one"),
}
# How a message introduces a fact's value, and how it shows the value.
PHRASES = {
    "dtype": ("{} has dtype", "kDType"),
    "format": ("{} has format", "kFormat"),
    "rank": ("{} has rank", "kNumber"),
    "longest_axis": ("the longest axis of {} is", "kNumber"),
    "elements": ("the number of elements of {} is", "kNumber"),
    "strided": ("{} is non-contiguous", "kSubjectOnly"),
    "length": ("the number of tensors in {} is", "kNumber"),
    "greatest": ("the greatest entry of {} is", "kNumber"),
    "entries_above_one": ("the number of entries above 1 in {} is", "kNumber"),
}
ARITHMETIC: dict[type, str] = {
    ast.Add: "({} + {})",
    ast.Sub: "({} - {})",
    ast.Mult: "({} * {})",
    ast.Div: "({} / {})",
    ast.Mod: "std::fmod({}, {})",
}
RELATIONS: dict[type, str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


class NoSuchParameterError(ValueError):
    """The condition is about another operator."""


@dataclass(frozen=True)
class Condition:
    """As foothill::Condition. `value` is an expression in `call`, and `holds` is one in `value`."""

    subject: str
    shown: str
    value: str
    holds: str


class _Translator:
    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self._parameters = parameters

    def _place(self, node: ast.expr, fits: Sequence[str]) -> int:
        if not isinstance(node, ast.Name):
            raise ValueError(f"{ast.unparse(node)} is no parameter's name")
        for place, parameter in enumerate(self._parameters):
            if parameter.name == node.id:
                if parameter.kind not in fits:
                    raise ValueError(f"{node.id} is a {parameter.kind}, which cannot be used so")
                return place
        raise NoSuchParameterError(f"there is no parameter {node.id}")

    def value(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(int() | float()):
                return ast.unparse(node)
            case ast.BinOp(left, sign, right) if type(sign) in ARITHMETIC:
                return ARITHMETIC[type(sign)].format(self.value(left), self.value(right))
            case ast.Name():
                return f"call.number({self._place(node, ['Value'])})"
            case ast.Attribute(owner, fact) if fact in PHRASES:
                kinds = [kind for kind, facts in FACTS.items() if fact in facts]
                return f"call.{fact}({self._place(owner, kinds)})"
            case ast.Subscript(ast.Attribute(owner, "shape"), axis):
                return f"call.shape({self._place(owner, ['Tensor'])}, {ast.literal_eval(axis):d})"
            case ast.Subscript(owner, place):
                return (
                    f"call.entry({self._place(owner, ['IntArray'])}, {ast.literal_eval(place):d})"
                )
        raise ValueError(f"{ast.unparse(node)} is no fact of a call")

    def condition(self, node: ast.expr) -> Condition:
        if not isinstance(node, ast.Compare):
            node = ast.Compare(node, [ast.NotEq()], [ast.Constant(0)])
        (relation,), (right,) = node.ops, node.comparators
        subject, shown = f"{ast.unparse(node.left)} is", "kNumber"
        value = self.value(node.left)
        if isinstance(node.left, ast.Attribute):
            phrase, shown = PHRASES[node.left.attr]
            subject = phrase.format(ast.unparse(node.left.value))

        def constant(bound: ast.expr) -> str:
            if shown in ("kDType", "kFormat") and isinstance(bound, ast.Name):
                return f"int{{ACL_{'FORMAT_' * (shown == 'kFormat')}{bound.id}}}"
            return repr(float(ast.literal_eval(bound)))

        if isinstance(relation, ast.In | ast.NotIn) and isinstance(right, ast.Tuple):
            among = " || ".join(f"value == {constant(member)}" for member in right.elts)
            holds = among if isinstance(relation, ast.In) else f"!({among})"
        elif type(relation) in RELATIONS:
            holds = f"value {RELATIONS[type(relation)]} {constant(right)}"
        else:
            raise ValueError(f"{ast.unparse(node)} is no comparison")
        return Condition(subject, shown, value, holds)


def parse_conditions(when: str, parameters: Sequence[Parameter]) -> tuple[Condition, ...]:
    """`when` joins comparisons by `and`. Each has facts on its left, and constants on its right."""
    try:
        whole = ast.parse(" ".join(when.split()), mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"{when!r} is no expression") from error
    is_joined = isinstance(whole, ast.BoolOp) and isinstance(whole.op, ast.And)
    parts = whole.values if isinstance(whole, ast.BoolOp) and is_joined else [whole]
    return tuple(map(_Translator(parameters).condition, parts))
