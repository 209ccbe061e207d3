"""Rules for the repository itself."""

import re
import shutil
from collections import defaultdict

import pytest

import generate_operators
from operator_specs import OPS_FOLDER, load_operators
from support.runner import OPERATORS, ROOT

# What each folder of src/ may include, besides itself and include/.
LAYERS = {
    "base": [],
    "runtime": ["base"],
    "check": ["base", "runtime"],
    "acl": ["base", "runtime", "check"],
    "plugin": ["base", "runtime"],
    "opbase": ["base", "runtime"],
    "kernels": ["base"],
    "loops": ["base", "runtime", "opbase", "kernels"],
    "ops": ["base", "runtime", "opbase", "kernels", "loops"],
    "ascendc": ["base", "runtime", "opbase", "kernels", "loops", "ops"],
    "cli": ["base", "runtime", "opbase", "ops", "ascendc"],
    "python": ["base", "runtime", "opbase", "ops"],
}


def includes_of(path):
    return re.findall(r'#include [<"](.*)[>"]', path.read_text())


def test_includes_follow_the_layers():
    for path in [*ROOT.glob("src/**/*.h"), *ROOT.glob("src/**/*.cc")]:
        layer = path.relative_to(ROOT / "src").parts[0]
        for header in includes_of(path):
            assert ".." not in header
            if (ROOT / "src" / header).exists():
                assert header.split("/")[0] in [layer, *LAYERS[layer]], f"{path} includes {header}"
            uses_vectors = layer == "kernels" or path.name == "formulas.cc"
            assert uses_vectors or not header.startswith("hwy/"), path
            assert "openmp" in path.name or header != "omp.h", path
            if layer == "ops" and header.startswith("ops/") and header.count("/") > 1:
                is_own = header.split("/")[1] == path.parent.name
                assert is_own or header.endswith("/plans.h"), f"{path} includes {header}"
    for path in ROOT.glob("include/**/*.h"):
        assert not any((ROOT / "src" / header).exists() for header in includes_of(path)), path


def test_no_two_types_share_a_name():
    """The linker would take one's functions and templates for the other's, and say nothing."""
    homes = defaultdict(set)
    for path in [*ROOT.glob("src/**/*.h"), *ROOT.glob("src/**/*.cc")]:
        shared = re.sub(r"(?ms)^namespace \{$.*?^\}  // namespace$", "", path.read_text())
        for namespace, body in re.findall(
            r"(?ms)^namespace ([\w:]+) \{$(.*?)(?=^namespace|\Z)", shared
        ):
            kind = (
                r"(?m)^(?:class|struct|enum class) (?:FOOTHILL_API )?(\w+)(?: final)?(?: :.*)? \{"
            )
            for name in re.findall(kind, body):
                homes[f"{namespace}::{name}"].add(path.name)
    assert homes["foothill::Stream"] == {"stream.h"}
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_the_tables_of_operators_and_chips_are_current():
    """If not, run: python3 tools/generate_operators.py docs"""
    for page, current in generate_operators.updated_pages(list(OPERATORS.values())).items():
        assert page.read_text(encoding="utf-8") == current


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_in_the_docs_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        text = page.read_text(encoding="utf-8")
        for link, anchor in re.findall(r"\]\((?!https?:)([^)# ]*)#?([^) ]*)\)", text):
            target = page.parent / link if link else page
            assert target.exists(), f"{page} links to {link}"
            assert not anchor or anchor in anchors_of(target), f"{page} links to {link}#{anchor}"


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("rules = true", "rulse = true", "rulse"),
        ("dtypes_of.target", "dtypes_of.targets", "targets"),
        ('"indices"', '"indexes"', "indexes"),
        ("int64_t reduction", "float* reduction", "reduction"),
        ("rules = true", 'variants.NLLLossV2 = "in place"', "form"),
        ("rules = true", 'variants.NLLLossV2.signature = "Tensor target"', "neither"),
        ("rules = true", "variants.NLLLossV2.constants.scale = 1", "scale"),
    ],
)
def test_a_mistake_in_an_operators_entry_is_named(tmp_path, good, bad, message):
    entries = shutil.copytree(OPS_FOLDER, tmp_path / "ops") / "loss" / "operators.toml"
    entries.write_text(entries.read_text().replace(good, bad))
    with pytest.raises(ValueError, match=rf"loss/operators.toml: \[NLLLoss\]: .*{message}"):
        load_operators(tmp_path / "ops")


def test_the_examples_of_adding_an_operator_are_the_real_code():
    page = (ROOT / "docs/adding-an-operator.md").read_text(encoding="utf-8")
    sources = "".join(path.read_text() for path in OPS_FOLDER.glob("*/*.*"))
    blocks = re.findall(r"```(?:toml|cpp|python)\n(.*?)```", page, re.DOTALL)
    assert len(blocks) >= 6
    for block in blocks:
        assert block in sources
