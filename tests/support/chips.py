"""One chip of each family."""

from support.runner import INVALID

CHIPS = {
    "910A": "Ascend910A",
    "310P": "Ascend310P3",
    "310B": "Ascend310B1",
    "A2": "Ascend910B3",
    "A3": "Ascend910_9391",
    "950": "Ascend950PR_9589",
}


def verdict(device, name, arguments):
    """Why the call's first phase is refused, or nothing."""
    reply = device.runners[0].send(name, list(arguments), plan_only=True)
    assert reply.status == (INVALID if reply.message else 0), reply.message
    return reply.message
