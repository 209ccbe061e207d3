"""Reads the chips.toml files. docs/adding-an-operator.md describes them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chip_conditions import Condition, NoSuchParameterError, parse_conditions
from operator_specs import OPS_FOLDER, Operator, expand_groups, load_groups

# In the order of foothill::ChipFamily.
FAMILIES = ("910A", "310P", "310B", "A2", "A3", "950")
EVERY = "*"


@dataclass(frozen=True)
class Row:
    """One statement of a chips.toml."""

    families: tuple[str, ...]
    source: str  # As it is written there.
    citation: str  # With each source's full name.
    operators: tuple[str, ...]
    inferred: tuple[str, ...]  # Operators that the source is only indirectly about.
    lacking: tuple[str, ...] = ()
    absent: bool = False
    rule: str = ""  # Only a limit has one.

    @property
    def is_chip_wide(self) -> bool:
        return self.operators == (EVERY,)


@dataclass(frozen=True)
class Use:
    """A row, as it bears on one operator."""

    row: Row
    citation: str
    places: tuple[int, ...] = ()  # Of the tensors that lack the row's types.
    cases: tuple[tuple[Condition, ...], ...] = ()  # Of a limit. Each is refused.


@dataclass
class ChipRules:
    sources: dict[str, str]
    rows: list[Row] = field(default_factory=list)
    uses: dict[str, list[Use]] = field(default_factory=dict)  # By the operator's name.

    def documented(self, name: str) -> list[str]:
        """The families that a source says have the operator."""
        rows = [use.row for use in self.uses[name]]
        stating = [row for row in rows if not (row.is_chip_wide or row.absent or row.rule)]
        return [family for family in FAMILIES if any(family in row.families for row in stating)]


def _own_name(operator: Operator, name: str) -> str | float | None:
    """An in-place form calls its entry's `self` and `out` `selfRef`."""
    return operator.sources.get(name, name) if operator.form else name


class _RuleReader:
    """Each function takes its table's keys by name, so a misspelt key is a TypeError."""

    def __init__(self, operators: Sequence[Operator], folder: Path, sources: dict[str, str]):
        self._operators = {operator.name: operator for operator in operators}
        self._groups = load_groups(folder)
        self.rules = ChipRules(sources, uses={name: [] for name in self._operators})

    def _row(
        self, own: dict[str, Any], on: str, source: str, operators: str = "", inferred: str = ""
    ) -> Row:
        for family in set(on.split()) - set(FAMILIES):
            raise ValueError(f"{family} is not one of {', '.join(FAMILIES)}")
        cited = []
        for part in source.split("; "):
            key, _, detail = part.partition(": ")
            if key not in self.rules.sources or not detail:
                raise ValueError(f'"{part}" is not a key of [sources], a colon and a place')
            cited.append(f"{self.rules.sources[key]}, {detail}")
        named = tuple(operators.split()), tuple(inferred.split())
        if not on or not any(named):
            raise ValueError("it names no chip or no operator")
        self.rules.rows.append(Row(tuple(on.split()), source, "; ".join(cited), *named, **own))
        return self.rules.rows[-1]

    def _reached(self, row: Row) -> list[tuple[Operator, str]]:
        """Each operator with its citation. A name also stands for its in-place and scalar forms."""
        if row.is_chip_wide:
            return [(operator, row.citation) for operator in self._operators.values()]
        found = []
        for name in row.operators + row.inferred:
            if name not in self._operators:
                raise ValueError(f"there is no operator {name}")
            citation = f"inferred from {row.citation}" if name in row.inferred else row.citation
            found += [
                (operator, citation)
                for operator in self._operators.values()
                if operator.name == name
                or (
                    operator.entry is self._operators[name]
                    and operator.form
                    and "foreach" not in operator.form
                )
            ]
        return found

    def support(self, lacks: str = "", of: str = "", absent: bool = False, **common: str) -> None:
        lacking = expand_groups(lacks, self._groups)
        row = self._row({"lacking": lacking, "absent": absent}, **common)
        for operator, citation in self._reached(row):
            tensors = {i: p for i, p in operator.planned.items() if p.is_tensor}
            wanted = [_own_name(operator, name) for name in of.split()]
            places = [i for i, p in tensors.items() if of == EVERY or p.name in wanted]
            if of and not places:
                raise ValueError(f"{operator.name} has no tensor among {of}")
            places = [i for i in places or [min(tensors)] if set(tensors[i].dtypes) & set(lacking)]
            if places or not row.is_chip_wide:
                self.rules.uses[operator.name].append(Use(row, citation, tuple(places)))

    def limit(self, when: str, rule: str, each: Sequence[str] = ("",), **common: str) -> None:
        row = self._row({"rule": rule}, **common)
        used = set()
        for operator, citation in self._reached(row):
            cases = []
            for words in each:
                try:
                    cases.append(parse_conditions(when.format(*words.split()), operator.parameters))
                    used.add(words)
                except NoSuchParameterError as error:
                    lacked = error
            if cases:
                self.rules.uses[operator.name].append(Use(row, citation, cases=tuple(cases)))
            elif not row.is_chip_wide:
                raise ValueError(f"{operator.name}: {lacked}")
        for words in set(each) - used:
            raise ValueError(f"no operator has what `{when.format(*words.split())}` names")


def load_chip_rules(operators: Sequence[Operator], folder: Path = OPS_FOLDER) -> ChipRules:
    """The families' own rows come first, so that a message cites the closest source."""
    paths = [*sorted(folder.glob("*/chips.toml")), folder / "chips.toml"]
    files = {path: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}
    reader = _RuleReader(operators, folder, files[paths[-1]].pop("sources"))
    for path, tables in files.items():
        for key in tables.keys() - {"support", "limits"}:
            raise ValueError(f"{path}: {key} is neither support nor limits")
        for key, rows in tables.items():
            for row in rows:
                try:
                    (reader.support if key == "support" else reader.limit)(**row)
                except (TypeError, ValueError) as error:
                    named = row.get("operators") or row.get("inferred")
                    raise ValueError(f"{path}: {named}: {error}") from error
    return reader.rules
