#!/usr/bin/env python3
"""Derives every coefficient and table of the elementary functions into src/constants/."""

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from fitting import (
    Accuracy,
    Function,
    Span,
    fit,
    floats,
    multiple_below,
    nearest_parts,
    numbers,
    parts,
    table,
)
from mpmath import mp, mpf

OUTPUT = Path(__file__).parent / "src" / "constants"
LN2 = mp.log(2)
HALF = mpf(1) / 2

# The first entry of a width also serves those accuracies that have none of their own.
DOUBLE, SINGLE = WIDTHS = Accuracy("Strict", 53), Accuracy("Single", 24)
DIGITS_12, DIGITS_8, DIGITS_5 = (Accuracy(f"Digits{n}", 53) for n in (12, 8, 5))
SINGLE_4 = Accuracy("SingleDigits4", 24)
ALL = (DOUBLE, DIGITS_12, DIGITS_8, DIGITS_5, SINGLE, SINGLE_4)


def terms(*counts: int) -> dict[Accuracy, int]:
    """The lengths of a polynomial for doubles, for both widths, or for all accuracies but the 0s."""
    accuracies = ALL if len(counts) > 2 else WIDTHS[: len(counts)]
    return {accuracy: n for accuracy, n in zip(accuracies, counts, strict=True) if n}


def pair(name: str, doc: str, value: mpf) -> str:
    values = {width: nearest_parts(value, width, 2) for width in WIDTHS}
    return floats(name, f"{doc}, rounded, and the rest.", values)


def polynomial(
    name: str,
    form: str,
    counts: Mapping[Accuracy, int],
    span: Span,
    target: Function,
    weight: Function,
    single_span: Span | None = None,
    adjust: Callable[[Accuracy, list[mpf]], list[mpf]] = lambda _, poly: poly,
) -> str:
    """`weight` turns an error of the polynomial into the relative error of the whole form."""
    spans = {DOUBLE.precision: span, SINGLE.precision: single_span or span}
    fits = {key: fit(target, weight, spans[key.precision], n, key) for key, n in counts.items()}
    where = " or, for floats, ".join(
        f"[{float(low):.4g}, {float(high):.4g}]" for low, high in dict.fromkeys(spans.values())
    )
    errors = ", ".join(f"2^{float(mp.log(error, 2)):.1f}" for _, error in fits.values())
    polys = {key: adjust(key, poly) for key, (poly, _) in fits.items()}
    return floats(name, f"`{form}`, with P on {where}. Error {errors}.", polys)


def odd_rest(f: Function) -> tuple[Function, Function]:
    """The target and the weight of P in `f(x) = x + x^3 P(x^2)`."""
    return lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, lambda z: z * mp.sqrt(z) / f(mp.sqrt(z))


def odd(name: str, function: str, counts: Mapping[Accuracy, int], limit: mpf, f: Function) -> str:
    form = f"{function}(x) = x + x^3 P(x^2)"
    return polynomial(name, form, counts, (0, mpf(limit) ** 2), *odd_rest(f))


def around_zero(reach: str) -> Span:
    return -mpf(reach), mpf(reach)


def exponentials() -> Iterator[str]:
    powers = [2 ** (mpf(j) / 16) for j in range(16)]
    yield pair("LN_2", "ln 2", LN2)
    yield table("EXP_POWERS", "2^(j/16), rounded.", {DOUBLE: powers})
    yield table(
        "EXP_TAILS",
        "The logarithm of 2^(j/16) over its rounded value.",
        {DOUBLE: [mp.log(p / DOUBLE.rounded(p)) for p in powers]},
    )
    for name, counts, reach in (
        ("EXP2_NARROW", terms(6), "0.0313"),
        ("EXP2_WIDE", terms(11, 9, 6, 4, 6, 4), "0.5001"),
    ):
        yield polynomial(
            name,
            "2^x = 1 + x P(x)",
            counts,
            around_zero(reach),
            lambda x: (2**x - 1) / x,
            lambda x: x / 2**x,
        )
    narrow, wide = around_zero("0.0217"), around_zero("0.3467")
    form = "e^x = 1 + x P(x)"
    yield polynomial("EXP_NARROW", form, terms(6), narrow, lambda x: mp.expm1(x) / x, lambda x: x)
    yield polynomial(
        "EXP_LOOSE",
        form,
        terms(0, 9, 6, 4, 0, 4),
        wide,
        lambda x: mp.expm1(x) / x,
        lambda x: x / mp.exp(x),
    )
    # In floats, the tail of a power's product is large enough to widen the span.
    for name, counts, span, single_span in (
        ("EXPM1_NARROW", terms(6), narrow, None),
        ("EXPM1_WIDE", terms(10, 5), wide, around_zero("0.365")),
    ):
        yield polynomial(
            name,
            "e^x - 1 = x + x^2 P(x)",
            counts,
            span,
            lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: x * x / mp.expm1(x),
            single_span,
        )
    yield odd("SINH", "sinh", terms(7, 3), 1, mp.sinh)
    yield polynomial(
        "COTH",
        "x coth(x) = 1 + x^2 P(x^2)",
        terms(5, 4, 2, 1, 0, 1),
        (0, mpf("0.1734") ** 2),
        lambda z: (mp.sqrt(z) * mp.coth(mp.sqrt(z)) - 1) / z,
        lambda z: z,
    )


