//! A table that fills while the kernel runs, and that generated code reaches as a service.

use super::layout::Layout;
use super::{MAX_WORDS, Subject};
use crate::splice::{merge, splice};
use oribi_ir::{Bound, Func, Hint, Inst, Op, Service, Type};
use oribi_memo::{Hash, Table};
use std::sync::{Arc, OnceLock};

pub fn wrapper(subject: &mut Subject, layout: Option<Layout>) -> Func {
    let (arguments, results) = (subject.body.params.len(), subject.body.outputs().len());
    let hash = layout.as_ref().map_or(Hash::for_entries(subject.shape.entries), |it| it.hash);
    let memo =
        Memo { hash, arguments, results, admitted: layout.map(Arc::new), table: Arc::default() };
    let slot = subject.add_slot(Bound::Service(Arc::new(memo)));

    let (mut out, args) = subject.begin();
    let (zero, one, index) = (out.f64(0.0), out.f64(1.0), out.constant(Type::I64, 0));
    let answer = out.call_service(slot, &args, 1 + results as u32);
    let is_hit = out.op(Op::FNe, &[answer[0], zero]);
    out.begin_if(is_hit, Hint::None);
    out.op(Op::Else, &[]);
    // A point with a fault must meet it every time, so its results are not kept.
    let cell = out.locals(1);
    let note = |flag| Inst::new(Op::StoreLocal, Type::VOID, &[index, flag]).with_imm(cell);
    out.push(note(zero));
    let computed = splice(&mut out, &subject.body, &args, |out, _, inst| {
        if inst.op == Op::Fault {
            out.push(note(one));
        }
        out.push(inst)
    });
    let has_fault = out.push(Inst::new(Op::LoadLocal, Type::F64, &[index]).with_imm(cell));
    let is_sound = out.op(Op::FEq, &[has_fault, zero]);
    let keep = |out: &mut oribi_ir::Builder| {
        out.call_service(slot, &[&args[..], &computed].concat(), 0);
        []
    };
    out.if_else(is_sound, Hint::None, keep, |_| []);
    let results = merge(&mut out, &answer[1..], &computed);
    out.finish(&results)
}

/// Given arguments, it answers whether it knows them, and their results. Given both, it keeps them.
#[derive(Clone)]
struct Memo {
    hash: Hash,
    arguments: usize,
    results: usize,
    /// If there are any, just these keys are kept.
    admitted: Option<Arc<Layout>>,
    /// Made at the first call, so that binding stays cheap.
    table: Arc<OnceLock<Table>>,
}

impl Service for Memo {
    fn call(&self, points: usize, args: &[f64], answers: &mut [f64]) -> Result<(), String> {
        let table = self.table.get_or_init(|| Table::new(self.hash, self.arguments, self.results));
        let mut words = [0; MAX_WORDS];
        for point in 0..points {
            let given = args[point..].iter().step_by(points);
            words.iter_mut().zip(given).for_each(|(word, value)| *word = value.to_bits());
            let (key, results) =
                words[..self.arguments + self.results].split_at_mut(self.arguments);
            if !answers.is_empty() {
                answers[point] = table.get(key, results).into();
                let rows = answers[points + point..].iter_mut().step_by(points);
                rows.zip(results).for_each(|(answer, bits)| *answer = f64::from_bits(*bits));
            } else if self.admitted.as_ref().is_none_or(|layout| {
                layout.keys.get(&self.hash.place(key)).is_some_and(|admitted| admitted == key)
            }) {
                table.insert(key, results);
            }
        }
        Ok(())
    }

    fn renewed(&self) -> Option<Arc<dyn Service>> {
        Some(Arc::new(Memo { table: Arc::default(), ..self.clone() }))
    }
}
