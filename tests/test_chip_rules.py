"""The reader of the chips.toml files."""

import pytest

from chip_rules import load_chip_rules
from chip_table import description_of
from operator_specs import OPS_FOLDER
from support.runner import OPERATORS

ROW = 'operators = "Relu"\non = "A2"\nsource = "book: page 1"\n'
SUPPORT = f'[[support]]\n{ROW}lacks = "INT16"\n'
LIMIT = f'[[limits]]\n{ROW}when = "out.rank > 4"\nrule = "at most 4 axes"\n'.replace("Relu", "Abs")


def rules_of(folder, text):
    (folder / "groups.toml").write_text((OPS_FOLDER / "groups.toml").read_text())
    (folder / "chips.toml").write_text(f'{text}\n[sources]\nbook = "A book"\n')
    return load_chip_rules(list(OPERATORS.values()), folder)


@pytest.mark.parametrize(
    ("text", "good", "bad", "message"),
    [
        (SUPPORT, '"A2"', '"A4"', "A4"),
        (SUPPORT, '"Relu"', '"Relus"', "no operator Relus"),
        (SUPPORT, "lacks", "lakcs", "lakcs"),
        (SUPPORT, '"INT16"', '"shorts"', "shorts"),
        (SUPPORT, "lacks", 'of = "x"\nlacks', "no tensor among x"),
        (SUPPORT, "book: page 1", "book", "a colon and a place"),
        (SUPPORT, "book: page 1", "hearsay: once", "hearsay"),
        (SUPPORT, 'source = "book: page 1"', "", "source"),
        (SUPPORT, "[[support]]", "[[supports]]", "supports"),
        (LIMIT, "out.rank", "x.rank", "no parameter x"),
        (LIMIT, "out.rank", "out.colour", "no fact"),
        (LIMIT, "out.rank", "out.greatest", "out is a Tensor"),
        (LIMIT, "> 4", "> 4 or out.rank < 2", "no fact"),
        (LIMIT, "> 4", ">", "no expression"),
        (LIMIT, '"out.rank > 4"', '"{0}.rank > 4"\neach = ["out", "in_"]', "in_"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, good, bad, message):
    with pytest.raises(ValueError, match=rf"chips.toml: .*{message}"):
        rules_of(tmp_path, text.replace(good, bad))


def test_a_row_reaches_the_in_place_and_scalar_forms_but_no_foreach_form(tmp_path):
    rules = rules_of(tmp_path, SUPPORT.replace("Relu", "Mul") + 'of = "self"')
    reached = {name for name, uses in rules.uses.items() if uses}
    assert reached == {"Mul", "Muls", "InplaceMul", "InplaceMuls"}
    assert description_of(OPERATORS["InplaceMuls"], rules, "A2") == "supported, without INT16"
    assert description_of(OPERATORS["InplaceMuls"], rules, "A3") == "not documented"


def test_a_fact_about_a_whole_chip_documents_no_operator(tmp_path):
    rules = rules_of(tmp_path, SUPPORT.replace("Relu", "*") + 'of = "*"')
    described = description_of(OPERATORS["Relu"], rules, "A2")
    assert described == "not documented, except that it has no INT16"
    assert description_of(OPERATORS["Softshrink"], rules, "A2") == "not documented"
