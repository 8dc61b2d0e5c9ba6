//! Replaces every `invoke` by the body of its function.

use crate::Context;
use crate::rewrite::{contains, take_apart};
use oribi_ir::{Func, Op, Value};

/// One function whose body is being copied.
struct Activation<'a> {
    func: &'a Func,
    args: Vec<Value>,
    /// Its local cells follow those of its callers.
    first_local: u32,
    /// The new name of each instruction so far, so its length is also the position reached.
    renamed: Vec<Value>,
}

pub fn inline(func: Func, context: &Context) -> Func {
    if !contains(&func, |op| op == Op::Invoke) {
        return func;
    }
    let (_, mut out) = take_apart(func.clone());
    let mut callers = Vec::new();
    let mut current =
        Activation { func: &func, args: Vec::new(), first_local: 0, renamed: Vec::new() };
    while let Some(inst) = current.func.insts.get(current.renamed.len()) {
        let here = Value(current.renamed.len() as u32);
        let inst = inst.map_operands(|operand| current.renamed[operand.index()]);
        let new = match inst.op {
            // Arguments are read at their call, which alone says whether they stay.
            Op::Arg => inst.args[0],
            Op::Invoke | Op::Call => {
                let first = here.index() - current.func.call_args(here).len();
                let args = current.renamed[first..].to_vec();
                if inst.op == Op::Call {
                    out.call(current.func.callees[inst.imm() as usize], inst.ty, &args)
                } else {
                    let func = &context.module.funcs[inst.imm() as usize];
                    let first_local = current.first_local + current.func.locals;
                    out.locals((first_local + func.locals).saturating_sub(out.locals));
                    let renamed = Vec::with_capacity(func.insts.len());
                    callers.push(std::mem::replace(
                        &mut current,
                        Activation { func, args, first_local, renamed },
                    ));
                    continue;
                }
            }
            Op::Param if !callers.is_empty() => current.args[inst.imm() as usize],
            Op::Output if !callers.is_empty() => {
                current = callers.pop().expect("it is not empty");
                inst.args[0]
            }
            Op::LoadLocal | Op::StoreLocal => {
                out.push(inst.with_imm(current.first_local + inst.imm()))
            }
            _ => {
                let inst = out.adopt(current.func, inst);
                out.push(inst)
            }
        };
        current.renamed.push(new);
    }
    out.finish(&[])
}
