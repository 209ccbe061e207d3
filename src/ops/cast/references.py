"""A sample and a reference for each entry. docs/adding-an-operator.md describes this file."""

import torch

from support.references import Reference, matrix

REFERENCES = {
    "Cast": Reference(
        lambda x, dtype: x.real.to(dtype),
        lambda size: [matrix(size, (-99, 99)), "FLOAT16"],
        units=0,
        own_dtypes="Its tensors keep the table of its specification",
    ),
    "InplaceCopy": Reference(torch.Tensor.copy_, lambda size: [matrix(size)] * 2, units=0),
}
