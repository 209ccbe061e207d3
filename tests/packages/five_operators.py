"""Run by test_install.py in each installation. The expected values are worked out by hand."""

import numpy as np

import foothill

x = np.array([-2, 0.25, 1.5], np.float32)
assert foothill.softshrink(x).tolist() == [-1.5, 0, 1]
assert foothill.hard_shrink_grad(x * 2, x).tolist() == [-4, 0, 3]
assert foothill.cast(x, "int8").tolist() == [-2, 0, 1]
assert foothill.nll_loss(np.stack([x, -x]), np.array([0, 2])) == (1.75, 2)
taps = foothill.upsample_bicubic2d_backward(np.ones((1, 1, 1, 1), np.float32), (1, 1), (1, 1, 1, 4))
assert taps.flatten().tolist() == [-0.09375, 0.59375, 0.59375, -0.09375]
print(foothill.__file__)
