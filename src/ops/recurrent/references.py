"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file.

The samples have one layer and one direction. PyTorch does not show its gates, so the references
spell the cells out. tests/ops/test_recurrent.py holds whole networks to PyTorch's own.
"""

import torch

from support.references import Reference, Values

STEPS, FEATURES, WIDTH = 3, 2, 5
OPEN = (0, 1)
NO_TWIN = "PyTorch's operator has other results"


def network(size, gates):
    """The input, the parameters, one first state, and a value for each step."""
    batch, rows = 2 * size, gates * WIDTH
    shapes = [(rows, FEATURES), (rows, WIDTH), (rows,), (rows,)]
    return (
        Values((STEPS, batch, FEATURES), (-2, 2)),
        [Values(shape, (-1, 1)) for shape in shapes],
        Values((1, batch, WIDTH), (-1, 1)),
        Values((STEPS, batch, WIDTH), OPEN),
    )


def lstm_sample(size):
    x, params, state, _ = network(size, 4)
    return [x, params, [state, state], None, True, 1, 0.0, True, False, False]


def gru_sample(size):
    return [*network(size, 3)[:3], None, True, 1, 0.0, True, False, False]


def lstm_gradient_sample(size):
    x, params, state, each = network(size, 4)
    options = [None, True, 1, 0.0, True, False, False]
    return [x, [state, state], params, each, state, state, *[[each]] * 7, *options]


def gru_gradient_sample(size):
    x, params, state, each = network(size, 3)
    return [x, params, state, each, state, *[[each]] * 5, None, True, 1, False, False]


def over_time(steps):
    return [torch.stack(values) for values in zip(*steps, strict=True)]


def lstm(inputs, params, first, *_):
    (w_ih, w_hh, b_ih, b_hh), h, c, steps = params, first[0][0], first[1][0], []
    for x in inputs:
        i, f, j, o = (x @ w_ih.T + b_ih + h @ w_hh.T + b_hh).chunk(4, 1)
        i, f, j, o = i.sigmoid(), f.sigmoid(), j.tanh(), o.sigmoid()
        c = f * c + i * j
        h = o * c.tanh()
        steps.append((i, j, f, o, h, c, c.tanh()))
    saved = over_time(steps)
    return saved[4], h[None], c[None], *([each] for each in saved)


def gru(inputs, params, first, *_):
    (w_ih, w_hh, b_ih, b_hh), h, steps = params, first[0], []
    for x in inputs:
        xr, xz, xn = (x @ w_ih.T + b_ih).chunk(3, 1)
        hr, hz, hn = (h @ w_hh.T + b_hh).chunk(3, 1)
        r, z = (xr + hr).sigmoid(), (xz + hz).sigmoid()
        n = (xn + r * hn).tanh()
        h = (1 - z) * n + z * h
        steps.append((r, z, n, hn, h))
    saved = over_time(steps)
    return saved[4], h[None], *([each] for each in saved)


def product_gradients(inputs, states, params, of_input, of_state):
    """Those of the input and of the parameters, from those of the gates in reverse order."""
    of_input, of_state = torch.stack(of_input[::-1]), torch.stack(of_state[::-1])
    of_weights = [
        torch.einsum("tbg,tbf->gf", *each) for each in ((of_input, inputs), (of_state, states))
    ]
    return of_input @ params[0], [*of_weights, of_input.sum((0, 1)), of_state.sum((0, 1))]


def lstm_gradients(inputs, first, params, dy, dh, dc, *rest):
    i, j, f, o, h, c, squashed = (members[0] for members in rest[:7])
    h, c = torch.cat([first[0], h[:-1]]), torch.cat([first[1], c[:-1]])
    dh, dc, of_gates = dh[0], dc[0], []
    for t in reversed(range(len(inputs))):
        dh = dh + dy[t]
        dc = dc + dh * o[t] * (1 - squashed[t] ** 2)
        di, df, do = (
            outer * gate[t] * (1 - gate[t])
            for outer, gate in ((dc * j[t], i), (dc * c[t], f), (dh * squashed[t], o))
        )
        of_gates.append(torch.cat([di, df, dc * i[t] * (1 - j[t] ** 2), do], 1))
        dh, dc = of_gates[-1] @ params[1], dc * f[t]
    dx, of_params = product_gradients(inputs, h, params, of_gates, of_gates)
    return dx, dh[None], dc[None], of_params


def gru_gradients(inputs, params, first, dy, dh, *rest):
    r, z, n, hn, h = (members[0] for members in rest[:5])
    h, dh, of_input, of_state = torch.cat([first, h[:-1]]), dh[0], [], []
    for t in reversed(range(len(inputs))):
        dh = dh + dy[t]
        dn = dh * (1 - z[t]) * (1 - n[t] ** 2)
        dr, dz = dn * hn[t] * r[t] * (1 - r[t]), dh * (h[t] - n[t]) * z[t] * (1 - z[t])
        of_input.append(torch.cat([dr, dz, dn], 1))
        of_state.append(torch.cat([dr, dz, dn * r[t]], 1))
        dh = dh * z[t] + of_state[-1] @ params[1]
    dx, of_params = product_gradients(inputs, h, params, of_input, of_state)
    return dx, dh[None], of_params


REFERENCES = {
    "LSTM": Reference(lstm, lstm_sample, own_dtypes=NO_TWIN),
    "LstmBackward": Reference(lstm_gradients, lstm_gradient_sample, own_dtypes=NO_TWIN),
    "GRU": Reference(gru, gru_sample, own_dtypes=NO_TWIN),
    "GRUBackward": Reference(gru_gradients, gru_gradient_sample, own_dtypes=NO_TWIN),
}
