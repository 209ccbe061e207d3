"""Runs one model on one device, a step for each line of input. whole_models.py starts it."""

import json
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import transformers

Batch = dict[str, torch.Tensor]
CLASSES = 1000
VOCABULARY = 49152
PROMPT_TOKENS, NEW_TOKENS = 16, 24


def images(count: int) -> Batch:
    pixels = torch.randn(count, 3, 224, 224)
    return {"pixel_values": pixels, "labels": torch.randint(CLASSES, (count,))}


def resnet() -> tuple[Any, Batch]:
    config = transformers.ResNetConfig(
        layer_type="basic", depths=[2] * 4, hidden_sizes=[64, 128, 256, 512], num_labels=CLASSES
    )
    return transformers.ResNetForImageClassification(config), images(8)


def mobilenet() -> tuple[Any, Batch]:
    config = transformers.MobileNetV2Config(
        num_labels=CLASSES, tf_padding=False, classifier_dropout_prob=0.0
    )
    return transformers.MobileNetV2ForImageClassification(config), images(8)


def vit() -> tuple[Any, Batch]:
    config = transformers.ViTConfig(
        hidden_size=384, num_attention_heads=6, intermediate_size=1536, num_labels=CLASSES
    )
    return transformers.ViTForImageClassification(config), images(4)


def llama() -> tuple[Any, Batch]:
    """The shape of SmolLM2-135M."""
    config = transformers.LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=576,
        intermediate_size=1536,
        num_hidden_layers=30,
        num_attention_heads=9,
        num_key_value_heads=3,
        tie_word_embeddings=True,
    )
    tokens = torch.randint(3, VOCABULARY, (1, 256))
    return transformers.LlamaForCausalLM(config), {"input_ids": tokens, "labels": tokens}


MODELS = {"ResNet-18": resnet, "MobileNetV2": mobilenet, "ViT-S": vit, "Llama-135M": llama}


def training(model: Any, batch: Batch, dtype: str, device: str) -> Callable[[], float]:
    """bf16 is mixed precision, with weights in f32. The step returns its loss."""
    optimiser = torch.optim.AdamW(model.to(device).train().parameters(), lr=1e-5)

    def step() -> float:
        optimiser.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=dtype == "bf16"):
            loss = model(**batch).loss
        loss.backward()
        optimiser.step()
        return float(loss.detach())

    return step


def generation(model: Any, batch: Batch, dtype: str, device: str) -> Callable[[], float]:
    """Returns the first token's greatest score. Random weights leave later choices to rounding."""
    model.to(torch.bfloat16 if dtype == "bf16" else torch.float32).to(device).eval()
    prompt = batch["input_ids"][:, :PROMPT_TOKENS]
    options = {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS, "pad_token_id": 0}

    def step() -> float:
        made = model.generate(prompt, output_logits=True, return_dict_in_generate=True, **options)
        return float(made.logits[0].max())

    return step


def main() -> None:
    name, work, dtype, device = sys.argv[1:]
    torch.manual_seed(0)
    model, batch = MODELS[name]()
    batch = {key: tensor.to(device) for key, tensor in batch.items()}
    step = {"training": training, "generation": generation}[work](model, batch, dtype, device)
    for _ in sys.stdin:
        start = time.perf_counter()
        value = step()
        torch.get_device_module(device).synchronize()
        seconds = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(json.dumps({"seconds": seconds, "value": value, "peak": peak}), flush=True)


if __name__ == "__main__":
    main()
