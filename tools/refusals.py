"""The C++ that exports what torch_npu asks for and Foothill lacks, as refusals with a message."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable

from operator_specs import OPS_FOLDER

PLUGIN_FOLDER = OPS_FOLDER.parent / "plugin"
# torch_npu searches this library last, and no client links it.
OPERATOR_LIBRARY = "aclnn_ops_infer"
HEADER = '#include "plugin/refusal.h"\n\n'


def unsupported_functions() -> list[dict[str, str]]:
    text = (PLUGIN_FOLDER / "unsupported.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text)["group"])


def missing_operators(present: Iterable[str]) -> list[str]:
    lines = (PLUGIN_FOLDER / "operators.txt").read_text(encoding="utf-8").splitlines()
    wanted = {name for line in lines if not line.startswith("#") for name in line.split()}
    return sorted(wanted.difference(present))


def refusal_sources(present: Iterable[str]) -> dict[str, str]:
    """A source file for each library. `present` names the operators that Foothill has."""
    sources: dict[str, str] = defaultdict(lambda: HEADER)
    for group in unsupported_functions():
        status = group.get("status", "ACL_ERROR_FEATURE_UNSUPPORTED")
        for key, result in (("functions", status), ("warning", status), ("returning_null", 0)):
            warns = str(key == "warning").lower()
            for name in group.get(key, "").split():
                line = f'FOOTHILL_UNSUPPORTED({name}, {result}, {warns}, "{group["reason"]}")\n'
                sources[group["library"]] += line
    sources[OPERATOR_LIBRARY] += "".join(
        f"FOOTHILL_MISSING_OPERATOR(aclnn{name})\n" for name in missing_operators(present)
    )
    return {f"refusals/{library}.cc": text for library, text in sources.items()}
