//! A function to measure, in each language, with the ranges of its parameters.

use anyhow::{Context, Result, anyhow, ensure};
use oribi::{Kernel, Options, Source};
use oribi_ir::{Module, print_c};
use oribi_lang::Dialect;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// By the name of the file, and then of the parameter.
type Ranges = HashMap<String, HashMap<String, [f64; 2]>>;

pub struct Case {
    /// The file's name, without its ending.
    pub name: String,
    pub text: String,
    pub function: String,
    /// The front end's unoptimised IR, and the function's place in it.
    pub module: Module,
    pub index: usize,
    /// One for each parameter.
    pub ranges: Vec<[f64; 2]>,
    pub outputs: usize,
    /// Defines the C function `c_name`.
    pub c: String,
    pub c_name: String,
    /// A chunk that returns the function.
    pub lua: Option<String>,
}

/// One case for each source file: its function of the same name, or else its last.
pub fn load_folder(folder: &Path) -> Result<Vec<Case>> {
    let ranges_path = folder.join("ranges.json");
    let ranges: Ranges = match read_if_present(&ranges_path)? {
        Some(text) => serde_json::from_str(&text).with_context(|| cannot_read(&ranges_path))?,
        None => Ranges::new(),
    };
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| cannot_read(folder))? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|end| end == "oribi" || end == "impala"));
    paths.sort();
    ensure!(!paths.is_empty(), "{} has no .oribi or .impala file", folder.display());
    paths.iter().map(|path| Case::load(path, &ranges)).collect()
}

impl Case {
    fn load(path: &Path, ranges: &Ranges) -> Result<Case> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let text = fs::read_to_string(path).with_context(|| cannot_read(path))?;
        let source = Source::parse(&path.to_string_lossy(), &text)?;
        let functions: Vec<_> = source.functions().collect();
        let index = functions.iter().position(|f| f.name() == name).unwrap_or(functions.len() - 1);
        let function = functions[index];
        let module = oribi_lang::compile(&text, Dialect::Oribi)
            .map_err(|errors| anyhow!("{}: {}", path.display(), errors[0].message))?
            .module;

        let range = |param: &String| match ranges.get(&name) {
            None => Ok([0.0, 1.0]),
            Some(given) => (given.get(param).copied())
                .with_context(|| format!("ranges.json has no range for `{param}` of `{name}`")),
        };
        // The source's own name may mean something else in C, as `y0` and `gamma` do.
        let (c, c_name) = match read_if_present(&path.with_extension("c"))? {
            Some(written) => (written, function.name().to_owned()),
            None => {
                let c_name =
                    format!("oribi_{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
                (print_c(&module, index, &c_name), c_name)
            }
        };
        Ok(Case {
            ranges: function.inputs().iter().map(range).collect::<Result<_>>()?,
            lua: read_if_present(&path.with_extension("lua"))?,
            function: function.name().to_owned(),
            outputs: function.outputs().len(),
            name,
            text,
            module,
            index,
            c,
            c_name,
        })
    }

    /// Fails where the interpreter would run in place of machine code.
    pub fn compile(&self, options: &Options) -> Result<Kernel> {
        let kernel = Kernel::compile(&self.text, Some(&self.function), options)?;
        match kernel.fallback() {
            Some(reason) => Err(anyhow!("`{}` would be interpreted: {reason}", self.name)),
            None => Ok(kernel),
        }
    }
}

fn read_if_present(path: &Path) -> Result<Option<String>> {
    path.exists().then(|| fs::read_to_string(path).with_context(|| cannot_read(path))).transpose()
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
