"""The Trainer of transformers fine-tunes on `npu`, saves and resumes."""

import torch
import transformers

from models import VOCABULARY, gpt2
from training import distance, flat


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    rows = torch.randint(3, VOCABULARY, (16, 12))
    data = [{"input_ids": row, "labels": row} for row in rows]

    def trainer(folder):
        torch.manual_seed(0)
        config = gpt2()[0].config
        config.resid_pdrop = config.attn_pdrop = 0.1  # So the generator's state must be restored.
        arguments = transformers.TrainingArguments(
            tmp_path / folder,
            max_steps=8,
            save_steps=4,
            logging_steps=4,
            learning_rate=1e-2,
            per_device_train_batch_size=8,
            disable_tqdm=True,
        )
        return transformers.Trainer(type(gpt2()[0])(config), arguments, train_dataset=data)

    unbroken, resumed = trainer("unbroken"), trainer("resumed")
    unbroken.train()
    assert unbroken.model.device.type == "npu"
    early, late = (row["loss"] for row in unbroken.state.log_history if "loss" in row)
    assert late < early

    resumed.train(resume_from_checkpoint=str(tmp_path / "unbroken/checkpoint-4"))
    assert distance(flat(resumed.model.parameters()), flat(unbroken.model.parameters())) == 0
