import pytest
import torch

pytest.register_assert_rewrite("comparison")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
