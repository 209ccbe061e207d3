"""The C++ between a family's entries and its plan functions."""

from collections.abc import Iterable

from operator_specs import Operator, snake_case
from signatures import Parameter


def includes(operators: Iterable[Operator]) -> str:
    headers = sorted({operator.headers[0] for operator in operators})
    return "".join(f'#include "aclnnop/{header}"\n' for header in headers)


def _planned_type(parameter: Parameter, entry: Operator, family: list[Operator]) -> str:
    if parameter.kind == "Value":
        return parameter.type
    if parameter.kind == "String":
        return "std::string_view"
    if parameter.kind == "TensorList":
        return "const OutputList&" if parameter.is_result else "OperandList"
    if parameter.is_result:
        return "Output"
    if parameter.kind != "Tensor":
        return f"const {parameter.type}{'*' if parameter.optional else '&'}"
    is_sometimes_scalar = any(
        own.name == variant.sources[parameter.name] and not own.is_tensor
        for variant in family
        if variant.entry is entry
        for own in variant.parameters
    )
    if is_sometimes_scalar:
        return "const Input&"
    return "const Operand*" if parameter.optional else "const Operand&"


def _plan_signature(entry: Operator, family: list[Operator]) -> str:
    listed = ["const Rules& rules"] * entry.rules + [
        f"{_planned_type(p, entry, family)} {snake_case(p.name)}" for p in entry.planned.values()
    ]
    return f"Work plan_{snake_case(entry.name)}({', '.join(listed)})"


def plan_declarations(family: list[Operator]) -> str:
    functions = "".join(f"{_plan_signature(o, family)};\n" for o in family if o.entry is None)
    return f'#pragma once\n#include "opbase/arguments.h"\nnamespace foothill {{\n{functions}}}\n'


def formula_plans(family: list[Operator]) -> str:
    """The plan functions of the entries that name a formula. formulas.cc includes them."""

    def function(entry: Operator) -> str:
        inputs = [
            f"scalar_of({snake_case(p.name)})" if p.kind == "Value" else snake_case(p.name)
            for p in entry.planned.values()
            if p.role in ("", "inout")
        ]
        outputs = [snake_case(p.name) for p in entry.planned.values() if p.is_output]
        return (
            f"{_plan_signature(entry, family)} {{\n  return map(FOOTHILL_FORMULA({entry.formula}), "
            f"{{{', '.join(inputs)}}}, {{{', '.join(outputs)}}});\n}}\n"
        )

    functions = "".join(function(o) for o in family if o.formula and o.entry is None)
    return (
        "#ifndef FOOTHILL_FORMULA\n#define FOOTHILL_FORMULA(name) formula_of<name>()\n#endif\n"
        f"namespace foothill {{\n{functions}}}\n"
    )


def _bound(index: int, parameter: Parameter) -> str:
    """The argument, as the Binder `given` has it."""
    if parameter.kind == "Value":
        return f"given.number<{parameter.type}>({index})"
    if parameter.kind == "String":
        return f"given.text({index})"
    if parameter.kind == "TensorList":
        return f"given.{'outputs' if parameter.is_result else 'list'}({index})"
    if parameter.is_result:
        return f"given.output({index})"
    held = "Operand" if parameter.kind == "Tensor" else parameter.type
    return f"{'' if parameter.optional else '*'}given.get<{held}>({index})"


