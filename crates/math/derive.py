#!/usr/bin/env python3
"""Derives every coefficient and table of the elementary functions into src/constants.rs."""

import argparse
import struct
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 320
OUTPUT = Path(__file__).parent / "src" / "constants.rs"
LN2 = mp.log(2)
HALF = mpf(1) / 2
Function = Callable[[mpf], mpf]


def bits(value: mpf) -> int:
    return int.from_bytes(struct.pack(">d", float(value)), "big")


def rounded(value: mpf) -> mpf:
    return mpf(float(value))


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


def solve(moments: Sequence[mpf], right: Sequence[mpf]) -> list[mpf]:
    """Solves the normal equations in doubles: each coefficient makes up for those rounded before."""
    count = len(right)
    rows = [[*moments[i : i + count], right[i]] for i in range(count)]
    for pivot in reversed(range(count)):
        for i in range(pivot):
            factor = rows[i][pivot] / rows[pivot][pivot]
            rows[i] = [a - factor * b for a, b in zip(rows[i], rows[pivot], strict=True)]
    result: list[mpf] = []
    for i, row in enumerate(rows):
        result.append(rounded((row[-1] - mp.fdot(row[:i], result)) / row[i]))
    return result


def fit(
    target: Function, weight: Function, low: mpf, high: mpf, count: int
) -> tuple[list[mpf], mpf]:
    """A nearly minimax polynomial and its largest weighted error, by Lawson's iteration."""
    size = 8 * count
    xs = [low + (high - low) * (1 - mp.cospi((i + HALF) / size)) / 2 for i in range(size)]
    ys = [target(x) for x in xs]
    weights = [abs(weight(x)) for x in xs]
    powers = [[x**n for x in xs] for n in range(2 * count - 1)]
    emphasis = [w * w for w in weights]
    fits = []
    for _ in range(10):
        scaled = [e * y for e, y in zip(emphasis, ys, strict=True)]
        moments = [mp.fdot(emphasis, power) for power in powers]
        poly = solve(moments, [mp.fdot(scaled, power) for power in powers[:count]])
        values = [mp.fdot(poly, column) for column in zip(*powers[:count], strict=True)]
        errors = [w * abs(v - y) for v, y, w in zip(values, ys, weights, strict=True)]
        fits.append((poly, max(errors)))
        emphasis = [e * error for e, error in zip(emphasis, errors, strict=True)]
    return min(fits, key=lambda candidate: candidate[1])


def item(name: str, doc: str, kind: str, value: str) -> str:
    comment = textwrap.fill(doc, 100, initial_indent="/// ", subsequent_indent="/// ")
    return f"{comment}\npub const {name}: {kind} = {value};\n"


def array(entries: Sequence[str]) -> str:
    lines = textwrap.fill(", ".join(entries), 99, initial_indent="    ", subsequent_indent="    ")
    return f"[\n{lines},\n]"


def floats(name: str, doc: str, values: Sequence[mpf]) -> str:
    return item(name, doc, f"[f64; {len(values)}]", array([repr(float(v)) for v in values]))


def table(name: str, doc: str, values: Sequence[mpf]) -> str:
    return item(name, doc, "&[u64]", "&" + array([f"{bits(v):#018x}" for v in values]))


def pair(name: str, doc: str, value: mpf) -> str:
    return floats(name, f"{doc}, rounded, and the rest.", [value, value - rounded(value)])


def polynomial(
    name: str, form: str, count: int, span: tuple[mpf, mpf], target: Function, weight: Function
) -> str:
    """`weight` turns an error of the polynomial into the relative error of the whole form."""
    low, high = map(mpf, span)
    poly, error = fit(target, weight, low, high, count)
    where = f"[{float(low):.4g}, {float(high):.4g}]"
    return floats(
        name, f"`{form}`, with P on {where}. Error 2^{float(mp.log(error, 2)):.1f}.", poly
    )


