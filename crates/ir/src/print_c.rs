//! The point form as C99, statement for statement.
//!
//! The C is what a person would write, so that a C compiler has its usual chances with it. It differs
//! from the IR where C does: math functions are the C library's, `fmin` and `fmax` may give either
//! zero, integers wrap only under `-fwrapv`, and no loop has an iteration limit.

use crate::{Bound, Callee, Elem, Func, Inst, MathFn, Module, Op, Value};
use std::collections::{BTreeMap, BTreeSet};

/// Long `else if` chains nest without bound, and their listing must stay linear in size.
const MAX_INDENT: usize = 24;
/// A longer expression gets a variable, even if it is used only once.
const MAX_NESTED_BYTES: usize = 72;

/// Function `entry` of the module as the C function `name`, with all that it needs.
///
/// One output is returned, and several are stored through further parameters. A fault makes them NaN.
/// Binding slot 3 becomes the global `name_slot3`, which for an array or a service the host must set.
/// Every other global name starts with `name` too, so that listings can share a file.
pub fn print_c(module: &Module, entry: usize, name: &str) -> String {
    let (mut helpers, mut unread) = (BTreeSet::new(), vec![entry]);
    while let Some(index) = unread.pop() {
        let invokes = module.funcs[index].insts.iter().filter(|inst| inst.op == Op::Invoke);
        unread.extend(invokes.map(|inst| inst.imm() as usize).filter(|&f| helpers.insert(f)));
    }
    let mut helper_insts = helpers.iter().flat_map(|&index| &module.funcs[index].insts);
    let helpers_fail = helper_insts.any(|inst| matches!(inst.op, Op::Fault | Op::Abort));
    let file = File { module, entry, name, helpers_fail };

    let mut slots = BTreeMap::new();
    let (mut prototypes, mut definitions) = (String::new(), String::new());
    for index in helpers.into_iter().chain([entry]) {
        let func = &module.funcs[index];
        slots.extend(func.insts.iter().filter_map(|inst| file.slot(func, inst)));
        if index != entry {
            prototypes += &format!("{};\n", file.signature(index));
        }
        definitions += &format!("\n{}\n{{\n{}}}\n", file.signature(index), file.body(index));
    }
    let globals = slots.into_values().collect::<String>() + &prototypes;
    let gap = if globals.is_empty() { "" } else { "\n" };
    format!("#include <math.h>\n{gap}{globals}{definitions}")
}

struct File<'a> {
    module: &'a Module,
    entry: usize,
    name: &'a str,
    /// Then every helper takes the address of the entry's flag `failed`.
    helpers_fail: bool,
}

impl File<'_> {
    fn signature(&self, index: usize) -> String {
        let func = &self.module.funcs[index];
        let params = func.params.iter().enumerate();
        let mut params: Vec<_> =
            params.map(|(i, ty)| format!("{} p{i}", c_type(ty.elem))).collect();
        let output_type = |output: &Inst| c_type(func[output.args[0]].ty.elem);
        let result = match func.outputs() {
            [only] => output_type(only),
            several => {
                params.extend(several.iter().map(|o| format!("{} *o{}", output_type(o), o.imm())));
                "void"
            }
        };
        if self.helpers_fail && index != self.entry {
            params.push("int *failed".to_owned());
        }
        let params = if params.is_empty() { "void".to_owned() } else { params.join(", ") };
        match index == self.entry {
            true => format!("{result} {}({params})", self.name),
            false => format!("static {result} {}_f{index}({params})", self.name),
        }
    }

    /// The slot that an instruction uses, with the definition of its global.
    fn slot(&self, func: &Func, inst: &Inst) -> Option<(u32, String)> {
        let name = self.name;
        if inst.op == Op::Call
            && let Callee::Bound { slot, .. } = func.callees[inst.imm() as usize]
        {
            let pointer = format!("void (*{name}_slot{slot})(const double *args, double *results)");
            return Some((slot, pointer + ";\n"));
        }
        (inst.op == Op::Binding).then(|| {
            let (slot, elem) = (inst.imm(), inst.ty.elem);
            let bits = match self.module.bindings.get(slot as usize) {
                Some(Bound::Bits(bits)) => *bits,
                _ => 0,
            };
            (slot, format!("{} {name}_slot{slot} = {};\n", c_type(elem), literal(elem, bits).text))
        })
    }

    fn body(&self, index: usize) -> String {
        let func = &self.module.funcs[index];
        let rings = func.marker_rings();
        let mut body = Body {
            file: self,
            func,
            is_entry: index == self.entry,
            homes: homes(func, &rings),
            rings,
            table_elems: (0..func.tables.len()).map(|table| table_elem(func, table)).collect(),
            exprs: vec![Expr::default(); func.insts.len()],
            text: String::new(),
            depth: 1,
        };
        body.declarations();
        func.iter().for_each(|(value, inst)| body.statement(value, inst));
        body.text
    }
}