def log_inverse(low: mpf, high: mpf) -> mpf:
    """The number c that keeps `m c - 1` smallest for m in [low, high), of those that keep it exact."""
    if low <= 1 <= high:
        return mpf(1)

    def reach(c: mpf) -> mpf:
        return max(abs(low * c - 1), abs(high * c - 1))

    # With c a multiple of 1/n, the product is one of m's last place over n, and fits up to 2/n.
    candidates = ((mpf(i) / n, n) for n in (16, 32, 64, 128) for i in range(n))
    return min((c for c, n in candidates if reach(c) <= mpf(2) / n), key=reach)


class LogTable:
    """Its heads are multiples of 2^`place`, so that any exponent times ln 2 adds to them exactly."""

    def __init__(self, size: int, shift: mpf, place: int, uncounted: int) -> None:
        edges = [1 - shift / 2, *(1 + mpf(j) / size - shift for j in range(1, size + 1))]
        self.start = edges[0]
        self.inverses = [log_inverse(edges[j], edges[j + 1]) for j in range(size)]
        ends = [edges[j + side] * self.inverses[j] - 1 for j in range(size) for side in (0, 1)]
        self.span = (min(ends), max(ends))
        logs = [mp.log(2**uncounted / c) for c in self.inverses]
        self.heads = [multiple_below(log + mp.ldexp(HALF, place), place) for log in logs]
        # A positive rest keeps an infinite exponent from cancelling.
        self.ln_2 = [multiple_below(LN2, place), LN2 - multiple_below(LN2, place)]
        self.heads[0] = uncounted * self.ln_2[0]
        self.tails = [log - head for log, head in zip(logs, self.heads, strict=True)]


def logarithms() -> Iterator[str]:
    # With the intervals shifted so, `ln(m c)` never lies in a higher binade than the whole logarithm.
    tables = {
        DOUBLE: LogTable(16, mpf(125) / 4096, -42, uncounted=1),
        SINGLE: LogTable(8, mpf(1) / 16, -16, uncounted=0),
    }
    yield numbers(
        "LOG_START",
        "Where the first of the logarithm's intervals starts.",
        {width: t.start for width, t in tables.items()},
    )
    yield table(
        "LOG_INVERSES",
        "For each interval, a number c for which `m c - 1` is small and exact.",
        {width: t.inverses for width, t in tables.items()},
    )
    yield table(
        "LOG_HEADS",
        "ln(2/c) as a multiple of 2^-42, or for floats ln(1/c) as one of 2^-16.",
        {width: t.heads for width, t in tables.items()},
    )
    yield table("LOG_TAILS", "What the heads lack.", {w: t.tails for w, t in tables.items()})
    yield floats(
        "LN_2_SHORT",
        "ln 2, cut like the heads, and the rest.",
        {w: t.ln_2 for w, t in tables.items()},
    )
    yield pair("LOG2_E", "1 / ln 2", 1 / LN2)
    yield floats(
        "LOG10_2",
        "log10(2) in two positive parts.",
        {width: parts(mp.log10(2), *[width.precision] * 2) for width in WIDTHS},
    )
    yield pair("LOG10_E", "1 / ln 10", 1 / mp.log(10))
    for name, counts, span in (
        ("LOG_NARROW", terms(8), tables[DOUBLE].span),
        ("LOG_WIDE", terms(0, 0, 0, 5, 9, 4), (mpf("-0.2929"), mpf("0.4143"))),
    ):
        yield polynomial(
            name,
            "ln(1 + x) = x + x^2 P(x)",
            counts,
            span,
            lambda x: (mp.log1p(x) - x) / x**2,
            lambda x: x * x / mp.log1p(x),
        )
    yield polynomial(
        "LOG_LONG",
        "ln(1 + x) = x - x^2/2 + x^3 P(x)",
        terms(9, 5),
        tables[DOUBLE].span,
        lambda x: (mp.log1p(x) - x + x * x / 2) / x**3,
        lambda x: x * x,
        tables[SINGLE].span,
    )
    reach = mpf("0.1716")
    yield odd("ATANH", "atanh", terms(7, 5, 3, 0, 0, 0), reach, mp.atanh)
    yield floats(
        "TWELFTH", "1/12, rounded, and the rest.", {DOUBLE: nearest_parts(mpf(1) / 12, DOUBLE, 2)}
    )
    yield polynomial(
        "ATANH_LONG",
        "2 atanh(x/2) = x + x^3/12 + x^5 P(x^2)",
        terms(7),
        (0, (2 * reach) ** 2),
        lambda z: (2 * mp.atanh(mp.sqrt(z) / 2) / mp.sqrt(z) - 1 - z / 12) / z**2,
        lambda z: z * z,
    )


