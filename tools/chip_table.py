"""Writes what chips refuse as C++ (opbase/chip_data.h), and as the tables of docs/chips.md."""

import json
from collections.abc import Iterable, Sequence

from chip_conditions import Condition
from chip_rules import FAMILIES, ChipRules, Row, Use
from entry_points import enum_set
from operator_specs import Operator


def _lacked(operator: Operator, use: Use) -> list[str]:
    tensors = [operator.parameters[place] for place in use.places]
    return [dtype for dtype in use.row.lacking if any(dtype in p.dtypes for p in tensors)]


def description_of(operator: Operator, rules: ChipRules, family: str) -> str:
    """What `foothill ops` says of one family."""
    uses = [use for use in rules.uses[operator.name] if family in use.row.families]
    if any(use.row.absent for use in uses):
        return "not supported"
    lacking = ", ".join(dict.fromkeys(dtype for use in uses for dtype in _lacked(operator, use)))
    limits = [use.row.rule for use in uses if use.row.rule]
    if family in rules.documented(operator.name):
        return "; ".join([f"supported, without {lacking}" if lacking else "supported", *limits])
    known = "; ".join([f"it has no {lacking}"] * bool(lacking) + limits)
    return f"not documented, except that {known}" if known else "not documented"


def _condition(condition: Condition) -> str:
    return (
        f"    {{{json.dumps(condition.subject)}, Condition::Shown::{condition.shown},\n"
        f"     [](const CallFacts& call) -> double {{ return {condition.value}; }},\n"
        f"     [](double value) {{ return {condition.holds}; }}}},\n"
    )


class _Arrays:
    """Constant arrays, each defined once however many operators have it."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str], str] = {}

    def of(self, element: str, rows: Iterable[str]) -> str:
        body = "".join(rows)
        return (
            self._names.setdefault((element, body), f"kArray{len(self._names)}") if body else "{}"
        )

    def definitions(self) -> str:
        return "".join(
            f"constexpr {element} {name}[] = {{\n{body}}};\n"
            for (element, body), name in self._names.items()
        )


def chip_source(operators: Sequence[Operator], rules: ChipRules) -> str:
    arrays = _Arrays()

    def type_rule(use: Use) -> str:
        families = enum_set("ChipFamily::k", use.row.families)
        mask = sum(1 << place for place in use.places)
        lacking = enum_set("ACL_", use.row.lacking)
        return f"    {{{families}, {mask:#x}U, {lacking}, {json.dumps(use.citation)}}},\n"

    def limit(use: Use, case: Sequence[Condition]) -> str:
        families = enum_set("ChipFamily::k", use.row.families)
        conditions = arrays.of("Condition", map(_condition, case))
        texts = f"{json.dumps(use.row.rule)}, {json.dumps(use.citation)}"
        return f"    {{{families}, {conditions}, {texts}}},\n"

    def data(operator: Operator) -> str:
        uses = rules.uses[operator.name]
        limits = [limit(use, ()) for use in uses if use.row.absent]
        limits += [limit(use, case) for use in uses for case in use.cases]
        texts = [json.dumps(description_of(operator, rules, family)) for family in FAMILIES]
        sources = dict.fromkeys(f"{', '.join(use.row.families)}: {use.citation}" for use in uses)
        members = [
            enum_set("ChipFamily::k", rules.documented(operator.name)),
            arrays.of("TypeRule", (type_rule(use) for use in uses if use.places)),
            arrays.of("Limit", limits),
            f"{{{', '.join(texts)}}}",
            arrays.of("const char*", (f"    {json.dumps(source)},\n" for source in sources)),
        ]
        return f"extern constexpr ChipData kChipsOf{operator.name} = {{{', '.join(members)}}};\n"

    every = "".join(map(data, operators))
    return f"""#include <cmath>

#include "opbase/call_facts.h"
#include "opbase/chip_data.h"

namespace foothill {{
namespace {{
{arrays.definitions()}}}

{every}}}
"""


def chip_tables(rules: ChipRules) -> str:
    def table(title: str, heading: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
        cells = [heading, ["---"] * len(heading), *lines]
        return f"\n### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in cells)

    def line(row: Row) -> list[str]:
        names = [f"`{name}`" for name in row.operators] + [f"`{name}`†" for name in row.inferred]
        refused = "The operator" if row.absent else row.rule or ", ".join(row.lacking)
        operators = "All that it can apply to" if row.is_chip_wide else ", ".join(names)
        return [operators, ", ".join(row.families), refused, row.source.replace("_", r"\_")]

    def named(row: Row) -> tuple[bool, tuple[str, ...]]:
        return not row.is_chip_wide, row.operators + row.inferred

    rows = sorted(rules.rows, key=named)
    heading = ["Operators", "Chips", "Rule", "Source"]
    return (
        table("Sources", ["Key", "Source"], rules.sources.items())
        + table("Limits", heading, (line(row) for row in rows if row.rule))
        + table(
            "Operators and types",
            [*heading[:2], "What is refused", "Source"],
            (line(row) for row in rows if not row.rule),
        )
        + "\n"
    )
