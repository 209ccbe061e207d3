"""A pretrained language model gives the CPU's text, and can be fine-tuned."""

import pytest
import torch
import transformers

from training import distance, train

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

    def text(device):
        prompt = tokenizer("The three primary colours are", return_tensors="pt").to(device)
        tokens = model.to(device).generate(**prompt, max_new_tokens=32, do_sample=False)
        return tokenizer.decode(tokens[0])

    assert text("npu") == text("cpu")


def test_fine_tuning_gives_the_cpus_losses(pretrained, tmp_path):
    model, tokenizer = pretrained
    model.config.update(dict.fromkeys(["resid_pdrop", "embd_pdrop", "attn_pdrop"], 0.0))
    plain = type(model)(model.config)  # Without dropout.
    plain.load_state_dict(model.state_dict())
    tokens = tokenizer("Foothill runs this sentence on an ordinary processor.")["input_ids"]
    batch = dict.fromkeys(["input_ids", "labels"], torch.tensor([tokens]))
    expected = train(plain, batch, "cpu").losses

    as_plain_sgd = {"optim": "sgd", "lr_scheduler_type": "constant", "max_grad_norm": 0}
    arguments = transformers.TrainingArguments(
        tmp_path,
        max_steps=3,
        learning_rate=1e-3,
        logging_steps=1,
        save_strategy="no",
        **as_plain_sgd,
    )
    data = [{"input_ids": tokens, "labels": tokens}]
    trainer = transformers.Trainer(plain, arguments, train_dataset=data)
    trainer.train()
    losses = [row["loss"] for row in trainer.state.log_history if "loss" in row]
    assert trainer.model.device.type == "npu"
    assert distance(torch.tensor(losses), expected) < 1e-4
