#!/usr/bin/env python3
"""Prints the table of errors in docs/numerics.md, and fails if one exceeds its bound.

The `sweep` example finds the results that are not correctly rounded, and mpmath gives their errors.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 100
BINARY = {"pow": mp.power, "atan2": mp.atan2, "hypot": mp.hypot}
UNARY: dict[str, Callable[[mpf], mpf]] = {
    "exp2": lambda x: 2**x,
    "log2": lambda x: mp.log(x, 2),
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "tgamma": mp.gamma,
    "lgamma": lambda x: mp.loggamma(x).real,
}


def error(name: str, x: mpf, y: mpf, got: mpf) -> float:
    """In units of the last place of the true result."""
    true = BINARY[name](x, y) if name in BINARY else (UNARY.get(name) or getattr(mp, name))(x)
    size = max(abs(true), 1) if name == "lgamma" and x < 0 else abs(true)
    return float(mp.ldexp(abs(got - true), -max(mp.frexp(size)[1] - 53, -1074)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", default="1000000", help="random arguments for each function")
    parser.add_argument("--kept", default="4000", help="how many of the worst results to measure")
    parser.add_argument("--worst", action="store_true", help="name the worst arguments")
    parser.add_argument("functions", nargs="*", help="all of them, if none is named")
    options = parser.parse_args()
    sweep = [
        "cargo",
        "run",
        "--quiet",
        "--example",
        "sweep",
        "--",
        options.points,
        options.kept,
        *options.functions,
    ]
    lines = subprocess.check_output(sweep, cwd=Path(__file__).parent, text=True).splitlines()

    cases = defaultdict(list)
    for name, accuracy, bound, *numbers in map(str.split, lines):
        cases[name, accuracy, bound].append(
            (error(name, *(mpf(float(n)) for n in numbers)), numbers[:2])
        )
    rows: dict[str, list[str]] = defaultdict(list)
    exceeded = []
    for (name, accuracy, bound), errors in cases.items():
        worst, arguments = max(errors)
        where = f" at {', '.join(arguments[: 1 + (name in BINARY)])}" if options.worst else ""
        rows[name] += [bound, f"{worst:.2f}{where}"]
        if not worst <= float(bound):
            exceeded.append(f"{name} ({accuracy})")

    print(
        "| Function | `strict` bound | measured | `fast` bound | measured |\n|---|--:|--:|--:|--:|"
    )
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} |")
    if exceeded:
        sys.exit(f"over the bound: {', '.join(exceeded)}")


if __name__ == "__main__":
    main()
