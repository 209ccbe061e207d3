"""A pretrained language model gives the CPU's text, and can be fine-tuned."""

import pytest
import transformers

pytestmark = pytest.mark.pretrained


@pytest.fixture
def pretrained():
    def load(name):
        model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32")
        return model, transformers.AutoTokenizer.from_pretrained(name)

    try:
        return load("HuggingFaceTB/SmolLM2-135M-Instruct")
    except OSError:
        return load("distilbert/distilgpt2")


def test_greedy_text(pretrained):
    model, tokenizer = pretrained
    print(model.name_or_path)

    def text(device):
        prompt = tokenizer("The three primary colours are", return_tensors="pt").to(device)
        tokens = model.to(device).generate(**prompt, max_new_tokens=32, do_sample=False)
        return tokenizer.decode(tokens[0])

    assert text("npu") == text("cpu")


def test_fine_tuning_lowers_the_loss(pretrained, tmp_path):
    model, tokenizer = pretrained
    tokens = tokenizer("Foothill runs this sentence on an ordinary processor.")["input_ids"]
    arguments = transformers.TrainingArguments(
        tmp_path, max_steps=4, logging_steps=1, save_strategy="no", disable_tqdm=True
    )
    data = [{"input_ids": tokens, "labels": tokens}]
    trainer = transformers.Trainer(model, arguments, train_dataset=data)
    trainer.train()
    losses = [row["loss"] for row in trainer.state.log_history if "loss" in row]
    assert trainer.model.device.type == "npu"
    assert losses[-1] < losses[0] / 2
