//! Fields in the host's memory.

#![allow(unsafe_code)]

use crate::region::{Index, Region, dense_strides};
use crate::source::{Nodes, Piecing, Source};
use crate::{Error, MAX_AXES};
use std::sync::Arc;

/// One field's values, as floats or doubles with any strides.
#[derive(Clone)]
pub struct HostArray {
    address: usize,
    pub(crate) is_double: bool,
    pub(crate) shape: Index,
    strides: [isize; MAX_AXES],
    _owner: Arc<dyn Send + Sync>,
}

impl HostArray {
    /// The node `(i, j, ..)` lies `i * strides[0] + j * strides[1] + ..` bytes after `first`.
    ///
    /// # Safety
    ///
    /// For every node within `shape`, that place must hold a float, or a
    /// double if `is_double`, and stay readable for as long as `owner` is kept.
    pub unsafe fn new(
        first: *const u8,
        is_double: bool,
        shape: &[usize],
        strides: &[isize],
        owner: Arc<dyn Send + Sync>,
    ) -> HostArray {
        let strides = std::array::from_fn(|d| strides.get(d).copied().unwrap_or(0));
        let shape = std::array::from_fn(|d| shape.get(d).copied().unwrap_or(1));
        HostArray { address: first.expose_provenance(), is_double, shape, strides, _owner: owner }
    }

    /// Doubles that run along axis 0 first, for a grid of this shape.
    pub fn dense(values: Vec<f64>, shape: &[usize]) -> HostArray {
        let shape = std::array::from_fn(|d| shape.get(d).copied().unwrap_or(1));
        assert_eq!(values.len(), Region::whole(shape).count(), "the values do not fill the shape");
        HostArray {
            address: values.as_ptr().expose_provenance(),
            is_double: true,
            shape,
            strides: dense_strides(shape, size_of::<f64>()).map(|stride| stride as isize),
            _owner: Arc::new(values),
        }
    }

    fn rows<T: Into<f64>>(&self, nodes: &mut Nodes, field: usize) {
        let region = nodes.region;
        for row in region.rows() {
            let offset: isize = row.iter().zip(self.strides).map(|(&i, s)| i as isize * s).sum();
            let values = (0..region.shape()[0] as isize).map(|i| {
                let address = self.address.wrapping_add_signed(offset + i * self.strides[0]);
                // SAFETY: the region lies in the grid, which has our shape, so `new` was promised a value here.
                unsafe { std::ptr::with_exposed_provenance::<T>(address).read_unaligned() }.into()
            });
            nodes.set_row(row, field, values);
        }
    }
}

impl Source for HostArray {
    fn pieces(&self) -> Option<Piecing> {
        None
    }

    fn read(&self, nodes: &mut Nodes, first: usize) -> Result<(), Error> {
        if self.is_double {
            self.rows::<f64>(nodes, first);
        } else {
            self.rows::<f32>(nodes, first);
        }
        Ok(())
    }
}