def _plan_call(operator: Operator) -> str:
    """The expression that gives the operator's Work. A variant calls its entry's function."""
    entry = operator.entry or operator
    own = {p.name: _bound(i, p) for i, p in operator.planned.items()}
    lists = {}
    if "foreach" in operator.form:
        lists = {p.name: f"({own[p.name]})" for p in operator.parameters if "List" in p.kind}
        own |= {name: f"{whole}[member]" for name, whole in lists.items()}

    def argument(parameter: Parameter) -> str:
        source = operator.sources.get(parameter.name, parameter.name)
        if source is None:
            return "{}"
        if not isinstance(source, str) and parameter.kind == "Scalar":
            return f"scalar_of<{'int64_t' if isinstance(source, int) else 'double'}>({source})"
        if not isinstance(source, str):
            return str(source).lower()
        reads_self = "inplace" in operator.form and source == "selfRef" and not parameter.is_output
        return "source" if reads_self else own[source]

    listed = ["given.rules()"] * entry.rules + [argument(p) for p in entry.planned.values()]
    call = f"plan_{snake_case(entry.name)}({', '.join(listed)})"
    if "inplace" in operator.form:
        call = f"in_place({own['selfRef']}, [&](const Operand& source) {{ return {call}; }})"
    if lists:
        sizes = ", ".join(f'{{"{name}", {whole}.size()}}' for name, whole in lists.items())
        call = f"for_each_member({{{sizes}}}, [&](size_t member) {{ return {call}; }})"
    return call


def enum_set(prefix: str, names: Iterable[str]) -> str:
    return "{" + ", ".join(prefix + name for name in names) + "}"


def _parameter_row(parameter: Parameter) -> str:
    return (
        f'    {{"{parameter.name}", "{parameter.c_type}", ParameterKind::k{parameter.kind}, '
        f"Access::{parameter.access}, {str(parameter.optional).lower()}, "
        f"{enum_set('ACL_', parameter.dtypes)}, {enum_set('ACL_FORMAT_', parameter.formats)}, "
        f"{str(parameter.must_be_null).lower()}}},\n"
    )


def _definition(operator: Operator) -> str:
    name = operator.name
    headers = ", ".join(f'"aclnnop/{header}"' for header in operator.headers)
    arguments = ", ".join(p.name for p in operator.parameters)
    return f"""
namespace foothill {{ extern const ChipData kChipsOf{name}; }}
static constexpr Parameter kParametersOf{name}[] = {{
{"".join(map(_parameter_row, operator.parameters))}}};
static_assert(std::size(kParametersOf{name}) <= kMaxParameters);
static constexpr const char* k{name}Headers[] = {{{headers}}};
static constexpr OperatorSpec k{name} = {{
    "aclnn{name}", k{name}Headers, "{operator.summary}", kParametersOf{name}, &kChipsOf{name},
    [](Binder& given) {{ return {_plan_call(operator)}; }}}};

static {operator.phase_one.replace("aclnn" + name, "builtin" + name)} {{
  return phase_one("aclnn{name}GetWorkspaceSize", k{name}, {{{arguments}}}, workspaceSize,
                   executor);
}}

static {operator.phase_two.replace("aclnn" + name, "builtin" + name)} {{
  return phase_two(k{name}, workspace, workspaceSize, executor, stream);
}}

{operator.phase_one} {{
  return prefer(override_of<k{name}>().phase_one, builtin{name}GetWorkspaceSize)(
      {arguments}, workspaceSize, executor);
}}

{operator.phase_two} {{
  return prefer(override_of<k{name}>().phase_two, builtin{name})(
      workspace, workspaceSize, executor, stream);
}}
"""


def entry_points(family: list[Operator]) -> str:
    name = family[0].family
    rows = "".join(
        f"      {{&k{o.name}, reinterpret_cast<void*>(builtin{o.name}GetWorkspaceSize),\n"
        f"       reinterpret_cast<void*>(builtin{o.name})}},\n"
        for o in family
    )
    return f"""{includes(family)}#include "loops/variants.h"
#include "opbase/overrides.h"
#include "opbase/phases.h"
#include "ops/families.h"
#include "ops/{name}/plans.h"

using namespace foothill;
{"".join(map(_definition, family))}
namespace foothill {{
std::span<const BuiltinOperator> {name}_operators() {{
  static const BuiltinOperator kFamily[] = {{
{rows}  }};
  return kFamily;
}}
}}
"""


def family_list(families: list[str]) -> str:
    declared = "".join(f"std::span<const BuiltinOperator> {f}_operators();\n" for f in families)
    return f"""#include "ops/families.h"

namespace foothill {{
{declared}
std::vector<std::span<const BuiltinOperator>> operators_by_family() {{
  return {{{", ".join(f"{family}_operators()" for family in families)}}};
}}
}}
"""
