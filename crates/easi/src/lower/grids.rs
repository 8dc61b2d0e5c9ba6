//! Look-ups in `!ASAGI` and `!SCECFile` grids.

use super::{Lowering, Values, reduce};
use crate::Alerts;
use crate::component::{Component, Gridded};
use crate::report::error;
use oribi_grid::{Dialect, Outside, Sampler};
use oribi_ir::{Bound, Hint, Op, Service, Type, Value};
use oribi_lang::{Diagnostic, Span};
use std::collections::hash_map::Entry;
use std::sync::Arc;

impl Lowering<'_> {
    /// Gives the key of the grid's sampler, which all its uses share.
    fn sampler(&mut self, component: &Component, grid: &Gridded) -> Result<usize, Box<Diagnostic>> {
        let key = std::ptr::from_ref(component).addr();
        if let Entry::Vacant(entry) = self.samplers.entry(key) {
            let bindings = &mut self.module.bindings;
            let sampler =
                Sampler::new(&grid.grid, grid.interpolation, Dialect::Easi, self.cache, bindings);
            entry.insert(sampler.map_err(|cause| error(component.span, cause))?);
        }
        Ok(key)
    }

    pub(super) fn grid_contains(
        &mut self,
        component: &Component,
        grid: &Gridded,
        point: &[Value],
    ) -> Result<Value, Box<Diagnostic>> {
        let key = self.sampler(component, grid)?;
        Ok(self.samplers[&key].contains(&mut self.b, point))
    }

    #[inline(never)]
    pub(super) fn grid(
        &mut self,
        component: &Component,
        grid: &Gridded,
        point: &[Value],
        is_needed: &[bool],
    ) -> Values {
        let key = self.sampler(component, grid)?;
        let (b, axes) = (&mut self.b, Vec::from_iter(0..point.len()));
        let (mut outputs, mut are_numbers) = (vec![b.f64(f64::NAN); grid.fields.len()], Vec::new());
        for (output, field) in grid.fields.iter().enumerate() {
            if let Some(field) = field.filter(|_| is_needed[output]) {
                let look_up = self.samplers[&key].function(field, Outside::Clamp, &axes);
                outputs[output] = b.invoke(self.module.funcs.len() as u32, Type::F64, point);
                self.module.funcs.push(look_up);
                are_numbers.push(b.op(Op::FEq, &[outputs[output]; 2]));
            }
        }
        if let Some(are_numbers) = reduce(b, Op::And, are_numbers) {
            let slot = self.module.bindings.len() as u32;
            let (span, alerts) = (component.span, self.model.alerts.clone());
            self.module.bindings.push(Bound::Service(Arc::new(Hole {
                span,
                alerts,
                axes: axes.len(),
            })));
            b.begin_if(are_numbers, Hint::Likely);
            b.op(Op::Else, &[]);
            b.call_service(slot, point, 0);
            b.op(Op::End, &[]);
        }
        Ok(outputs)
    }
}

/// Hears of the points at which a grid gives NaN. A file may be too large to search for them beforehand.
struct Hole {
    span: Span,
    alerts: Arc<Alerts>,
    axes: usize,
}

impl Service for Hole {
    fn call(&self, points: usize, args: &[f64], _: &mut [f64]) -> Result<(), String> {
        let coordinates =
            |point: usize| (0..self.axes).map(move |axis| args[axis * points + point]);
        if let Some(point) = (0..points).find(|&point| !coordinates(point).any(f64::is_nan)) {
            self.alerts.raise(self.span, || {
                let at = Vec::from_iter(coordinates(point));
                format!("this grid gives NaN at {at:?}: a node that is NaN spoils the cells around it, even at weight zero")
            });
        }
        Ok(())
    }
}