def turns_per_radian(width: Accuracy, exponent: int) -> list[mpf]:
    """Four parts of `1 / 2 pi`, changed only by what gives whole turns from 2^exponent up."""
    last_place = exponent + 1 - width.precision
    with mp.workprec(1600):
        turns = 2 + mp.frac(mp.ldexp(1 / (2 * mp.pi), last_place))
    # The first product must round to whole turns, and the second have no finer places than its error.
    place = 2 - width.precision
    first = multiple_below(turns, place) - mp.ldexp(1, place)
    all_parts = [first, *nearest_parts(turns - first, width, 3)]
    return [mp.ldexp(part, 96 - last_place) for part in all_parts]


def wide_sine() -> str:
    """As it is evaluated, it must be exactly one at the crest, since cos(0) is."""

    def weight(z: mpf) -> mpf:
        """Counts in last places, and pins the crest."""
        return mp.ldexp(z**1.5, 1 - mp.frexp(mp.sin(mp.sqrt(z)))[1]) * (100 if z > 2.464 else 1)

    def adjust(accuracy: Accuracy, poly: list[mpf]) -> list[mpf]:
        """The lowest curve that still rounds to one leaves the most room for its neighbours."""
        crest = accuracy.rounded(mp.pi / 2)
        below = accuracy.pinned(poly, crest, 1 - mp.ldexp(1, -accuracy.precision))
        return accuracy.pinned(below, crest, mpf(1))

    return polynomial(
        "SIN_WIDE",
        "sin(x) = x + x^3 P(x^2)",
        terms(7, 6, 4, 3, 5, 3),
        (0, DOUBLE.rounded(DOUBLE.rounded(mp.pi / 2) ** 2)),
        odd_rest(mp.sin)[0],
        weight,
        adjust=adjust,
    )


def trigonometry() -> Iterator[str]:
    yield pair("PI", "Pi", +mp.pi)
    counts = terms(3, 0, 2, 2, 3, 0)
    yield floats(
        "PI_PARTS",
        "Pi in positive parts.",
        {key: parts(+mp.pi, *[key.precision] * n) for key, n in counts.items()},
    )
    yield floats(
        "PI_SHORT_PARTS",
        "Pi in three positive parts, the second of 28 bits.",
        {DOUBLE: parts(+mp.pi, 53, 28, 53)},
    )
    groups = {DOUBLE: range(1, 1024, 32), SINGLE: range(1, 128, 8)}
    turns = {width: [turns_per_radian(width, e) for e in groups[width]] for width in WIDTHS}
    for i in range(4):
        yield table(
            f"TURNS_{i}",
            f"Part {i} of `2^96 / 2 pi`, but for whole turns, in each group of exponents from 1 up.",
            {width: [row[i] for row in rows] for width, rows in turns.items()},
        )
    sines = [mp.sinpi(mpf(j) / 8) for j in range(16)]
    yield table(
        "SINES",
        "sin(j pi/8), rounded. The first is -0, which changes no sum.",
        {DOUBLE: [-0.0, *sines[1:]]},
    )
    yield table("COSINES", "cos(j pi/8), rounded.", {DOUBLE: sines[4:] + sines[:4]})
    yield table(
        "SINE_EXCESSES",
        "The relative error of each sine.",
        {DOUBLE: [1 - s / DOUBLE.rounded(s) if s else s for s in sines]},
    )
    reach = mp.pi / 16 * mpf("1.002")
    yield odd("SIN_NARROW", "sin", terms(4), reach, mp.sin)
    yield polynomial(
        "COS_NARROW",
        "cos(x) = 1 - x^2 P(x^2)",
        terms(5),
        (0, reach**2),
        lambda z: (1 - mp.cos(mp.sqrt(z))) / z,
        lambda z: z,
    )
    yield wide_sine()
    yield polynomial(
        "COT",
        "x cot(x) = 1 + x^2 P(x^2)",
        terms(9, 7, 4, 3, 4, 2),
        (0, mpf("0.7855") ** 2),
        lambda z: (mp.sqrt(z) * mp.cot(mp.sqrt(z)) - 1) / z,
        lambda z: z,
        (0, mpf("0.79") ** 2),
    )


