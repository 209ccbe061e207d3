"""Runs a real model on the Foothill device, and on llama.cpp's CPU back end to compare."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from client import HERE, THREADS, WORK, Client, ClientError, Variables, run

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TYPES = ("F16", "Q8_0", "Q4_0")
PROMPT = "The capital of France is"
# Later on, rounding may tip a close choice either way.
WORDS_THAT_MUST_AGREE = 10
MOST_PERPLEXITY_GAP = 0.01
DOWNLOAD = """
import sys, huggingface_hub
files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
huggingface_hub.snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=files)
"""


@dataclass(frozen=True)
class Way:
    name: str
    variables: Variables = field(default_factory=dict)
    devices: str = "CANN0"
    tokens_at_once: int = 512

    def flags(self, devices: str, flash: str) -> list[object]:
        return [
            "-dev",
            devices,
            "-ngl",
            99,
            "-fa",
            flash,
            "-ub",
            self.tokens_at_once,
            "-t",
            THREADS,
        ]


GRAPHS = {"GGML_CANN_ACL_GRAPH": "on", "GGML_CANN_PREFILL_USE_GRAPH": "on"}
WAYS = (
    Way("eager", {"GGML_CANN_ACL_GRAPH": "off"}),
    Way("graphs", GRAPHS),
    Way("two-devices", {"FOOTHILL_DEVICES": 2}, "CANN0,CANN1"),
    Way("token-by-token", GRAPHS, tokens_at_once=1),
)


def model_file(client: Client, kind: str) -> Path:
    model = WORK / "models" / f"{kind}.gguf"
    if model.exists():
        return model
    model.parent.mkdir(parents=True, exist_ok=True)
    draft = model.with_suffix(".new")
    if kind == "F16":
        print(f"Downloading and converting {MODEL}", flush=True)
        original = model.parent / "original"
        run(
            "pip", [sys.executable, "-m", "pip", "install", "-r", HERE / "requirements.txt"]
        ).checked()
        run("download", [sys.executable, "-c", DOWNLOAD, MODEL, original]).checked()
        converter = [sys.executable, "-B", client.source / "convert_hf_to_gguf.py", original]
        run("convert", [*converter, "--outtype", "f16", "--outfile", draft]).checked()
    else:
        source = model_file(client, "F16")
        run("quantize", [client.program("llama-quantize"), source, draft, kind]).checked()
    return draft.rename(model)


def generate(client: Client, title: str, flags: list[object], variables: Variables) -> list[str]:
    command = [client.program("llama-completion"), *flags, "-p", PROMPT, "-n", 24, "-c", 512]
    outcome = run(title, [*command, "--temp", 0, "-no-cnv", "-lv", 4], variables).checked()
    if "none" not in flags and not re.search(r"offloaded (\d+)/\1 layers", outcome.stderr):
        raise ClientError(f"not every layer is on the device: see {outcome.log}")
    return outcome.stdout.split()[:WORDS_THAT_MUST_AGREE]


def perplexity(client: Client, title: str, flags: list[object], variables: Variables) -> float:
    text = client.source / "CONTRIBUTING.md"
    command = [client.program("llama-perplexity"), *flags, "-f", text, "-c", 512, "-b", 512]
    outcome = run(title, [*command, "--chunks", 2], variables).checked()
    if not (found := re.search(r"Final estimate: PPL = ([\d.]+)", outcome.stdout + outcome.stderr)):
        raise ClientError(f"there is no perplexity in {outcome.log}")
    return float(found[1])


def test_models(client: Client, variables: Variables) -> bool:
    passed = True
    for kind in TYPES:
        model: list[object] = ["-m", model_file(client, kind)]
        on_cpu = {flash: model + WAYS[0].flags("none", flash) for flash in ("on", "off")}
        # The CPU back end's own words can depend on flash attention, so either will do.
        expected_texts = [
            generate(client, f"{kind}-flash-{flash}-cpu-text", flags, {})
            for flash, flags in on_cpu.items()
        ]
        for flash in on_cpu:
            title = f"{kind}-flash-{flash}"
            expected = perplexity(client, f"{title}-cpu-perplexity", on_cpu[flash], {})
            for way in WAYS if flash == "on" else WAYS[:-1]:
                name, flags = f"{title}-{way.name}", model + way.flags(way.devices, flash)
                settings = {**variables, **way.variables}
                words = generate(client, f"{name}-text", flags, settings)
                found = perplexity(client, f"{name}-perplexity", flags, settings)
                gap = found / expected - 1
                is_right = words in expected_texts and abs(gap) <= MOST_PERPLEXITY_GAP
                passed = passed and is_right
                print(
                    f"{name:<30} perplexity {found:.3f}, CPU {expected:.3f} ({gap:+.2%})"
                    f"  {'' if is_right else 'FAILED  '}{' '.join(words)}",
                    flush=True,
                )
    return passed
