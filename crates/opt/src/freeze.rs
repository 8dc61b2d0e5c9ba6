//! Writes values into a module as constants. The ordinary passes do the rest of specialising.

use oribi_ir::{Func, Inst, Module, Op, Type};
use std::collections::HashMap;

/// What takes the place of a slot of the bindings.
pub enum Frozen {
    Bits(u64),
    /// The address of these entries, of which there is at least one.
    Table(Vec<u64>),
}

/// Makes every function take these slots from its own code.
pub fn freeze_slots(module: &mut Module, slots: &HashMap<u32, Frozen>) {
    for Func { insts, tables, is_specialised, .. } in &mut module.funcs {
        *is_specialised = true;
        let mut table_of_slot = HashMap::new();
        for inst in insts.iter_mut().filter(|inst| inst.op == Op::Binding) {
            match slots.get(&inst.imm()) {
                Some(Frozen::Bits(bits)) => *inst = Inst::constant(inst.ty, *bits),
                Some(Frozen::Table(entries)) => {
                    let table = *table_of_slot.entry(inst.imm()).or_insert_with(|| {
                        tables.push(entries.clone().into());
                        tables.len() as u32 - 1
                    });
                    *inst = Inst::new(Op::Table, Type::ADDR, &[]).with_imm(table);
                }
                None => {}
            }
        }
    }
}

/// Removes a parameter, and puts these bits in its place. Nothing may invoke `func` afterwards.
pub fn freeze_parameter(func: &mut Func, number: usize, bits: u64) {
    func.is_specialised = true;
    func.params.remove(number);
    for inst in func.insts.iter_mut().filter(|inst| inst.op == Op::Param) {
        if inst.imm() as usize == number {
            *inst = Inst::constant(inst.ty, bits);
        } else if inst.imm() as usize > number {
            *inst = inst.with_imm(inst.imm() - 1);
        }
    }
}
