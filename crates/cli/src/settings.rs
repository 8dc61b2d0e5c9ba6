//! `--set`: values for a source's `param`s.

use crate::failure::Result;
use crate::points::{read_array, real, split_name};
use oribi::{DeclarationKind, Kernel, Source};
use std::path::PathBuf;
use std::sync::Arc;

/// One `--set`.
#[derive(Clone)]
pub struct Setting(Vec<(String, Given)>);

#[derive(Clone)]
enum Given {
    Numbers(Vec<f64>),
    File(PathBuf),
}

impl Setting {
    /// Reads `name=@file`, or `name=1,2,3`, after which a comma may lead to further names.
    pub fn parse(text: &str) -> std::result::Result<Setting, String> {
        let (name, values) = split_name(text)?;
        if let Some(path) = values.strip_prefix('@') {
            return Ok(Setting(vec![(name, Given::File(path.into()))]));
        }
        let (mut settings, mut name, mut numbers) = (Vec::new(), name, Vec::new());
        for mut piece in values.split(',') {
            if let (Ok((next, value)), false) = (split_name(piece), numbers.is_empty()) {
                settings.push((
                    std::mem::replace(&mut name, next),
                    Given::Numbers(std::mem::take(&mut numbers)),
                ));
                piece = value;
            }
            numbers.push(match piece.trim() {
                "true" => 1.0,
                "false" => 0.0,
                _ => real(piece)?,
            });
        }
        settings.push((name, Given::Numbers(numbers)));
        Ok(Setting(settings))
    }
}

/// Each name with its values and their shape, which is empty for one number.
pub struct Values(Vec<(String, Arc<[f64]>, Vec<usize>)>);

impl Values {
    pub fn read(settings: &[Setting], source: &Source) -> Result<Values> {
        let read = |(name, given): &(String, Given)| {
            let is_array = source
                .declarations()
                .iter()
                .any(|each| each.name() == name && each.kind() == DeclarationKind::Array);
            let (values, shape) = match given {
                Given::File(path) => read_array(path)?,
                Given::Numbers(numbers) if numbers.len() == 1 && !is_array => {
                    (numbers.clone(), Vec::new())
                }
                Given::Numbers(numbers) => (numbers.clone(), vec![numbers.len()]),
            };
            Ok((name.clone(), values.into(), shape))
        };
        settings.iter().flat_map(|setting| &setting.0).map(read).collect::<Result<_>>().map(Values)
    }

    pub fn bind(&self, kernel: Kernel) -> std::result::Result<Kernel, oribi::Error> {
        self.0.iter().try_fold(kernel, |kernel, (name, values, shape)| match shape[..] {
            [] => kernel.with_param(name, values[0]),
            _ => kernel.with_array(name, values.clone(), shape),
        })
    }
}
