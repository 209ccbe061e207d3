"""What torch_npu asks of the runtime, and what a program gets for what Foothill lacks."""

import pytest
import torch
import torch_npu


def test_the_device_describes_itself():
    properties = torch.npu.get_device_properties(0)
    assert (properties.name, properties.cube_core_num) == ("Ascend910B3", 20)
    assert torch_npu.utils.get_cann_version("CANN") == "9.0.0"
    assert torch.npu.is_bf16_supported()


def test_events_have_times():
    start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
    start.record()
    torch.ones(1000, device="npu").exp()
    end.record()
    end.synchronize()
    microseconds = end.recorded_time() - start.recorded_time()
    assert abs(start.elapsed_time(end) * 1000 - microseconds) < 2


def test_core_limits_are_read_back():
    stream = torch.npu.Stream()
    assert torch.npu.get_stream_limit(stream) == {"cube_core_num": 20, "vector_core_num": 40}
    torch.npu.set_stream_limit(stream, 4, 8)
    assert torch.npu.get_stream_limit(stream) == {"cube_core_num": 4, "vector_core_num": 8}
    torch.npu.reset_stream_limit(stream)
    assert torch.npu.get_stream_limit(stream)["cube_core_num"] == 20


def test_a_cast_between_plain_formats_copies():
    values = torch.randn(2, 3, 4, 5)
    for plain in (torch_npu.Format.ND, torch_npu.Format.NCHW):
        assert torch.equal(torch_npu.npu_format_cast(values.to("npu"), plain).cpu(), values)


def test_a_loader_with_a_worker_and_pinning():
    rows = torch.randn(12, 5)
    loader = torch.utils.data.DataLoader(rows, batch_size=4, num_workers=1, pin_memory=True)
    batches = [batch.to("npu", non_blocking=True) for batch in loader]
    assert torch.equal(torch.cat(batches).cpu(), rows)


def assert_it_goes_on():
    assert (torch.arange(3.0).to("npu") * 2).tolist() == [0, 2, 4]


def test_a_missing_operator_raises_at_its_line():
    matrix = torch.eye(3).to("npu")
    for _ in range(2):
        with pytest.raises(RuntimeError, match="aclnnFastGelu: not supported"):
            torch_npu.npu_fast_gelu(matrix)
        assert_it_goes_on()


def test_a_missing_runtime_function_gives_its_reason():
    with pytest.raises(RuntimeError, match="not supported: a CPU has no such counter"):
        torch.npu.utilization()
    assert_it_goes_on()


def test_pytorchs_own_moves_of_unwritten_memory_are_no_fault():
    """In checking mode, a report fails the test."""
    values = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    torch.testing.assert_close(values.to("npu").lgamma().cpu(), values.lgamma())
    strided = torch.empty(2, 2, device="npu").T
    torch.testing.assert_close(torch.lgamma(values.to("npu"), out=strided).cpu(), values.lgamma())

    mask, filled = torch.arange(8).to("npu") < 4, torch.empty(8, device="npu")
    filled[mask] = 1
    assert (filled.clone()[:4] + 1).tolist() == [2] * 4
    filled[~mask] = 2
    assert filled.sum().item() == 12

    layer = torch.nn.Linear(2, 2, bias=False, device="meta").to_empty(device="npu").half()
    layer.load_state_dict({"weight": values})
    assert layer.weight.sum().item() == 10