/// Where the C keeps a value.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Unused,
    /// Within the expression of its one user, in the same straight run of code.
    User,
    Block,
    /// At the top of the function, because it is used after the loop that computes it.
    Function,
}

fn homes(func: &Func, rings: &[Value]) -> Vec<Home> {
    let mut homes = vec![Home::Unused; func.insts.len()];
    // For each value, the marker that ends its run of code, and the end of its loop.
    let mut run_ends = vec![Value(u32::MAX); func.insts.len()];
    for (value, inst) in func.iter().rev().filter(|(value, _)| value.0 > 0) {
        let end = if inst.op.is_marker() { value } else { run_ends[value.index()] };
        run_ends[value.index() - 1] = end;
    }
    let (mut loop_ends, mut open_loops) = (Vec::new(), Vec::new());
    let mut marker = Value(0);
    for (here, inst) in func.iter() {
        match inst.op {
            Op::Loop => open_loops.push(rings[rings[here.index()].index()]),
            Op::Repeat => _ = open_loops.pop(),
            _ => {}
        }
        marker = if inst.op.is_marker() { here } else { marker };
        // A carry is declared before its loop.
        let around = open_loops.iter().rev().nth(usize::from(inst.op == Op::Carry));
        loop_ends.push(around.copied().unwrap_or(Value(u32::MAX)));
        let repeats_operands = matches!(inst.op, Op::Rem | Op::Mantissa | Op::Exit)
            || matches!(inst.math_fn(), Some(MathFn::Sign | MathFn::Ldexp));
        for (position, operand) in inst.operands().iter().enumerate() {
            let used_at = match inst.op {
                Op::Phi if position == 0 => rings[rings[marker.index()].index()],
                Op::Phi | Op::Carry => marker,
                _ => here,
            };
            let home = &mut homes[operand.index()];
            *home = match *home {
                _ if used_at > loop_ends[operand.index()] => Home::Function,
                Home::Unused if used_at <= run_ends[operand.index()] && !repeats_operands => {
                    Home::User
                }
                Home::Function => Home::Function,
                _ => Home::Block,
            };
        }
    }
    homes
}

/// C's levels of precedence, loosest first.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Level {
    /// Conditionals, and the logical, bit and shift operators, which are clearer in brackets.
    #[default]
    Loose,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone, Default)]
struct Expr {
    text: String,
    level: Level,
}

impl Expr {
    fn atom(text: String) -> Expr {
        Expr { text, level: Level::Atom }
    }

    /// As an operand that must bind more tightly than `level`.
    fn above(&self, level: Level) -> String {
        if self.level > level { self.text.clone() } else { format!("({})", self.text) }
    }

    fn prefix(&self, operator: &str) -> Expr {
        Expr { text: format!("{operator}{}", self.above(Level::Prefix)), level: Level::Prefix }
    }

    fn cast(&self, to: &str) -> Expr {
        self.prefix(&format!("({to})"))
    }