def odd_rest(f: Function) -> tuple[Function, Function]:
    """The target and the weight of P in `f(x) = x + x^3 P(x^2)`."""
    return lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, lambda z: z * mp.sqrt(z) / f(mp.sqrt(z))


def odd(name: str, function: str, count: int, limit: mpf, f: Function) -> str:
    form = f"{function}(x) = x + x^3 P(x^2)"
    return polynomial(name, form, count, (0, mpf(limit) ** 2), *odd_rest(f))


def exponentials() -> Iterator[str]:
    powers = [2 ** (mpf(j) / 16) for j in range(16)]
    yield pair("LN_2", "ln 2", LN2)
    yield table("EXP_POWERS", "2^(j/16), rounded.", powers)
    yield table(
        "EXP_TAILS",
        "The logarithm of 2^(j/16) over its rounded value.",
        [mp.log(p / rounded(p)) for p in powers],
    )
    for suffix, count, reach in (("NARROW", 6, mpf("0.0313")), ("WIDE", 11, mpf("0.5001"))):
        yield polynomial(
            f"EXP2_{suffix}",
            "2^x = 1 + x P(x)",
            count,
            (-reach, reach),
            lambda x: (2**x - 1) / x,
            lambda x: x / 2**x,
        )
    narrow, wide = (-mpf("0.0217"), mpf("0.0217")), (-mpf("0.3467"), mpf("0.3467"))
    yield polynomial(
        "EXP_NARROW", "e^x = 1 + x P(x)", 6, narrow, lambda x: mp.expm1(x) / x, lambda x: x
    )
    for name, count, span in (("EXPM1_NARROW", 6, narrow), ("EXPM1_WIDE", 10, wide)):
        yield polynomial(
            name,
            "e^x - 1 = x + x^2 P(x)",
            count,
            span,
            lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: x * x / mp.expm1(x),
        )
    yield odd("SINH", "sinh", 7, 1, mp.sinh)
    yield polynomial(
        "COTH",
        "x coth(x) = 1 + x^2 P(x^2)",
        5,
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

    # With c a multiple of 1/n, the product is one of 2^-52/n, and has 53 bits up to 2/n.
    exact = [mpf(i) / n for n in (32, 64, 128) for i in range(n) if reach(mpf(i) / n) <= mpf(2) / n]
    return min(exact, key=reach)


def logarithms() -> Iterator[str]:
    # With the intervals shifted so, `ln(m c)` never lies in a higher binade than the whole logarithm.
    shift = mpf(125) / 4096
    edges = [1 - shift / 2, *(1 + mpf(j) / 16 - shift for j in range(1, 17))]
    inverses = [log_inverse(edges[j], edges[j + 1]) for j in range(16)]
    reduced = [edges[j + side] * inverses[j] - 1 for j in range(16) for side in (0, 1)]
    span = (min(reduced), max(reduced))
    logs = [mp.log(2 / c) for c in inverses]
    heads = [multiple_below(log, -42) for log in logs]
    yield item(
        "LOG_START",
        "Where the first of the logarithm's 16 intervals starts.",
        "f64",
        repr(float(edges[0])),
    )
    yield table(
        "LOG_INVERSES",
        "For each interval, a number c for which `m c - 1` is small and exact.",
        inverses,
    )
    yield table("LOG_HEADS", "ln(2/c), as a multiple of 2^-42.", heads)
    yield table(
        "LOG_TAILS",
        "The rest of ln(2/c).",
        [log - head for log, head in zip(logs, heads, strict=True)],
    )
    yield floats(
        "LN_2_SHORT", "ln 2 as a multiple of 2^-42, and the rest.", [heads[0], LN2 - heads[0]]
    )
    yield pair("LOG2_E", "1 / ln 2", 1 / LN2)
    yield floats("LOG10_2", "log10(2) in two positive parts.", parts(mp.log10(2), 53, 53))
    yield pair("LOG10_E", "1 / ln 10", 1 / mp.log(10))
    yield polynomial(
        "LOG", "ln(1 + x) = x + x^2 P(x)", 8, span, lambda x: (mp.log1p(x) - x) / x**2, lambda x: x
    )
    yield polynomial(
        "LOG_LONG",
        "ln(1 + x) = x - x^2/2 + x^3 P(x)",
        9,
        span,
        lambda x: (mp.log1p(x) - x + x * x / 2) / x**3,
        lambda x: x * x,
    )
    reach = mpf("0.1716")
    yield odd("ATANH", "atanh", 7, reach, mp.atanh)
    yield pair("TWELFTH", "1/12", mpf(1) / 12)
    yield polynomial(
        "ATANH_LONG",
        "2 atanh(x/2) = x + x^3/12 + x^5 P(x^2)",
        7,
        (0, (2 * reach) ** 2),
        lambda z: (2 * mp.atanh(mp.sqrt(z) / 2) / mp.sqrt(z) - 1 - z / 12) / z**2,
        lambda z: z * z,
    )


def turns_per_radian() -> list[mpf]:
    with mp.workprec(1600):
        rest, digits = mp.ldexp(1 / (2 * mp.pi), 200), [mpf(0)]
        for place in range(200 - 26, 200 - 26 * 48, -26):
            digit = mp.nint(mp.ldexp(rest, -place))
            # The reduction stops at the first negligible product, so no digit may be tiny by chance.
            assert abs(digit) >= 2**10
            digits.append(mp.ldexp(digit, place))
            rest -= digits[-1]
    return digits + [mpf(0)] * (64 - len(digits))


def wide_sine() -> str:
    """Evaluated in doubles, it must be exactly one at the crest, since cos(0) is."""
    crest = rounded(mp.pi / 2)
    square = rounded(crest**2)

    def at_crest(poly: Sequence[mpf]) -> mpf:
        total = mpf(0)
        for coefficient in reversed(poly):
            total = rounded(total * square + coefficient)
        return rounded(total * rounded(crest * square) + crest)

    def weight(z: mpf) -> mpf:
        """Counts in last places, and pins the crest."""
        return mp.ldexp(z**1.5, -mp.frexp(mp.sin(mp.sqrt(z)))[1]) * (100 if z > 2.466 else 1)

    poly, _ = fit(odd_rest(mp.sin)[0], weight, mpf(0), square, 7)
    # The lowest curve that still rounds to one leaves the most room for its neighbours' roundings.
    step = mpf(2) ** -58 / crest**15
    while at_crest(poly) >= 1:
        poly[-1] = rounded(poly[-1] - step)
    while at_crest(poly) < 1:
        poly[-1] = rounded(poly[-1] + step)
    return floats("SIN_WIDE", "`sin(x) = x + x^3 P(x^2)` up to pi/2, where it rounds to one.", poly)


def trigonometry() -> Iterator[str]:
    yield pair("PI", "Pi", +mp.pi)
    yield floats("PI_PARTS", "Pi in three positive parts.", parts(+mp.pi, 53, 53, 53))
    yield floats(
        "PI_SHORT_PARTS",
        "Pi in three positive parts, the second of 28 bits.",
        parts(+mp.pi, 53, 28, 53),
    )
    yield table(
        "TURNS_PER_RADIAN",
        "Zero, then 2^200 / (2 pi) in signed digits of 26 bits.",
        turns_per_radian(),
    )
    sines = [mp.sinpi(mpf(j) / 8) for j in range(16)]
    yield table(
        "SINES", "sin(j pi/8), rounded. The first is -0, which changes no sum.", [-0.0, *sines[1:]]
    )
    yield table("COSINES", "cos(j pi/8), rounded.", sines[4:] + sines[:4])
    yield table(
        "SINE_EXCESSES",
        "The relative error of each sine.",
        [1 - s / rounded(s) if s else s for s in sines],
    )
    reach = mp.pi / 16 * mpf("1.002")
    yield odd("SIN_NARROW", "sin", 4, reach, mp.sin)
    yield polynomial(
        "COS_NARROW",
        "cos(x) = 1 - x^2 P(x^2)",
        5,
        (0, reach**2),
        lambda z: (1 - mp.cos(mp.sqrt(z))) / z,
        lambda z: z,
    )
    yield wide_sine()
    yield polynomial(
        "COT",
        "x cot(x) = 1 + x^2 P(x^2)",
        9,
        (0, mpf("0.7854") ** 2),
        lambda z: (mp.sqrt(z) * mp.cot(mp.sqrt(z)) - 1) / z,
        lambda z: z,
    )
    yield odd("ASIN", "asin", 12, HALF, mp.asin)
    angles = [mp.atan(mpf(j) / 16) for j in range(16)]
    yield table("ATAN_HEADS", "atan(j/16), rounded.", angles)
    yield table("ATAN_TAILS", "The rest of atan(j/16).", [a - rounded(a) for a in angles])
    yield odd("ATAN_NARROW", "atan", 5, mpf("0.0626"), mp.atan)
    yield odd("ATAN_WIDE", "atan", 10, mpf("0.4143"), mp.atan)


def scaled_erfc(t: mpf) -> mpf:
    x = 4 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x) - 1


