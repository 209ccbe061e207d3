import pytest

from support.chips import CHIPS
from support.runner import Device, Runner


@pytest.fixture(scope="module")
def chips():
    """A process for each family."""
    started = {family: Device(Runner(soc=name)) for family, name in CHIPS.items()}
    yield started
    for device in started.values():
        device.close()
