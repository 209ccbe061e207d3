import re

from support.runner import ROOT


def test_each_step_prints_what_the_tutorial_shows(sdk, tmp_path):
    page = (ROOT / "docs/ascendc/tutorial.md").read_text()
    steps = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", page, re.S)
    assert len(steps) > 3
    script = 'set -eu; source "$0/set_env.sh"; exec 2>&1\n'
    script += "".join(f"{commands}echo '== end'\n" for commands, _ in steps)
    result = sdk.run("bash", "-c", script, sdk.root, cwd=tmp_path)
    assert result.returncode == 0, result.stdout

    outputs = result.stdout.replace(f"{tmp_path}/AddCustom/", "").split("== end\n")[:-1]
    for (_, shown), printed in zip(steps, outputs, strict=True):
        assert set(shown.splitlines()) <= set(printed.splitlines()), printed
        assert ("foothill:" in printed) == ("foothill:" in shown), printed