def others() -> Iterator[str]:
    yield polynomial("CBRT", "cbrt(x) = P(x)", 7, (1, 2), mp.cbrt, lambda x: 1 / mp.cbrt(x))
    yield table("CBRT_FACTORS", "cbrt(2^j).", [mp.cbrt(2**j) for j in range(4)])
    yield polynomial(
        "ERF_NEAR",
        "erf(x) = x + x P(x^2)",
        12,
        (0, 1),
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda _: mpf(1),
    )
    yield polynomial(
        "ERF_FAR",
        "erf(1 + x) = 1 - e^P(x)",
        18,
        (0, 5),
        lambda x: mp.log(mp.erfc(1 + x)),
        lambda x: mp.erfc(1 + x) + mpf("1e-15"),
    )
    yield polynomial(
        "ERFC",
        "erfc(x) = e^(-x^2) (1 + P((x - 4) / (x + 4))) / (1 + 2x)",
        22,
        (mpf(-7) / 9, mpf(3) / 4),
        scaled_erfc,
        lambda _: mpf(1),
    )
    yield polynomial(
        "GAMMA",
        "1 / gamma(1 + x) = 1 + x P(x)",
        18,
        (-HALF, HALF),
        lambda x: (mp.rgamma(1 + x) - 1) / x,
        lambda _: mpf(1),
    )
    yield polynomial(
        "STIRLING",
        "ln gamma(x) = (x - 1/2) (ln x - 1) + STIRLING_OFFSET + P(1/x^2) / x",
        4,
        (0, mpf(1) / 400),
        lambda z: stirling_rest(1 / mp.sqrt(z)) / mp.sqrt(z),
        lambda z: mp.sqrt(z) / mp.loggamma(1 / mp.sqrt(z)),
    )
    yield item(
        "STIRLING_OFFSET", "(ln(2 pi) - 1) / 2.", "f64", repr(float((mp.log(2 * mp.pi) - 1) / 2))
    )


def stirling_rest(x: mpf) -> mpf:
    return mp.loggamma(x) - (x - HALF) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if the file is stale"
    )
    check = parser.parse_args().check
    header = "//! Generated by `crates/math/derive.py`. Do not edit. Polynomials start with their constant term.\n"
    text = "\n".join([header, *exponentials(), *logarithms(), *trigonometry(), *others()])
    if not check:
        OUTPUT.write_text(text, encoding="utf-8")
    elif OUTPUT.read_text(encoding="utf-8") != text:
        sys.exit(f"{OUTPUT} is stale: run {__file__}")


if __name__ == "__main__":
    main()
