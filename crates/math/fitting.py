"""Rounds numbers, fits polynomials and writes both as Rust, for `derive.py`."""

import struct
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from mpmath import mp, mpf

mp.prec = 320
Function = Callable[[mpf], mpf]
Span = tuple[mpf, mpf]


@dataclass(frozen=True)
class Accuracy:
    """A variant of the Rust enum, with the significant bits of its numbers."""

    name: str
    precision: int

    def rounded(self, value: mpf) -> mpf:
        with mp.workprec(self.precision):
            return +mpf(value)

    def bits(self, value: mpf) -> str:
        return "0x" + struct.pack(">d" if self.precision == 53 else ">f", float(value)).hex()

    def odd_polynomial(self, poly: Sequence[mpf], x: mpf) -> mpf:
        """`x + x^3 P(x^2)` by Horner's rule, with the roundings of the generated code."""
        square, total = self.rounded(x * x), mpf(0)
        for coefficient in reversed(poly):
            total = self.rounded(total * square + coefficient)
        return self.rounded(total * self.rounded(x * square) + x)

    def pinned(self, poly: Sequence[mpf], x: mpf, value: mpf) -> list[mpf]:
        """Moves the last coefficient until `odd_polynomial` at x just reaches `value`."""
        *rest, last = poly
        slope = x ** (2 * len(poly) + 1)
        step = mp.ldexp(1 / slope, -self.precision - 5)
        if abs(miss := self.odd_polynomial(poly, x) - value) > 256 * step * slope:
            last = self.rounded(last - miss / slope)
        while self.odd_polynomial([*rest, last], x) > value:
            last = self.rounded(last - step)
        while self.odd_polynomial([*rest, last], x) < value:
            last = self.rounded(last + step)
        return [*rest, last]


def multiple_below(value: mpf, exponent: int) -> mpf:
    """The greatest multiple of 2^exponent that does not exceed `value`."""
    return mp.ldexp(mp.floor(mp.ldexp(value, -exponent)), exponent)


def parts(value: mpf, *widths: int) -> list[mpf]:
    """Positive numbers of so many bits each, whose sum approaches `value`."""
    result: list[mpf] = []
    for width in widths:
        rest = value - sum(result)
        result.append(multiple_below(rest, mp.frexp(rest)[1] - width))
    return result


def nearest_parts(value: mpf, accuracy: Accuracy, count: int) -> list[mpf]:
    """Each is the rounded rest of those before."""
    result: list[mpf] = []
    for _ in range(count):
        result.append(accuracy.rounded(value - sum(result)))
    return result


def solve(moments: Sequence[mpf], right: Sequence[mpf], accuracy: Accuracy) -> list[mpf]:
    """Solves the normal equations so that each coefficient makes up for those rounded before."""
    count = len(right)
    rows = [[*moments[i : i + count], right[i]] for i in range(count)]
    for pivot in reversed(range(count)):
        for i in range(pivot):
            factor = rows[i][pivot] / rows[pivot][pivot]
            rows[i] = [a - factor * b for a, b in zip(rows[i], rows[pivot], strict=True)]
    result: list[mpf] = []
    for i, row in enumerate(rows):
        result.append(accuracy.rounded((row[-1] - mp.fdot(row[:i], result)) / row[i]))
    return result


def fit(
    target: Function, weight: Function, span: Span, count: int, accuracy: Accuracy
) -> tuple[list[mpf], mpf]:
    """A nearly minimax polynomial and its largest weighted error, by Lawson's iteration."""
    size, (low, high) = 8 * count, map(mpf, span)
    xs = [low + (high - low) * (1 - mp.cospi(mpf(2 * i + 1) / (2 * size))) / 2 for i in range(size)]
    ys = [target(x) for x in xs]
    weights = [abs(weight(x)) for x in xs]
    powers = [[x**n for x in xs] for n in range(2 * count - 1)]
    emphasis = [w * w for w in weights]
    fits = []
    for _ in range(10):
        scaled = [e * y for e, y in zip(emphasis, ys, strict=True)]
        moments = [mp.fdot(emphasis, power) for power in powers]
        poly = solve(moments, [mp.fdot(scaled, power) for power in powers[:count]], accuracy)
        values = [mp.fdot(poly, column) for column in zip(*powers[:count], strict=True)]
        errors = [w * abs(v - y) for v, y, w in zip(values, ys, weights, strict=True)]
        fits.append((poly, max(errors)))
        emphasis = [e * error for e, error in zip(emphasis, errors, strict=True)]
    return min(fits, key=lambda candidate: candidate[1])


def wrapped(text: str, first: str, later: str) -> str:
    return textwrap.fill(text, 100, initial_indent=first, subsequent_indent=later)


def item(name: str, doc: str, kind: str, value: str) -> str:
    return f"{wrapped(doc, '/// ', '/// ')}\npub const {name}: {kind} = {value};\n"


def graded(name: str, doc: str, kind: str, values: Mapping[Accuracy, str]) -> str:
    """One value stands alone. Several make a list that Rust indexes by accuracy."""
    if len(values) == 1:
        [value] = values.values()
        if len(name) + len(kind) + len(value) > 84:
            value = "&[\n" + wrapped(value[2:-1], "    ", "    ") + ",\n]"
        return item(name, doc, kind, value)
    rows = [wrapped(f"({key.name}, {value}),", "    ", "        ") for key, value in values.items()]
    return item(name, doc, f"Graded<{kind}>", "\n".join(["Graded(&[", *rows, "])"]))


def numbers(name: str, doc: str, values: Mapping[Accuracy, mpf]) -> str:
    return graded(name, doc, "f64", {key: repr(float(v)) for key, v in values.items()})


def floats(name: str, doc: str, values: Mapping[Accuracy, Sequence[mpf]]) -> str:
    lists = {key: ", ".join(repr(float(v)) for v in row) for key, row in values.items()}
    return graded(name, doc, "&[f64]", {key: f"&[{row}]" for key, row in lists.items()})


def table(name: str, doc: str, values: Mapping[Accuracy, Sequence[mpf]]) -> str:
    lists = {key: ", ".join(map(key.bits, row)) for key, row in values.items()}
    return graded(name, doc, "&[u64]", {key: f"&[{row}]" for key, row in lists.items()})
