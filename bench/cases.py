"""The list of what is timed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations, product

import accelerated
import contests
import every_operator
import model_sizes
import onednn
import partners
import projects
import sized_contest
from contests import Maker

FLOATS = ("f32", "f16", "bf16")
CAST_DTYPES = (*FLOATS, "e4m3", "e5m2", "int8", "int32", "bool")
POWERS = (12, 18, 22, 26)
LAYOUTS = ("contiguous", "transposed", "half of each row", "every other")

# The gradInput's shape, and gradOut's sides.
RESIZES = (
    ((8, 64, 64, 64), (128, 128)),
    ((4, 3, 256, 256), (1024, 1024)),
    ((16, 3, 512, 512), (224, 224)),
    ((1, 768, 32, 32), (48, 48)),
    ((1, 1, 1024, 1024), (2048, 2048)),
)
ODD_RESIZES = (((3, 5, 97, 131), (211, 301)), ((2, 21, 333, 119), (127, 257)))
LOSSES = ((8192, 32000), (65536, 1000), (2**20, 21), (32, 10))
# The classes are axis 1.
SCORES = (
    (32, 10),
    (2**18, 21),
    (4096, 128),
    (512, 1000),
    (256, 32000),
    (2, 21, 256, 256),
    (4, 150, 65, 65),
)


@dataclass
class Case:
    group: str
    name: str
    make: Maker
    plain: bool = False  # Contiguous and of 2^18 elements or more; for bicubic, f32 NCHW.


def shrinks() -> Iterator[Case]:
    makers = {"Softshrink": contests.softshrink, "HardShrinkGrad": contests.hard_shrink_grad}
    for group, power, layout, dtype in product(makers, POWERS, LAYOUTS, FLOATS):
        make: Maker = partial(makers[group], 2**power, dtype, layout)
        if power == max(POWERS) and layout == "contiguous":
            make = partial(contests.beside_copies, make)
        yield Case(
            group, f"2^{power} {dtype} {layout}", make, power >= 18 and layout == "contiguous"
        )


def odd_sizes() -> Iterator[Case]:
    """Rows that are no multiple of any vector, on the type that PyTorch is best at."""
    for side, layout in product((150, 301, 1501), LAYOUTS):
        makers = {
            "softshrink": partial(contests.softshrink, side**2, "f32", layout),
            "hardshrink": partial(contests.hard_shrink_grad, side**2, "f32", layout),
            "f32->f16": partial(contests.cast, side**2, "f32", "f16", layout),
        }
        for name, make in makers.items():
            yield Case("Odd sizes in f32", f"{side}x{side} {name} {layout}", make)


def casts() -> Iterator[Case]:
    for power, (source, target) in product(POWERS, permutations(CAST_DTYPES, 2)):
        make: Maker = partial(contests.cast, 2**power, source, target, "contiguous")
        if power == max(POWERS) and source in FLOATS and target in FLOATS:
            make = partial(contests.beside_copies, make)
        yield Case("Cast", f"2^{power} {source}->{target}", make, power >= 18)
    for power, layout in product(POWERS, LAYOUTS[1:]):
        yield Case(
            "Cast",
            f"2^{power} f32->f16 {layout}",
            partial(contests.cast, 2**power, "f32", "f16", layout),
        )


def casts_beside_onednn() -> Iterator[Case]:
    """Its conversions that give the same values: to integers, it rounds and does not truncate."""
    pairs = [("f32", narrow) for narrow in ("f16", "bf16", "e2m1")]
    pairs += [(source, "f32") for source in ("f16", "bf16", "e5m2", "e2m1", "int8", "int32")]
    pairs += [("f16", "e4m3"), ("f16", "e5m2"), ("int8", "int32"), ("int32", "int8")]
    for source, target in pairs if onednn.version() else ():
        make = partial(contests.cast_beside_onednn, 2**22, source, target)
        yield Case("Cast beside oneDNN", f"2^22 {source}->{target}", make)


def packed_casts() -> Iterator[Case]:
    for power, dtype, decode in product(POWERS[1:3], contests.PACKED, (False, True)):
        if (dtype, decode) != ("int4", True):
            name = f"2^{power} {dtype}->f32" if decode else f"2^{power} f32->{dtype}"
            yield Case(
                "Cast, types PyTorch lacks",
                name,
                partial(contests.packed_cast, 2**power, dtype, decode),
            )


def resizes() -> Iterator[Case]:
    for (size, sides), layout, dtype in product(RESIZES + ODD_RESIZES, ("NCHW", "NHWC"), FLOATS):
        make: Maker = partial(contests.bicubic_backward, size, sides, dtype, layout)
        plain = (layout, dtype) == ("NCHW", "f32")
        if plain and (size, sides) in RESIZES:
            make = partial(contests.beside_copies, make)
        name = f"{'x'.join(map(str, size))}<-{sides[0]}x{sides[1]} {dtype} {layout}"
        yield Case("Bicubic backward", name, make, plain)


def losses() -> Iterator[Case]:
    for (rows, classes), reduction, dtype in product(LOSSES, ("mean", "none"), FLOATS):
        make = partial(contests.nll_loss, rows, classes, dtype, reduction)
        yield Case(
            "NLLLoss", f"{rows}x{classes} {dtype} {reduction}", make, rows * classes >= 2**18
        )


def shape_text(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))


def partner_resizes() -> Iterator[Case]:
    """Forward resizes are from the first shape to the sides, and gradients the other way."""
    for name, (size, sides), layout, dtype in product(
        partners.RESIZINGS, RESIZES + ODD_RESIZES, ("NCHW", "NHWC"), ("f32", "bf16")
    ):
        if dtype == "f32" or not name.startswith("Anti-aliased"):
            title = f"{shape_text(size)}, {shape_text(sides)} {dtype} {layout}"
            make = partial(partners.resize, name, size, sides, dtype, layout)
            yield Case(name, title, make, (layout, dtype) == ("NCHW", "f32"))


def other_partners() -> Iterator[Case]:
    for power, dtype in product(POWERS, FLOATS):
        for name in partners.ELEMENTWISE:
            make: Maker = partial(partners.elementwise, name, 2**power, dtype)
            yield Case(name, f"2^{power} {dtype}", make, dtype == "f32")
    for name, shape, dtype in product(partners.SOFTMAXES, SCORES, FLOATS):
        make = partial(partners.softmax, name, shape, dtype)
        yield Case(name, f"{shape_text(shape)} {dtype}", make, dtype == "f32")
    for backward, shape, dtype in product((False, True), SCORES, FLOATS):
        if backward or len(shape) == 4:
            name = f"NLLLoss{'2d' * (len(shape) == 4)}{'Backward' * backward}"
            make = partial(partners.nll_loss, name, shape, dtype)
            yield Case(name, f"{shape_text(shape)} {dtype}", make, dtype == "f32")


def one_of_each(count: int) -> dict[str, Maker]:
    """Every operator, on about `count` elements (for NLLLoss, rows)."""
    planes = ((max(1, count // 4096), 1, 32, 32), (64, 64)) if count > 8 else ((1, 1, 1, 2), (2, 4))
    return {
        "softshrink": partial(contests.softshrink, count, "f32", "contiguous"),
        "hardshrink": partial(contests.hard_shrink_grad, count, "f32", "contiguous"),
        "cast": partial(contests.cast, count, "f32", "f16", "contiguous"),
        "bicubic": partial(contests.bicubic_backward, *planes, "f32", "NCHW"),
        "nll": partial(contests.nll_loss, count if count > 8 else 2, 4, "f32", "mean"),
    }


def overheads() -> Iterator[Case]:
    for name, make in one_of_each(8).items():
        yield Case("Call on 8 elements", name, partial(contests.looped_in_c, make))


def scalings() -> Iterator[Case]:
    makers = {
        f"2^{power} {name}": make
        for power in range(16, 27, 2)
        for name, make in one_of_each(2**power).items()
    }
    bicubic = contests.bicubic_backward
    makers["one huge plane"] = partial(bicubic, (1, 1, 2000, 2000), (4000, 4000), "f32", "NCHW")
    makers["many tiny planes"] = partial(bicubic, (200, 200, 4, 4), (7, 7), "f32", "NCHW")
    for name, make in makers.items():
        yield Case("Threads", name, partial(contests.beside_one_thread, make))
    for (name, make), larger in zip(
        one_of_each(2**24).items(), one_of_each(10 * 2**24).values(), strict=True
    ):
        yield Case(
            "Size", f"2^24 {name}", partial(contests.beside_ten_times_the_size, make, larger)
        )


def simulated() -> Iterator[Case]:
    """Here the peer is the slower side: the ratio is what simulating with every rule on costs."""
    yield Case(
        "Ascend C", "10^6 f32 beside the built-in", partial(projects.hard_shrink_grad, 10**6)
    )
    yield Case("Ascend C", "10^6 f32 beside 10^7", partial(projects.ten_times_the_size, 10**6))


def inside_pytorch() -> Iterator[Case]:
    for group, name, make in accelerated.cases():
        yield Case(group, name, make)


def from_samples() -> Iterator[Case]:
    for name in every_operator.names():
        yield Case("Every operator", name, partial(every_operator.contest, name), plain=True)


def at_model_sizes(with_compiled: bool) -> Iterator[Case]:
    """Compiling takes seconds, so each element-wise operator meets torch.compile once."""
    compiled: set[str] = set()
    for sized in model_sizes.all_sized():
        for dtype in sized.dtypes:
            is_first = with_compiled and sized.elementwise and sized.operator not in compiled
            if is_first:
                compiled.add(sized.operator)
            make = partial(sized_contest.contest, sized, dtype, is_first)
            yield Case(sized.group, f"{sized.operator} {sized.name} {dtype}", make, dtype == "f32")


def all_cases(with_compiled: bool) -> list[Case]:
    return [
        *shrinks(),
        *odd_sizes(),
        *casts(),
        *packed_casts(),
        *casts_beside_onednn(),
        *resizes(),
        *losses(),
        *partner_resizes(),
        *other_partners(),
        *inside_pytorch(),
        *overheads(),
        *scalings(),
        *simulated(),
        # These change how the C library allocates, so they come last.
        *at_model_sizes(with_compiled),
        *from_samples(),
    ]
