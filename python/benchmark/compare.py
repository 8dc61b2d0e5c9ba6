"""Times the installed package oribi beside NumPy, numexpr and Numba, on one thread.

All take turns, and each figure is the least CPU time of a turn. All but NumPy fill an existing array.
The lead is the best time of the peers that keep to IEEE arithmetic, over Oribi's. The fast lead is the
best time of any peer, over that of Oribi's `fast` mode.
"""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numba
import numexpr
import numpy as np
import peers

import oribi

KERNELS = Path(__file__).resolve().parents[2] / "crates/bench/kernels"
COLUMNS = ["Oribi", "Oribi fast", "NumPy", "numexpr", "Numba", "Numba fastmath"]
TURN_SECONDS = 0.002

Call = Callable[[], Any]


def numba_namespace() -> ModuleType:
    """NumPy's names for scalars. Numba accepts a namespace only if it is a module."""
    scalars = ModuleType("scalars")
    vars(scalars).update({name: getattr(np, name) for name in "sqrt exp log sin cos tanh arctan2 abs".split()})
    vars(scalars).update(
        where=numba.njit(lambda condition, a, b: a if condition else b),
        minimum=numba.njit(lambda a, b: a if a < b else b),
        maximum=numba.njit(lambda a, b: a if a > b else b),
    )
    return scalars


def contestants(name: str, ranges: dict[str, list[float]]) -> list[tuple[str, Callable[..., Any]]]:
    """Each column's functions of the inputs and `out`. A column may have several, and counts its best."""
    path = KERNELS / f"{name}.impala"
    in_numpy = peers.with_selects(np)[name]
    symbols = [getattr(numexpr.E, parameter) for parameter in ranges]
    tree = peers.with_selects(SimpleNamespace(**numexpr.expressions.functions))[name](*symbols)
    in_numexpr = numexpr.NumExpr(tree, [(parameter, np.double) for parameter in ranges])
    found: list[tuple[str, Callable[..., Any]]] = [
        ("Oribi", oribi.load(path, math="strict", threads=1)),
        ("Oribi fast", oribi.load(path, math="fast", threads=1)),
        ("NumPy", lambda *inputs, out: in_numpy(*inputs)),
        ("numexpr", partial(in_numexpr, ex_uses_vml=False)),
    ]
    signature = numba.float64(*[numba.float64] * len(ranges))
    for forms in (peers.with_selects(numba_namespace()), peers.with_branches()):
        if name in forms:
            found.append(("Numba", numba.vectorize([signature])(forms[name])))
            found.append(("Numba fastmath", numba.vectorize([signature], fastmath=True)(forms[name])))
    return found


def seconds_per_call(call: Call, repeats: int) -> float:
    start = time.thread_time()
    for _ in range(repeats):
        call()
    return (time.thread_time() - start) / repeats


def race(calls: list[tuple[str, Call]], turns: int) -> dict[str, float]:
    repeats = [max(1, round(TURN_SECONDS / seconds_per_call(call, 3))) for _, call in calls]
    best = dict.fromkeys(COLUMNS, np.inf)
    for _ in range(turns):
        for (column, call), count in zip(calls, repeats):
            call()  # Brings the arrays back into the cache, from which the last contestant drove them.
            best[column] = min(best[column], seconds_per_call(call, count))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, nargs="+", default=[4096, 262144])
    parser.add_argument("--turns", type=int, default=15)
    arguments = parser.parse_args()
    numexpr.set_num_threads(1)
    np.seterr(all="ignore")
    rng = np.random.default_rng(1)

    print("| ns a point | points |", " | ".join(COLUMNS), "| lead | fast lead |")
    print("|---|" + "--:|" * (len(COLUMNS) + 3))
    for name, ranges in json.loads((KERNELS / "ranges.json").read_text()).items():
        if name not in peers.with_selects(np):
            continue
        functions = contestants(name, ranges)
        for points in arguments.points:
            inputs, out = [rng.uniform(low, high, points) for low, high in ranges.values()], np.empty(points)
            calls: list[tuple[str, Call]] = [(column, partial(f, *inputs, out=out)) for column, f in functions]
            expected = calls[0][1]().copy()
            for column, call in calls:
                out.fill(np.nan)
                np.testing.assert_allclose(call(), expected, 0, 1e-12 * abs(expected).max(), err_msg=column)
            best = race(calls, arguments.turns)
            cells = " | ".join(f"{1e9 * best[column] / points:.2f}" for column in COLUMNS)
            best_peer = min(best["NumPy"], best["numexpr"], best["Numba"])
            lead, fast_lead = best_peer / best["Oribi"], min(best_peer, best["Numba fastmath"]) / best["Oribi fast"]
            print(f"| {name} | {points} | {cells} | {lead:.2f} | {fast_lead:.2f} |", flush=True)


if __name__ == "__main__":
    main()