    fn infix(&self, operator: &str, level: Level, right: &Expr) -> Expr {
        let chains = self.level == level && level >= Level::Sum;
        let left = if chains { self.text.clone() } else { self.above(level) };
        Expr { text: format!("{left} {operator} {}", right.above(level)), level }
    }

    fn reinterpret(self, from: Elem, to: Elem) -> Expr {
        if from == to {
            return self;
        }
        let union = format!("union {{ {} from; {} to; }}", c_type(from), c_type(to));
        Expr::atom(format!("({union}){{{}}}.to", self.text))
    }
}

struct Body<'a> {
    file: &'a File<'a>,
    func: &'a Func,
    is_entry: bool,
    rings: Vec<Value>,
    homes: Vec<Home>,
    table_elems: Vec<Elem>,
    exprs: Vec<Expr>,
    text: String,
    depth: usize,
}

impl Body<'_> {
    fn line(&mut self, line: &str) {
        self.depth -= usize::from(line.starts_with('}'));
        self.text += &format!("{:1$}{line}\n", "", 4 * self.depth.min(MAX_INDENT));
        self.depth += usize::from(line.ends_with('{'));
    }

    fn of(&self, value: Value) -> &str {
        &self.exprs[value.index()].text
    }

    fn declarations(&mut self) {
        let func = self.func;
        for (number, table) in func.tables.iter().enumerate() {
            let elem = self.table_elems[number];
            self.line(&format!("static const {} table{number}[] = {{", c_type(elem)));
            // C has no empty arrays.
            for row in table.chunks(4).chain(table.is_empty().then_some(&[0][..])) {
                let row: Vec<_> = row.iter().map(|&bits| literal(elem, bits).text).collect();
                self.line(&(row.join(", ") + ","));
            }
            self.line("};");
        }
        if func.locals > 0 {
            self.line(&format!(
                "union {{ double real; long long whole; }} cells[{}];",
                func.locals
            ));
        }
        if self.is_entry && self.file.helpers_fail {
            self.line("int failed[1] = {0};");
        }
        for (value, inst) in func.iter() {
            if self.homes[value.index()] == Home::Function && self.leaf(inst).is_none() {
                self.line(&format!("{} {value};", c_type(inst.ty.elem)));
            }
        }
    }

    /// Gives a value its variable.
    fn define(&mut self, value: Value, first: Option<&str>) {
        let ty = c_type(self.func[value].ty.elem);
        match (self.homes[value.index()], first) {
            (Home::Function, None) => {}
            (Home::Function, Some(first)) => self.line(&format!("{value} = {first};")),
            (_, None) => self.line(&format!("{ty} {value};")),
            (_, Some(first)) => self.line(&format!("{ty} {value} = {first};")),
        }
        self.exprs[value.index()] = Expr::atom(value.to_string());
    }

    fn statement(&mut self, here: Value, inst: Inst) {
        let func = self.func;
        let [a, b, _] = inst.args;
        let ring = self.rings[here.index()];
        match inst.op {
            Op::If => {
                let end = self.rings[ring.index()];
                func.merges_after(end).for_each(|(phi, _)| self.define(phi, None));
                self.line(&format!("if ({}) {{", self.of(a)));
            }
            Op::Else => {
                self.leave_arm(ring, 0);
                if ring.0 > here.0 + 1 || func.merges_after(ring).next().is_some() {
                    self.line("} else {");
                }
            }
            Op::End => {
                self.leave_arm(here, 1);
                self.line("}");
            }
            Op::Loop => {
                for (carry, inst) in func.merges_after(here) {
                    let first = self.of(inst.args[0]).to_owned();
                    self.define(carry, Some(&first));
                }
                self.line("for (;;) {");
            }
            Op::While => {
                self.line(&format!("if ({}) break;", self.exprs[a.index()].prefix("!").text))
            }
            Op::Next => {
                self.line(&format!("{} next_{a} = {};", c_type(func[a].ty.elem), self.of(b)))
            }
            Op::Repeat => {
                func.merges_after(ring).for_each(|(v, _)| self.line(&format!("{v} = next_{v};")));
                self.line("}");
            }
            Op::Phi | Op::Carry | Op::Arg => {}
            Op::StoreLocal => {
                self.line(&format!("{} = {};", self.cell(inst, func[b].ty.elem), self.of(b)));
            }
            Op::Fault | Op::Abort => self.fail(),
            Op::Exit => self.return_everywhere(&self.exprs[a.index()].above(Level::Loose)),
            Op::Output if func.outputs().len() == 1 => {
                self.line(&format!("return {};", self.of(a)))
            }
            Op::Output => self.line(&format!("*o{} = {};", inst.imm(), self.of(a))),
            Op::Invoke | Op::Call => self.call(here, inst),
            _ if self.homes[here.index()] == Home::Unused => {}
            _ => {
                self.exprs[here.index()] = self.leaf(inst).unwrap_or_else(|| self.value(here, inst))
            }
        }
    }

    fn value(&mut self, here: Value, inst: Inst) -> Expr {
        let expr = self.expression(inst);
        let nests = self.homes[here.index()] == Home::User && inst.op != Op::LoadLocal;
        // An array is read before any later call, which might change it.
        if nests && inst.op != Op::Read && expr.text.len() <= MAX_NESTED_BYTES {
            return expr;
        }
        self.define(here, Some(&expr.text));
        Expr::atom(here.to_string())
    }

    fn leave_arm(&mut self, end: Value, arm: usize) {
        for (phi, inst) in self.func.merges_after(end) {
            self.line(&format!("{phi} = {};", self.of(inst.args[arm])));
        }
    }

    fn fail(&mut self) {
        if !self.is_entry {
            self.line("*failed = 1;");
        }
        self.return_everywhere(if self.is_entry { "NAN" } else { "0" });
    }

    fn return_everywhere(&mut self, result: &str) {
        match self.func.outputs().len() {
            1 => self.line(&format!("return {result};")),
            several => {
                (0..several).for_each(|output| self.line(&format!("*o{output} = {result};")));
                self.line("return;");
            }
        }
    }

    fn call(&mut self, here: Value, inst: Inst) {
        let args = self.func.call_args(here).iter().map(|arg| self.of(arg.args[0]));
        let fails = inst.op == Op::Invoke && self.file.helpers_fail;
        let args = args.chain(fails.then_some("failed")).collect::<Vec<_>>().join(", ");
        let name = self.file.name;
        let result = match (inst.op == Op::Call).then(|| self.func.callees[inst.imm() as usize]) {
            None => format!("{name}_f{}({args})", inst.imm()),
            Some(Callee::Library(function)) => format!("{}({args})", function.name()),
            Some(Callee::Bound { slot, results }) => {
                let args = if args.is_empty() { "0" } else { &args };
                self.line(&format!("double results_{here}[{}];", results.max(1)));
                self.line(&format!("{name}_slot{slot}((double[]){{{args}}}, results_{here});"));
                if results == 0 {
                    return;
                }
                format!("results_{here}[0]")
            }
            Some(Callee::Indirect | Callee::Linked(_)) => {
                unreachable!("the point form has no indirect calls")
            }
        };
        self.define(here, Some(&result));
        if fails {
            self.line("if (*failed) {");
            self.fail();
            self.line("}");
        }
    }

    fn cell(&self, inst: Inst, elem: Elem) -> String {
        let member = if elem.is_float() { "real" } else { "whole" };
        format!(
            "cells[{} + {}].{member}",
            inst.imm(),
            self.exprs[inst.args[0].index()].above(Level::Sum)
        )
    }

    /// A value that needs no variable, wherever it is used.
    fn leaf(&self, inst: Inst) -> Option<Expr> {
        Some(match inst.op {
            Op::Const | Op::Undef => literal(inst.ty.elem, inst.bits().unwrap_or(0)),
            Op::Param => Expr::atom(format!("p{}", inst.imm())),
            Op::Binding => Expr::atom(format!("{}_slot{}", self.file.name, inst.imm())),
            Op::Table => Expr::atom(format!("table{}", inst.imm())).cast(c_type(Elem::Addr)),
            _ => return None,
        })
    }

    fn expression(&self, inst: Inst) -> Expr {
        use Level::{Comparison, Loose, Product, Sum};
        let operand = |i: usize| &self.exprs[inst.operands().get(i).unwrap_or(&Value(0)).index()];
        let (a, b, c) = (operand(0), operand(1), operand(2));
        let (elem, first) = (inst.ty.elem, self.func[inst.args[0]]);
        let loose = |text| Expr { text, level: Loose };
        let suffix = if elem == Elem::F32 { "f" } else { "" };
        let library = |name: &str| {
            let args: Vec<_> = inst.operands().iter().map(|&arg| self.of(arg)).collect();
            Expr::atom(format!("{name}{suffix}({})", args.join(", ")))
        };
        let entry = |table: u32, index: &str| {
            Expr::atom(format!("table{table}[{index}]"))
                .reinterpret(self.table_elems[table as usize], elem)
        };
        let bits = if elem.bits() == 32 { Elem::I32 } else { Elem::I64 };
        let as_bits =
            |x: &Expr| if elem.is_float() { x.clone().reinterpret(elem, bits) } else { x.clone() };
        let from_bits = |x: Expr| if elem.is_float() { x.reinterpret(bits, elem) } else { x };
        let bitwise = |operator| from_bits(as_bits(a).infix(operator, Loose, &as_bits(b)));
        let unsigned = || a.cast(if elem == Elem::I32 { "unsigned" } else { "unsigned long long" });
        let (x, y) = (a.above(Product), b.above(Product));
        match inst.op {
            Op::FAdd | Op::Add => a.infix("+", Sum, b),
            Op::FSub | Op::Sub => a.infix("-", Sum, b),
            Op::FMul | Op::Mul => a.infix("*", Product, b),
            Op::FDiv => a.infix("/", Product, b),
            Op::FNeg => a.prefix("-"),
            Op::Sqrt | Op::Fma | Op::FAbs | Op::FMin | Op::FMax => library(inst.op.name()),
            Op::Floor | Op::Ceil | Op::Trunc | Op::Rint => library(inst.op.name()),
            Op::Scale => Expr::atom(format!("ldexp{suffix}({x}, (int)floor({y}))")),
            Op::Exponent => library("logb"),
            Op::Mantissa => Expr::atom(format!("ldexp{suffix}({x}, -(int)logb({x}))")),
            Op::FEq | Op::Eq => a.infix("==", Comparison, b),
            Op::FNe => a.infix("!=", Comparison, b),
            Op::Lt if first.ty.elem == Elem::Addr => {
                a.cast("long long").infix("<", Comparison, &b.cast("long long"))
            }
            Op::FLt | Op::Lt => a.infix("<", Comparison, b),
            Op::FLe => a.infix("<=", Comparison, b),
            Op::MulHalves => {
                let half = |x: &Expr| x.cast("unsigned long long)(unsigned");
                half(a).infix("*", Product, &half(b)).cast(c_type(elem))
            }
            Op::Rem => loose(format!("{y} == 0 || {y} == -1 ? 0 : {x} % {y}")),
            Op::Shl => unsigned().infix("<<", Loose, b).cast(c_type(elem)),
            Op::Shr => unsigned().infix(">>", Loose, b).cast(c_type(elem)),
            Op::Sar => a.cast(c_type(bits)).infix(">>", Loose, b),
            Op::And if elem == Elem::Mask => a.infix("&&", Loose, b),
            Op::Or if elem == Elem::Mask => a.infix("||", Loose, b),
            Op::Not if elem == Elem::Mask => a.prefix("!"),
            Op::And => bitwise("&"),
            Op::Or => bitwise("|"),
            Op::Xor => bitwise("^"),
            Op::Not => from_bits(as_bits(a).prefix("~")),
            Op::Select => {
                loose(format!("{} ? {} : {}", a.above(Loose), b.above(Loose), c.above(Loose)))
            }
            Op::Bitcast if elem.is_int() && first.ty.elem.is_int() => a.cast(c_type(elem)),
            Op::Bitcast => a.clone().reinterpret(first.ty.elem, elem),
            Op::ToInt | Op::ToFloat | Op::Convert => a.cast(c_type(elem)),
            Op::Lookup => {
                let last = self.func.tables[inst.imm() as usize].len() - 1;
                entry(inst.imm(), &format!("{x} & {last}"))
            }
            Op::Read if first.op == Op::Table => entry(first.imm(), &b.text),
            Op::Read => Expr::atom(format!("((const {} *){x})[{}]", c_type(elem), b.text)),
            Op::LoadLocal => Expr::atom(self.cell(inst, elem)),
            Op::Result => Expr::atom(format!("results_{}[{}]", inst.args[0], inst.imm())),
            op => match inst.math_fn() {
                Some(MathFn::Sign) => loose(format!("{x} > 0 ? 1 : {x} < 0 ? -1 : {x}")),
                Some(MathFn::Ldexp) => loose(format!(
                    "{y} != {y} ? {y} : ldexp{suffix}({x}, (int)fmax(fmin({y}, 4096), -4096))"
                )),
                Some(function) => library(function.name()),
                None => unreachable!("the point form has no {}", op.name()),
            },
        }
    }
}

