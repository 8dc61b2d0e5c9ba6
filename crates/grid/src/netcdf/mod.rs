//! Grids in NetCDF files. The `netcdf-reader` and `hdf5-reader` crates parse the headers and decode
//! the chunks. Data that lies plainly in the file is read here, in large runs.

mod column;
mod file;
mod variable;

use crate::grid::checked_shape;
use crate::region::{Index, Region, dense_strides, dot};
use crate::source::{Format, Nodes, Source, value_of};
use crate::{Attributes, Axis, Error, Grid, MAX_AXES, MAX_FIELDS};
use column::Column;
use file::{File, Paged};
use hdf5_reader::messages::HdfMessage;
use hdf5_reader::messages::layout::DataLayout;
use hdf5_reader::{Dataset, Hdf5File, OpenOptions};
use netcdf_reader::{NcFile, NcGroup, NcType, NcVariable};
use std::path::Path;
use std::sync::Arc;
use variable::{Storage, Variable};

/// A chunk is decompressed in memory as a whole.
const MAX_CHUNK_BYTES: usize = 1 << 30;
const MAX_ELEMENT_BYTES: usize = 1 << 16;

struct Opened<'a> {
    path: &'a Path,
    file: Arc<File>,
    root: &'a NcGroup,
    hdf5: Option<Hdf5File>,
    attributes: Attributes,
}

pub fn open(path: &Path, name: &str, attributes: Attributes) -> Result<Grid, Error> {
    let shown = path.display();
    let file = File::open(path).map_err(|error| format!("cannot open {shown}: {error}"))?;
    let unreadable = |error: netcdf_reader::Error| match error {
        netcdf_reader::Error::InvalidMagic => format!("{shown} is not a NetCDF file"),
        netcdf_reader::Error::UnexpectedEof { .. } => truncated(path, &file),
        _ if file.fell_short() => truncated(path, &file),
        _ => format!("cannot read {shown}, which may be damaged or truncated: {error}"),
    };
    let paged = Paged::new(&file);
    let netcdf = NcFile::from_storage(paged.clone()).map_err(unreadable)?;
    let options =
        OpenOptions::default().with_chunk_cache_bytes(0).with_max_chunk_bytes(MAX_CHUNK_BYTES);
    let hdf5 =
        netcdf.as_classic().is_none().then(|| Hdf5File::from_storage_with_options(paged, options));
    let hdf5 = hdf5.transpose().map_err(|error| unreadable(error.into()))?;
    if hdf5.as_ref().is_some_and(|hdf5| hdf5.superblock().eof_address > file.length) {
        return Err(truncated(path, &file));
    }
    let root = netcdf.root_group().map_err(unreadable)?;
    Opened { path, file, root, hdf5, attributes }.grid(name.trim_start_matches('/'))
}

fn truncated(path: &Path, file: &File) -> Error {
    format!("{} is truncated: it ends after {} bytes", path.display(), file.length)
}

