#!/usr/bin/env python3
"""Builds published functions for NEON and VSX, and holds their bits under qemu to this processor's.

    corpus_objects.py ORIBI FUNCTIONS.jsonl

Each line of the file has a function's `name`, `code`, `params` and `points`.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TARGETS = {
    "neon": ("aarch64-linux-gnu-gcc", ["qemu-aarch64"]),
    "vsx": ("powerpc64le-linux-gnu-gcc", ["qemu-ppc64le", "-cpu", "power8"]),
}

PRELUDE = r"""
#include <math.h>
#include <stdio.h>
#include <string.h>

static int same(double a, double b) { return isnan(a) ? isnan(b) : !memcmp(&a, &b, sizeof a); }
"""


def literal(number):
    return float(number).hex().replace("inf", "INFINITY").replace("nan", "NAN")


def columns(rows):
    return ", ".join(f"(double[]){{{', '.join(map(literal, column))}}}" for column in zip(*rows))


def check(name, points, results):
    """A C function that tells whether both entries give these results."""
    n, outputs = len(points), len(results[0])
    arguments = ", ".join(f"in[{k}][i]" for k in range(len(points[0])))
    scalar = f"&& same(oribi_{name}({arguments}), want[0][i])" if outputs == 1 else ""
    return f"""
#include "{name}.h"
static int check_{name}(void) {{
    const double *in[] = {{{columns(points)}}}, *want[] = {{{columns(results)}}};
    double *out[] = {{{", ".join([f"(double[{n}]){{0}}"] * outputs)}}};
    int agrees = oribi_{name}_batch({n}, in, out) == 0;
    for (int k = 0; k < {outputs}; k++)
        for (int i = 0; i < {n}; i++) agrees &= same(out[k][i], want[k][i]) {scalar};
    if (!agrees) puts("{name} differs");
    return agrees;
}}
"""


def main():
    oribi, corpus = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:

        def run(*command, text=None):
            done = subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True)
            if done.returncode != 0:
                sys.exit(f"{' '.join(map(str, command[:4]))}:\n{done.stdout}{done.stderr}")
            return done.stdout

        names, program = [], PRELUDE
        for number, case in enumerate(map(json.loads, corpus.read_text().splitlines())):
            # All go into one program, and their own names repeat.
            name = f"{case['name']}_{number}"
            code = re.sub(rf"\b{case['name']}(?=\s*\()", name, case["code"], count=1)
            Path(folder, f"{name}.impala").write_text(code)
            table = "".join(",".join(map(str, row)) + "\n" for row in [case["params"], *case["points"]])
            printed = run(oribi, "eval", f"{name}.impala", "--points", "-", text=table)
            program += check(name, case["points"], [row.split(",") for row in printed.split()[1:]])
            names.append(name)
        program += f"""int main(void) {{
            int count = {" + ".join(f"check_{name}()" for name in names)};
            printf("%d of {len(names)} functions give the same bits", count);
            return count != {len(names)};
        }}"""
        Path(folder, "main.c").write_text(program)
        for isa, (compiler, emulator) in TARGETS.items():
            for name in names:
                run(oribi, "build", f"{name}.impala", "--isa", isa, "-o", f"{name}.o")
            run(compiler, "-static", "main.c", *(f"{name}.o" for name in names))
            print(f"{isa}: {run(*emulator, './a.out')}")


if __name__ == "__main__":
    main()