/// Tables hold bits, so their users tell the type. A NaN's bits survive only as an integer.
fn table_elem(func: &Func, table: usize) -> Elem {
    let reads = |inst: &&Inst| match inst.op {
        Op::Lookup => inst.imm() as usize == table,
        Op::Read => {
            func[inst.args[0]].op == Op::Table && func[inst.args[0]].imm() as usize == table
        }
        _ => false,
    };
    match func.insts.iter().find(reads).map_or(Elem::F64, |inst| inst.ty.elem) {
        Elem::F64 if func.tables[table].iter().any(|&bits| f64::from_bits(bits).is_nan()) => {
            Elem::I64
        }
        elem => elem,
    }
}

fn c_type(elem: Elem) -> &'static str {
    match elem {
        Elem::F64 => "double",
        Elem::F32 => "float",
        Elem::I64 => "long long",
        Elem::I32 | Elem::Mask => "int",
        Elem::Addr => "unsigned long long",
        Elem::Void => "void",
    }
}

fn literal(elem: Elem, bits: u64) -> Expr {
    let single = f32::from_bits(bits as u32);
    let real = if elem == Elem::F32 { single.into() } else { f64::from_bits(bits) };
    let text = match elem {
        Elem::F64 if bits == f64::NAN.to_bits() => {
            return Expr::atom("NAN".to_owned()).cast("double");
        }
        // Other NaNs are bit masks.
        Elem::F64 if real.is_nan() => return literal(Elem::I64, bits).reinterpret(Elem::I64, elem),
        Elem::F32 if real.is_nan() => return literal(Elem::I32, bits).reinterpret(Elem::I32, elem),
        Elem::F64 | Elem::F32 if real.is_infinite() => {
            let sign = if real < 0.0 { "-" } else { "" };
            format!("{sign}HUGE_VAL{}", if elem == Elem::F32 { "F" } else { "" })
        }
        Elem::F64 => format!("{real:?}"),
        Elem::F32 => format!("{single:?}f"),
        // The most negative integers have no literal.
        Elem::I64 if bits as i64 == i64::MIN => format!("({}LL - 1)", -i64::MAX),
        Elem::I32 if bits as i32 == i32::MIN => format!("({} - 1)", -i32::MAX),
        Elem::I64 => format!("{}LL", bits as i64),
        Elem::Addr => format!("{bits}ULL"),
        Elem::I32 | Elem::Mask | Elem::Void => (bits as i32).to_string(),
    };
    Expr { level: if text.starts_with('-') { Level::Prefix } else { Level::Atom }, text }
}
