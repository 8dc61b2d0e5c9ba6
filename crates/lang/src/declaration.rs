//! What a source leaves to its host, and what can go wrong while it runs.

use crate::{Program, Span};
use oribi_ir::{Callee, Op, Service};

/// The type of a variable, or of an array's elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scalar {
    #[default]
    Real,
    Int,
    Bool,
}

/// A `param`, an `extern` or a `grid`.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub span: Span,
    pub kind: Declared,
}

/// Slots are those of [`oribi_ir::Module::bindings`]. Until they are bound, running the code is
/// safe, but gives NaN, a fault or an error.
#[derive(Clone, Debug, PartialEq)]
pub enum Declared {
    /// The slot holds an f64, whatever the type.
    Param {
        slot: u32,
        ty: Scalar,
        default: Option<f64>,
    },
    /// The slot holds the address of doubles in row-major order, and each following slot the length
    /// of a dimension. Code relies on the lengths that `shape` fixes.
    Array {
        slot: u32,
        shape: Vec<Option<usize>>,
        has_default: bool,
    },
    /// The slot holds a service with one result.
    Function {
        slot: u32,
        params: Vec<String>,
    },
    Grid(Grid),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    /// One to four, in the order of the call's arguments.
    pub axes: Vec<String>,
    /// Without one, the host binds the grid, and there is no variable and no field either.
    pub file: Option<Text>,
    pub variable: Option<Text>,
    pub field: Option<Text>,
    pub interpolation: Interpolation,
    pub outside: Outside,
    /// The function of the module that stands for the grid. It gives NaN until it is replaced.
    pub function: u32,
    /// The number of the fault for a point outside.
    pub fault: u32,
}

/// What stands between quotes, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    Nearest,
    #[default]
    Linear,
    Cubic,
}

/// What a point outside a grid gets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outside {
    #[default]
    Error,
    /// The value at the nearest point of the grid's boundary.
    Clamp,
    /// This number, which may be NaN.
    Value(f64),
}

/// The meaning of a number of `fault` or `abort`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: String,
    pub span: Span,
    /// Whether it is an `abort`, after which other points may lack their results too.
    pub ends_call: bool,
}

/// Stands in the slot of the host function of this name.
pub(crate) struct Unbound(pub String);

impl Service for Unbound {
    fn call(&self, _: usize, _: &[f64], _: &mut [f64]) -> Result<(), String> {
        Err(format!("the function `{}` is not bound", self.0))
    }
}

impl Program {
    /// The positions of the declarations that a function mentions, itself or in what it calls.
    pub fn declarations_used_by(&self, function: usize) -> Vec<usize> {
        if self.declarations.is_empty() {
            return Vec::new();
        }
        let mut is_read = vec![false; self.module.bindings.len()];
        let mut is_called = vec![false; self.module.funcs.len()];
        let mut waiting = vec![function];
        while let Some(caller) = waiting.pop() {
            let func = &self.module.funcs[caller];
            for inst in &func.insts {
                let number = inst.imm() as usize;
                match inst.op {
                    Op::Binding => is_read[number] = true,
                    Op::Invoke if !std::mem::replace(&mut is_called[number], true) => {
                        waiting.push(number)
                    }
                    Op::Call => {
                        if let Callee::Bound { slot, .. } = func.callees[number] {
                            is_read[slot as usize] = true;
                        }
                    }
                    _ => {}
                }
            }
        }
        let is_used = |&position: &usize| match &self.declarations[position].kind {
            Declared::Param { slot, .. }
            | Declared::Array { slot, .. }
            | Declared::Function { slot, .. } => is_read[*slot as usize],
            Declared::Grid(grid) => is_called[grid.function as usize],
        };
        (0..self.declarations.len()).filter(is_used).collect()
    }
}