def half_pi_factors() -> list[mpf]:
    """Two floats whose exact product is far nearer to pi/2 than any one float."""
    firsts = (1 + mp.ldexp(i, -23) for i in range(4096))
    pairs = ([first, SINGLE.rounded(mp.pi / 2 / first)] for first in firsts)
    return min(pairs, key=lambda factors: abs(mp.fprod(factors) - mp.pi / 2))


def arcs() -> Iterator[str]:
    yield odd("ASIN", "asin", terms(12, 9, 6, 3, 5, 2), HALF, mp.asin)
    angles = [mp.atan(mpf(j) / 16) for j in range(16)]
    yield table("ATAN_HEADS", "atan(j/16), rounded.", {DOUBLE: angles})
    yield table(
        "ATAN_TAILS", "The rest of atan(j/16).", {DOUBLE: [a - DOUBLE.rounded(a) for a in angles]}
    )
    yield odd("ATAN_NARROW", "atan", terms(5), mpf("0.0626"), mp.atan)
    yield odd("ATAN_WIDE", "atan", terms(10), mpf("0.4143"), mp.atan)
    target, weight = odd_rest(mp.atan)
    # It is pinned at one, so that `4 atan(1)` is pi.
    yield polynomial(
        "ATAN_OCTANT",
        "atan(x) = x + x^3 P(x^2)",
        terms(0, 14, 9, 5, 8, 4),
        (0, 1),
        target,
        lambda z: weight(z) * (10 if z > 0.999 else 1),
        adjust=lambda key, poly: key.pinned(poly, mpf(1), key.rounded(mp.pi / 4)),
    )
    yield floats(
        "HALF_PI_FACTORS",
        "Two floats whose product is pi/2 to 37 bits.",
        {SINGLE: half_pi_factors()},
    )


def scaled_erfc(t: mpf) -> mpf:
    x = 4 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x) - 1


def stirling_rest(x: mpf) -> mpf:
    return mp.loggamma(x) - (x - HALF) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def others() -> Iterator[str]:
    yield polynomial(
        "CBRT", "cbrt(x) = P(x)", terms(7, 3), (1, 2), mp.cbrt, lambda x: 1 / mp.cbrt(x)
    )
    roots = [mp.cbrt(2**j) for j in range(4)]
    yield table("CBRT_FACTORS", "cbrt(2^j).", dict.fromkeys(WIDTHS, roots))
    yield polynomial(
        "ERF_NEAR",
        "erf(x) = x + x P(x^2)",
        terms(12, 7),
        (0, 1),
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda _: mpf(1),
    )
    yield polynomial(
        "ERF_FAR",
        "erf(1 + x) = 1 - e^P(x)",
        terms(18, 7),
        (0, 5),
        lambda x: mp.log(mp.erfc(1 + x)),
        lambda x: mp.erfc(1 + x) + mpf("1e-15"),
        (0, 3),
    )
    yield polynomial(
        "ERFC",
        "erfc(x) = e^(-x^2) (1 + P((x - 4) / (x + 4))) / (1 + 2x)",
        terms(22, 10),
        (mpf(-7) / 9, mpf(3) / 4),
        scaled_erfc,
        lambda _: mpf(1),
        (mpf(-7) / 9, mpf(13) / 29),
    )
    yield polynomial(
        "GAMMA",
        "1 / gamma(1 + x) = 1 + x P(x)",
        terms(18),
        (-HALF, HALF),
        lambda x: (mp.rgamma(1 + x) - 1) / x,
        lambda _: mpf(1),
    )
    yield polynomial(
        "STIRLING",
        "ln gamma(x) = (x - 1/2) (ln x - 1) + STIRLING_OFFSET + P(1/x^2) / x",
        terms(4),
        (0, mpf(1) / 400),
        lambda z: stirling_rest(1 / mp.sqrt(z)) / mp.sqrt(z),
        lambda z: mp.sqrt(z) / mp.loggamma(1 / mp.sqrt(z)),
    )
    yield numbers("STIRLING_OFFSET", "(ln(2 pi) - 1) / 2.", {DOUBLE: (mp.log(2 * mp.pi) - 1) / 2})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if a file is stale"
    )
    check = parser.parse_args().check
    header = "//! Generated by `crates/math/derive.py`. Do not edit.\n\n"
    header += "use super::Graded;\nuse crate::Accuracy::*;\n"
    for topic in (exponentials, logarithms, trigonometry, arcs, others):
        path, text = OUTPUT / f"{topic.__name__}.rs", "\n".join([header, *topic()])
        if not check:
            path.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path} is stale: run {__file__}")


if __name__ == "__main__":
    main()
