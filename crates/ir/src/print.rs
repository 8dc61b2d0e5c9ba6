//! The text form of the IR, for people and for file tests.

use crate::{Callee, Elem, Func, Hint, Inst, Op, Type, Value};
use std::fmt::{Display, Formatter, Result};

/// Long `else if` chains nest without bound, and their listing must stay linear in size.
const MAX_INDENT: usize = 24;

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "v{}", self.0)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&format!("{:?}", self.elem).to_lowercase())?;
        if self.lanes > 1 { write!(f, "x{}", self.lanes) } else { Ok(()) }
    }
}

impl Display for Func {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let params: Vec<_> = self.params.iter().map(Type::to_string).collect();
        writeln!(f, "func({})", params.join(", "))?;
        let mut depth = 1usize;
        for (value, inst) in self.iter() {
            if matches!(inst.op, Op::Else | Op::End | Op::Repeat) {
                depth = depth.saturating_sub(1);
            }
            write!(f, "{:1$}", "", 2 * depth.min(MAX_INDENT))?;
            if inst.ty != Type::VOID {
                write!(f, "{value}: {} = ", inst.ty)?;
            }
            self.write_inst(f, &inst)?;
            writeln!(f)?;
            if matches!(inst.op, Op::If | Op::Else | Op::Loop) {
                depth += 1;
            }
        }
        for (number, table) in self.tables.iter().enumerate() {
            let entries: Vec<_> = table.iter().map(|bits| format!("{bits:#x}")).collect();
            writeln!(f, "table #{number} = {}", entries.join(", "))?;
        }
        Ok(())
    }
}

impl Func {
    fn write_inst(&self, f: &mut Formatter, inst: &Inst) -> Result {
        if let Some(bits) = inst.bits() {
            return write_constant(f, inst.ty.elem, bits);
        }
        f.write_str(inst.math_fn().map_or(inst.op.name(), |function| function.name()))?;
        for (position, operand) in inst.operands().iter().enumerate() {
            write!(f, "{} {operand}", if position == 0 { "" } else { "," })?;
        }
        match inst.op {
            Op::Param | Op::Binding | Op::Table | Op::Lookup | Op::Invoke | Op::Output => {
                write!(f, " #{}", inst.imm())
            }
            Op::LoadLocal | Op::StoreLocal | Op::Fault | Op::Abort | Op::Result => {
                write!(f, " #{}", inst.imm())
            }
            Op::Loop if inst.imm() > 0 => write!(f, " limited #{}", inst.imm() - 1),
            Op::Row => write!(f, " #{} from {}", inst.imm(), inst.args[1].0),
            Op::If if inst.hint() == Hint::Likely => f.write_str(" likely"),
            Op::Call => match self.callees.get(inst.imm() as usize) {
                Some(Callee::Library(function)) => write!(f, " {}", function.name()),
                Some(Callee::Bound { slot, .. }) => write!(f, " service #{slot}"),
                Some(Callee::Linked(number)) => write!(f, " linked #{number}"),
                Some(Callee::Indirect) => Ok(()),
                None => write!(f, " #{}", inst.imm()),
            },
            _ => Ok(()),
        }
    }
}

fn write_constant(f: &mut Formatter, elem: Elem, bits: u64) -> Result {
    match elem {
        // Other NaNs are bit masks, whose bits matter.
        Elem::F64 if !f64::from_bits(bits).is_nan() || bits == f64::NAN.to_bits() => {
            write!(f, "{:?}", f64::from_bits(bits))
        }
        Elem::F32 if !f32::from_bits(bits as u32).is_nan() => {
            write!(f, "{:?}", f32::from_bits(bits as u32))
        }
        Elem::Mask => write!(f, "{}", bits != 0),
        _ if (bits as i64).unsigned_abs() < 1 << 16 => write!(f, "{}", bits as i64),
        _ => write!(f, "{bits:#x}"),
    }
}
