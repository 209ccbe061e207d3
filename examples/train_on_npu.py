"""An ordinary PyTorch script for an Ascend card. Run it with: foothill python train_on_npu.py"""

import torch

model = torch.nn.Linear(8, 1).to("npu")
optimiser = torch.optim.AdamW(model.parameters(), lr=0.1)
x = torch.randn(64, 8, device="npu")
for _ in range(100):
    optimiser.zero_grad()
    loss = torch.nn.functional.mse_loss(model(x), x.sum(1, keepdim=True))
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
print(f"loss {loss.item():.2f} on {loss.device}")
