//! easi's models.

mod cases;
mod files;
mod grids;
mod interface;

use oribi::{Error, Isa, Kernel, Options, Source};
use std::path::PathBuf;
use tempfile::TempDir;

fn parse(text: &str) -> Result<Source, Error> {
    Source::parse_model("test.yaml", text, &Options::new())
}

fn compile(text: &str, options: &str) -> Result<Kernel, Error> {
    let options = options.parse()?;
    Source::parse_model("test.yaml", text, &options)?.function(None)?.compile(&options)
}

fn targets() -> impl Iterator<Item = Isa> {
    Isa::TARGETS.iter().copied().filter(|isa| isa.runs_here())
}

fn at(kernel: &Kernel, point: &[f64]) -> Result<Vec<f64>, Error> {
    let mut outputs = vec![0.0; kernel.outputs().len()];
    kernel.eval_point(point, &mut outputs).map(|()| outputs)
}

#[track_caller]
fn says(text: impl ToString, words: &str) {
    assert!(text.to_string().contains(words), "no {words:?} in\n{}", text.to_string());
}

/// There are exactly as many warnings as words, in their order.
#[track_caller]
fn warns(kernel: &Kernel, words: &[&str]) {
    assert_eq!(kernel.warnings().len(), words.len(), "{:#?}", kernel.warnings());
    kernel.warnings().iter().zip(words).for_each(|(warning, words)| says(warning, words));
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(TempDir::with_prefix("with spaces ").unwrap())
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    fn load(&self, text: &str, options: &str) -> Result<Kernel, Error> {
        Kernel::load(self.write("model.yaml", text), None, &options.parse()?)
    }
}
