"""What `foothill python` gives a program, and what that program is told about the rest."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch_npu

STEP = "import torch; print((torch.ones(3, device='npu') * 2).tolist())"


def run(*words, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "FOOTHILL_REPORT"} | variables
    return subprocess.run(words, env=environment, capture_output=True, text=True)


def test_only_torch_npus_own_headers_are_installed():
    headers = Path(torch_npu.__file__).with_name("include")
    assert sorted(path.name for path in headers.iterdir()) == ["third_party", "torch_npu"]
    assert [path.name for path in (headers / "third_party").iterdir()] == ["op-plugin"]


def test_set_env_is_enough_for_a_python_that_has_torch_npu():
    script = 'source "$(foothill sdk)/set_env.sh" && "$0" -c "$1"'
    unset = [f"-u{name}" for name in os.environ if name.startswith(("ASCEND", "LD_", "TASK_"))]
    ended = run("env", *unset, "bash", "-c", script, sys.executable, STEP)
    assert ended.stdout == "[2.0, 2.0, 2.0]\n", ended.stderr
    assert "foothill:" not in ended.stderr


def test_the_timeline_and_the_chip(tmp_path):
    trace = tmp_path / "trace.json"
    program = f"{STEP}; print(torch.npu.get_device_name())"
    ended = run("foothill", "python", "--trace", trace, "--soc", "ascend910_93", "-c", program)
    assert ended.stdout == "[2.0, 2.0, 2.0]\nAscend910_9391\n", ended.stderr
    events = json.loads(trace.read_text())["traceEvents"]
    assert "aclnnMuls" in {event["name"] for event in events}


def test_visible_devices_may_be_chosen_after_the_import():
    program = """if True:
        import os, torch
        print(torch.npu.device_count())
        os.environ["ASCEND_RT_VISIBLE_DEVICES"] = "1,3"
        print(torch.npu.device_count(), torch.ones(1, device="npu:1").item())
    """
    ended = run("foothill", "python", "-c", program, FOOTHILL_DEVICES="4")
    assert ended.stdout == "4\n2 1.0\n", ended.stderr


def test_the_vendors_graph_engine_and_profiler_fail_with_a_sentence(tmp_path):
    program = f"""if True:
        import torch, torch_npu
        ones = torch.ones(3, device="npu")
        with torch.profiler.profile() as profile:
            ones + 1
        assert "aten::add" in str(profile.key_averages())
        handler = torch_npu.profiler.tensorboard_trace_handler("{tmp_path}", analyse_flag=False)
        with torch_npu.profiler.profile(on_trace_ready=handler):
            ones + 1
        torch.compile(lambda x: x + 1, backend="npu")(ones)
    """
    errors = run("foothill", "python", "-c", program).stderr
    assert "foothill: warning: aclprofInit: not supported: the vendor's profiler" in errors
    assert "ImportError: torchair is not supported by Foothill" in errors


def test_a_report_inside_a_passing_test_is_shown(tmp_path):
    test = "import torch\ndef test_it():\n    (torch.empty(3, device='npu') + 1).cpu()\n"
    (tmp_path / "test_it.py").write_text(test)
    ended = run("foothill", "python", "--check", "-m", "pytest", tmp_path)
    assert (ended.returncode, "1 passed" in ended.stdout) == (1, True)
    assert ended.stderr.count("test_it.py:3: aclnnAdds: this reads self") == 1


def test_an_error_in_a_worker_of_xdist_fails_the_run(tmp_path):
    test = "def test_it():\n    import torch; (torch.empty(3, device='npu') + 1).cpu()\n"
    (tmp_path / "test_it.py").write_text(test)
    report = tmp_path / "report.json"
    words = ("foothill", "python", "--check", "-m", "pytest", "-n1", tmp_path)
    ended = run(*words, FOOTHILL_REPORT=str(report))
    assert (ended.returncode, "1 passed" in ended.stdout) == (1, True)
    assert ended.stderr.count("test_it.py:2: aclnnAdds: this reads self") == 1
    assert json.loads(report.read_text())["errors"] == 1


@pytest.mark.parametrize("queue", ["0", "1", "2"])
def test_a_refusal_raises_and_the_program_goes_on(queue):
    program = """if True:
        import torch, torch_npu
        x = torch.ones(3, 4).to("npu")
        missing, legacy = torch_npu.fast_gelu, lambda x: torch_npu.npu_iou(x, x)
        for call in [missing, legacy, lambda x: torch.nn.functional.softshrink(x, -1)] * 2:
            try:
                call(x)
                torch.npu.synchronize()
            except RuntimeError:
                print((x + 1).sum().item())
    """
    ended = run("foothill", "python", "-c", program, TASK_QUEUE_ENABLE=queue)
    assert ended.stdout == "24.0\n" * 6, ended.stderr
    assert ("legacy operator Iou is not supported" in ended.stderr) == (queue != "0")
    assert ("aclnnFastGelu: not supported" in ended.stderr) == (queue == "2")


@pytest.mark.parametrize("without_cache", ["0", "1"])
def test_checking_leaves_nothing_for_children_to_preload(without_cache):
    program = f"{STEP}; import os; os.system('echo [$LD_PRELOAD]')"
    settings = {"PYTORCH_NO_NPU_MEMORY_CACHING": without_cache}
    assert "[]" in run("foothill", "python", "--check", "-c", program, **settings).stdout
