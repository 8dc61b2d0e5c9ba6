//! A table that is filled while compiling, and that vector code reads.

use super::Subject;
use super::layout::Layout;
use crate::Result;
use crate::splice::{merge, run, splice, unchanged};
use oribi_ir::{Bound, Builder, Elem, Func, Hint, Op, Type, Value};
use oribi_memo::Hash;
use oribi_runtime::{Config, Program};
use std::sync::Arc;

pub fn wrapper(subject: &mut Subject, layout: &Layout, config: &Config) -> Result<Func> {
    let (arguments, results) = (subject.body.params.len(), subject.body.outputs().len());
    let stride = (arguments + results).next_power_of_two();
    let words = fill(subject, layout, stride, config)?;
    let slot = subject.add_slot(Bound::Words(Arc::new(words)));

    let (mut out, args) = subject.begin();
    let key: Vec<Value> = args.iter().map(|&arg| out.bitcast(Elem::I64, arg)).collect();
    let (table, place) = (out.binding(Type::ADDR, slot), place(&mut out, layout.hash, &key));
    let first = out.with_constant(Op::Shl, place, stride.ilog2().into());
    let read = |out: &mut Builder, ty, word: usize| {
        let index = out.with_constant(Op::Add, first, word as u64);
        out.typed(Op::Read, ty, &[table, index])
    };
    let mut is_hit = out.mask(true);
    for (word, &bits) in key.iter().enumerate() {
        let stored = read(&mut out, Type::I64, word);
        let is_same = out.op(Op::Eq, &[stored, bits]);
        is_hit = out.op(Op::And, &[is_hit, is_same]);
    }
    out.begin_if(is_hit, Hint::Likely);
    let stored: Vec<_> =
        (arguments..).take(results).map(|it| read(&mut out, Type::F64, it)).collect();
    out.op(Op::Else, &[]);
    let computed = splice(&mut out, &subject.body, &args, unchanged);
    let results = merge(&mut out, &stored, &computed);
    Ok(out.finish(&results))
}

/// [`Hash::place`] as IR.
fn place(out: &mut Builder, hash: Hash, key: &[Value]) -> Value {
    let mut state = out.constant(Type::I64, 0);
    for &word in key {
        let mixed = out.op(Op::Xor, &[state, word]);
        let high = out.with_constant(Op::Shr, mixed, 32);
        let folded = out.op(Op::Xor, &[mixed, high]);
        state = out.with_constant(Op::Mul, folded, hash.multiplier);
    }
    out.with_constant(Op::Shr, state, (64 - hash.bits).into())
}

/// The results come from the very code that a miss would run. Arguments that fail are left out.
fn fill(subject: &Subject, layout: &Layout, stride: usize, config: &Config) -> Result<Vec<u64>> {
    let program =
        Program::new(subject.module, subject.function, config).map_err(|it| it.to_string())?;
    let mut words = vec![0; stride << layout.hash.bits];
    // An empty entry holds a key that belongs elsewhere. Zeros belong at the first place.
    let elsewhere = |word: &u64| {
        let mut key = vec![0; subject.body.params.len()];
        key[0] = *word;
        layout.hash.place(&key) != 0
    };
    words[0] = (1..).find(elsewhere).expect("the multiplier is odd");
    for (place, key) in &layout.keys {
        let args: Vec<[f64; 1]> = key.iter().map(|&bits| [f64::from_bits(bits)]).collect();
        let args: Vec<&[f64]> = args.iter().map(|arg| &arg[..]).collect();
        if let (results, Ok(())) = run(&program, 1, &args, subject.body.outputs().len()) {
            let entry = key.iter().copied().chain(results.iter().map(|it| it[0].to_bits()));
            words[place * stride..].iter_mut().zip(entry).for_each(|(word, bits)| *word = bits);
        }
    }
    Ok(words)
}