impl Opened<'_> {
    fn grid(&self, name: &str) -> Result<Grid, Error> {
        let Some(header) = self.root.variable(name) else {
            let known = variable_names(self.root, "");
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(format!(
                "{} has no variable `{name}`; it has {known}",
                self.path.display()
            ));
        };
        let variable = self.variable(name, header)?;
        let dimensions = header.dimensions().iter().rev().zip(variable.shape);
        let axes = dimensions.map(|(dimension, nodes)| self.axis(name, &dimension.name, nodes));
        let fields = variable.columns.iter().map(Column::field).collect();
        Grid::new(
            variable.title.clone(),
            axes.collect::<Result<_, _>>()?,
            fields,
            Arc::new(variable),
        )
    }

    /// The coordinates are the variable named like the dimension, in the nearest group around `user`.
    /// Without one they count from zero.
    fn axis(&self, user: &str, dimension: &str, nodes: usize) -> Result<Axis, Error> {
        let groups = user.rmatch_indices('/').map(|(slash, _)| &user[..=slash]).chain([""]);
        let found = groups.map(|group| format!("{group}{dimension}")).find_map(|name| {
            let header = self.root.variable(&name)?;
            (header.shape() == [nodes as u64]
                && !matches!(header.dtype(), NcType::Char | NcType::String))
            .then_some((name, header))
        });
        let Some((name, header)) = found else {
            return Ok(Axis::new(dimension, (0..nodes).map(|node| node as f64).collect()));
        };
        let mut variable = self.variable(&name, header)?;
        variable.columns.truncate(1);
        let format = Format { fields: 1, is_double: true };
        let mut read = Nodes::new(Region::whole(variable.shape), format);
        variable.read(&mut read, 0)?;
        let field = variable.columns[0].field();
        let (scale, offset) = field.packing.unwrap_or((1.0, 0.0));
        let coordinates = read.units.chunks(2).map(|units| value_of(units) * scale + offset);
        let axis = Axis::new(dimension, coordinates.collect());
        Ok(if field.is_float { axis.rounded_to_floats() } else { axis })
    }

    fn variable(&self, name: &str, header: &NcVariable) -> Result<Variable, Error> {
        let title = format!("`{name}` in {}", self.path.display());
        let damaged = |cause: &dyn std::fmt::Display| format!("cannot read {title}: {cause}");
        let dataset = self.hdf5.as_ref().map(|hdf5| dataset(hdf5, name, header)).transpose();
        let dataset = dataset.map_err(|error| damaged(&error))?;

        let mut columns = Vec::new();
        match &dataset {
            Some(dataset) => {
                Column::collect(dataset.dtype(), header.name(), false, 0, &mut columns)
            }
            None => columns.extend(Column::classic(header)),
        }
        let element_size = match &dataset {
            Some(dataset) => dataset.raw_element_size().map_err(|error| damaged(&error))?,
            None => header.dtype().size().map_err(|error| damaged(&error))?,
        };
        if columns.is_empty() {
            return Err(format!("{title} holds no numbers"));
        } else if columns.len() > MAX_FIELDS || element_size > MAX_ELEMENT_BYTES {
            let limits = format!("{MAX_FIELDS} fields or {MAX_ELEMENT_BYTES} bytes");
            return Err(format!("an element of {title} has more than {limits}"));
        } else if !columns.iter().all(|column| column.fits(element_size)) {
            return Err(damaged(&"a field lies outside its element"));
        }
        if self.attributes == Attributes::Honoured {
            // A compound's fill value is one whole element.
            let fill = dataset.as_ref().and_then(|dataset| dataset.fill_value()?.value.as_ref());
            let is_compound = matches!(header.dtype(), NcType::Compound { .. });
            let fill = fill.filter(|fill| {
                is_compound
                    && fill.len() == element_size
                    && header.attribute("_FillValue").is_some()
            });
            for column in &mut columns {
                column.honour(header).map_err(|cause| format!("{title} {cause}"))?;
                column.missing.extend(fill.map(|fill| column.stored(fill)));
            }
        } else {
            columns.iter_mut().for_each(|column| column.ignore(header));
        }

        let lengths: Vec<_> =
            header.dimensions().iter().rev().map(|d| (&*d.name, d.size)).collect();
        let shape = checked_shape(&title, &lengths, columns.len())?;
        let strides = dense_strides(shape, element_size);
        let storage = match self.hdf5.as_ref().zip(dataset) {
            Some((hdf5, dataset)) => hdf5_storage(hdf5, dataset, strides, element_size),
            None => self.classic_storage(header, strides),
        };
        let storage = storage.map_err(|cause| damaged(&cause))?;
        let span = |strides| dot(shape.map(|nodes| nodes - 1), strides) + element_size;
        match &storage {
            Storage::Plain { offset, strides } => {
                let end = offset.saturating_add(span(*strides) as u64);
                if end > self.file.length {
                    let truncated = truncated(self.path, &self.file);
                    return Err(format!("{truncated}, but `{name}` needs {end}"));
                }
            }
            Storage::Compact { bytes, .. } if bytes.len() < span(strides) => {
                return Err(damaged(&"its data is too short"));
            }
            _ => {}
        }
        Ok(Variable { title, file: self.file.clone(), shape, element_size, columns, storage })
    }

    fn classic_storage(&self, header: &NcVariable, mut strides: Index) -> Result<Storage, String> {
        if header.is_record_var {
            let record = netcdf_reader::classic::data::compute_record_stride(&self.root.variables);
            let record = record.map_err(|error| error.to_string())?.min(self.file.length);
            let slowest = &mut strides[header.ndim() - 1];
            *slowest = (record as usize).max(*slowest);
        }
        Ok(Storage::Plain { offset: header.data_offset, strides })
    }
}

fn dataset(
    hdf5: &Hdf5File,
    name: &str,
    header: &NcVariable,
) -> hdf5_reader::error::Result<Dataset> {
    let dataset = hdf5.dataset(name)?;
    // Another variable may have made an unlimited dimension longer than this one was written.
    if dataset.shape() == header.shape() {
        Ok(dataset)
    } else {
        dataset.with_padded_shape(&header.shape())
    }
}

fn hdf5_storage(
    hdf5: &Hdf5File,
    dataset: Dataset,
    strides: Index,
    element_size: usize,
) -> Result<Storage, String> {
    let header = hdf5.get_or_parse_header(dataset.address()).map_err(|error| error.to_string())?;
    let layout = header.messages.iter().find_map(|message| match message {
        HdfMessage::DataLayout(message) => Some(&message.layout),
        _ => None,
    });
    let superblock = hdf5.superblock();
    let is_unwritten =
        |address| hdf5_reader::io::Cursor::is_undefined_offset(address, superblock.offset_size);
    match layout {
        Some(DataLayout::Compact { data }) => Ok(Storage::Compact { bytes: data.clone(), strides }),
        Some(&DataLayout::Contiguous { address, .. }) if !is_unwritten(address) => {
            Ok(Storage::Plain { offset: address.saturating_add(superblock.base_address), strides })
        }
        _ => {
            let mut chunk = [1; MAX_AXES];
            let lengths = dataset.chunks().unwrap_or_default();
            chunk.iter_mut().zip(lengths.iter().rev()).for_each(|(nodes, &n)| *nodes = n as usize);
            let bytes =
                chunk.iter().fold(element_size, |bytes, &nodes| bytes.saturating_mul(nodes));
            if !(1..=MAX_CHUNK_BYTES).contains(&bytes) {
                return Err(format!(
                    "its chunks have {bytes} bytes, but the limit is {MAX_CHUNK_BYTES}"
                ));
            }
            Ok(Storage::Chunked { dataset: Box::new(dataset), chunk })
        }
    }
}

fn variable_names(group: &NcGroup, prefix: &str) -> Vec<String> {
    let own = group.variables.iter().map(|variable| format!("`{prefix}{}`", variable.name));
    let inner = |inner: &NcGroup| variable_names(inner, &format!("{prefix}{}/", inner.name));
    own.chain(group.groups.iter().flat_map(inner)).collect()
}
