#!/usr/bin/env python3
"""Prints the tables of errors in docs/numerics.md, and fails if one exceeds its bound.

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
# For the accuracies that are bounded in last places: their titles and their significant bits.
TIGHT = {"Strict": ("`strict`", 53), "Fast": ("`fast`", 53), "Single": ("`f32`", 24)}


def error(name: str, accuracy: str, x: mpf, y: mpf, got: mpf) -> float:
    """In units of the last place of the true result or, for a loose accuracy, relative to it."""
    single = accuracy.startswith("Single")
    least, end = (
        (mp.ldexp(1, -126), mp.ldexp(1, 128)) if single else (2.0**-1022, mp.ldexp(1, 1024))
    )
    true = BINARY[name](x, y) if name in BINARY else (UNARY.get(name) or getattr(mp, name))(x)
    true, got = (max(-end, min(value, end)) for value in (true, got))
    size = max(abs(true), 1 if name == "lgamma" and x < 0 and not single else least)
    unit = mp.ldexp(1, mp.frexp(size)[1] - TIGHT[accuracy][1]) if accuracy in TIGHT else size
    return float(abs(got - true) / unit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", default="300000", help="random arguments for each function")
    parser.add_argument("--kept", default="1500", help="how many of the worst results to measure")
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
            (error(name, accuracy, *(mpf(float(n)) for n in numbers)), numbers[:2])
        )
    rows: dict[str, list[str]] = defaultdict(list)
    loose = defaultdict(list)
    exceeded = []
    for (name, accuracy, bound), errors in cases.items():
        worst, arguments = max(errors)
        where = f" at {', '.join(arguments[: 1 + (name in BINARY)])}" if options.worst else ""
        if accuracy in TIGHT:
            rows[name] += [f"{float(bound):g}", f"{worst:.2f}{where}"]
        else:
            loose[accuracy, bound].append((worst, f"`{name}`{where}"))
        if not worst <= float(bound):
            exceeded.append(f"{name} ({accuracy})")

    titles = "".join(f" {title} bound | measured |" for title, _ in TIGHT.values())
    print(f"| Function |{titles}\n|---|{'--:|' * 2 * len(TIGHT)}")
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} |")
    print("\n| Grade | Bound | Largest measured | In |\n|---|--:|--:|---|")
    for (accuracy, bound), worsts in loose.items():
        worst, culprit = max(worsts)
        print(f"| `{accuracy}` | {bound} | {worst:.1e} | {culprit} |")
    if exceeded:
        sys.exit(f"over the bound: {', '.join(exceeded)}")


if __name__ == "__main__":
    main()
