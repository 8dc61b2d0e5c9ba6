#!/usr/bin/env python3
"""A baseline compiler for static Java methods, which knows no instruction but the jumps.

    javap -c -p Methods.class | baseline.py rules.json > methods.s

Each method becomes `long java_NAME(long *frame)`. The frame starts with its arguments, and has room
for its other variables and its operand stack. Where the JVM would throw, it jumps to `java_throw`.
"""

import json
import operator
import re
import struct
import sys
from pathlib import Path
from typing import Any

FRAME_BYTES = 4096
# r3 is the frame, r4 the constants, and the others serve one bytecode at a time.
LEAVES = {"fp": 3, "pool": 4}
TEMPORARIES = {"gpr": range(5, 13), "fpr": range(1, 7), "single": range(7, 14)}
SLOTS = {"l": 2, "d": 2}


def growth(name: str) -> int:
    """By how many slots a bytecode lets the operand stack grow."""
    own, last = SLOTS.get(name[0], 1), SLOTS.get(name[-1], 1)
    table = [
        ("nop|goto|swap|iinc|arraylength|.neg|.?return", 0),
        ("ldc|.ipush|dup(_x.)?|aconst_null", 1),
        ("ldc2_w|dup2(_x.)?", 2),
        ("pop|if(..|null|nonnull)|.u?sh[lr]", -1),
        ("pop2|if_.cmp..", -2),
        (".(const|load)", own),
        (".(store|add|sub|mul|div|rem|and|or|xor)", -own),
        (".aload", own - 2),
        (".astore", -own - 2),
        (".2.", last - own),
        (".cmp.?", 1 - 2 * own),
    ]
    return next(slots for pattern, slots in table if re.fullmatch(pattern, name))


def evaluate(value: dict[str, Any], leaves: list[int]) -> int:
    """An immediate of a rule, or the register of one of its leaves."""
    if "leaf" in value:
        return leaves[value["leaf"]]
    if "bits" in value:
        bits, width = int(value["bits"], 16), value["width"]
    else:
        args = [evaluate(arg, leaves) for arg in value["args"]]
        # Every number is kept with its sign extended, so a change of width only cuts.
        apply = {"sext": int, "low": int}.get(value["apply"]) or getattr(operator, value["apply"])
        bits, width = apply(*args), value["width"]
    half = 1 << width - 1
    return int((bits + half) % (2 * half) - half)


class Compiler:
    def __init__(self, export: dict[str, Any]) -> None:
        self.rules = {rule["tree"]["op"]: rule for rule in export["rules"]}
        self.limits = {store["name"]: store["kind"].get("immediate") for store in export["stores"]}
        self.constants: list[int] = []
        self.lines: list[str] = []

    def emit(self, name: str, target: str = "", **known: int) -> None:
        """Writes a rule's steps, and then its jump to `target` or the move of its result."""
        rule = self.rules[name]
        leaves = [(LEAVES | known)[leaf] for leaf in rule["tree"]["names"]]
        for leaf, value in zip(rule["tree"]["operands"], leaves, strict=True):
            if (limits := self.limits[leaf["store"]]) and not limits["min"] <= value <= limits["max"]:
                raise ValueError(f"{value} is out of range for {name}")
        results: list[int] = []
        for number, step in enumerate(rule["steps"]):
            later = [each["value"] for after in rule["steps"][number:] for each in after["operands"]]
            taken = {results[value["step"]] for value in later if value.get("step", number) < number}
            results.append(next((r for r in TEMPORARIES.get(step["result"], []) if r not in taken), 0))
            text = step["syntax"].replace("%r", str(results[-1]))
            for operand in step["operands"]:
                value = operand["value"]
                bits = results[value["step"]] if "step" in value else evaluate(value, leaves)
                text = text.replace("%" + operand["name"], str(bits))
            self.lines.append(f"\t{text}")
            if (condition := step["condition"]) is not None:
                self.lines.append(f"\tbc {12 - condition % 2 * 8}, {condition // 2}, {target}")
        if name.endswith("return"):
            self.lines.append(f"\tmr 3, {results[rule['result']['step']]}")

    def constant(self, comment: str) -> int:
        """The number of the constant that javap describes, as in `float 1.5f`."""
        kind, text = comment.split()
        layout = {"int": "<i4x", "long": "<q", "float": "<f4x", "double": "<d"}[kind]
        number = {"int": int, "long": int}.get(kind, float)(text.rstrip("lfd"))
        self.constants.append(int.from_bytes(struct.pack(layout, number), "little"))
        return len(self.constants) - 1

    def checks(self, name: str, sp: int) -> None:
        if name in ("idiv", "irem", "ldiv", "lrem", "arraylength"):
            self.emit("ifeq" if name[0] == "i" else "ifnull", "9f", sp=sp)
        elif re.fullmatch(".a(load|store)", name):
            index = sp + (8 * SLOTS.get(name[0], 1) if name.endswith("store") else 0)
            self.emit("ifnull", "9f", sp=index + 8)
            self.emit("outside", "9f", sp=index)

    def method(self, method: str, listing: str) -> None:
        self.lines += [f".globl java_{method}", f"java_{method}:"]
        self.lines += ["0:\taddis 4, 12, (constants - 0b)@ha", "\taddi 4, 4, (constants - 0b)@l"]
        sp, sp_at = FRAME_BYTES, dict[int, int]()
        for at, spelling, text, comment in re.findall(r"(?m)^ +(\d+): (\w+) *([^/\n]*)(?:// (.*))?", listing):
            name, suffix = re.findall(r"^(ldc2_w|.*?)(?:_(m?\d)|_w)?$", spelling)[0]
            if name not in self.rules and name not in ("goto", "return"):
                raise ValueError(f"{method}, at {at}: {name} needs run-time support")
            numbers = [int(n) for n in re.findall(r"-?\d+", suffix.replace("m", "-") + text)] or [0]
            if name.startswith("ldc"):
                numbers = [self.constant(comment)]
            sp = sp_at.get(int(at), sp)
            self.lines.append(f".L{method}.{at}: # {spelling} {text}".rstrip())
            self.checks(name, sp)
            target = f".L{method}.{numbers[0]}"
            if name in self.rules:
                self.emit(name, target, sp=sp, k=numbers[0], n=numbers[-1])
            if name == "goto" or name.endswith("return"):
                self.lines.append(f"\tb {target}" if name == "goto" else "\tblr")
            sp -= 8 * growth(name)
            if name == "goto" or name.startswith("if"):
                sp_at[numbers[0]] = sp
        self.lines.append("9:\tb java_throw")


def main() -> None:
    compiler = Compiler(json.loads(Path(sys.argv[1]).read_text()))
    try:
        for name, listing in re.findall(r"(?ms)^  [\w ]*static \S+ (\w+)\(.*?Code:(.*?)(?:^$|^})", sys.stdin.read()):
            compiler.method(name, listing)
    except ValueError as error:
        sys.exit(f"error: {error}")
    constants = [f"\t.quad {bits:#x}" for bits in compiler.constants]
    start = [".abiversion 2", '.section .note.GNU-stack, "", @progbits', ".text"]
    print("\n".join([*start, *compiler.lines, ".balign 8", "constants:", *constants]))


if __name__ == "__main__":
    main()
