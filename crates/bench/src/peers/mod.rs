//! The peers. Each is C that is built at run time and loaded into this process, so that building the
//! workspace needs none of them.

mod compiled;
mod lua;
mod products;
mod tcc;

pub use compiled::Compiled;
pub use lua::Lua;
pub use products::{TripleLoop, Xsmm};
pub use tcc::Tcc;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// How to build a peer.
pub struct Recipe {
    /// Names its files, and differs between recipes.
    pub id: &'static str,
    pub compiler: &'static str,
    pub flags: &'static str,
    pub link_flags: &'static str,
    /// The Debian packages that it needs.
    pub packages: &'static str,
}

/// Gives the expected results: IEEE arithmetic in written order, and the C library's functions.
pub const REFERENCE: Recipe = gcc("reference", "-O2 -ffp-contract=off -fno-builtin -fwrapv");
pub const GCC_O2: Recipe = gcc("gcc-O2", "-O2");
/// The faster of a pair is the best ahead-of-time compiler for a function.
pub const BEST: [Recipe; 2] = [
    gcc("gcc", "-O3 -march=native -mprefer-vector-width=512 -ffast-math"),
    clang("clang", "-O3 -march=native -mprefer-vector-width=512 -ffast-math -fveclib=libmvec"),
];
pub const BEST_AVX2: [Recipe; 2] = [
    gcc("gcc-avx2", "-O3 -march=native -mno-avx512f -mprefer-vector-width=256 -ffast-math"),
    clang(
        "clang-avx2",
        "-O3 -march=native -mno-avx512f -mprefer-vector-width=256 -ffast-math -fveclib=libmvec",
    ),
];

const fn gcc(id: &'static str, flags: &'static str) -> Recipe {
    Recipe { id, compiler: "gcc", flags, link_flags: "-lmvec -lm", packages: "gcc libc6-dev" }
}

const fn clang(id: &'static str, flags: &'static str) -> Recipe {
    Recipe { compiler: "clang-19", packages: "clang-19", ..gcc(id, flags) }
}

/// The folder in which peers are built.
pub struct Workshop {
    folder: PathBuf,
    /// Numbers the files, because the loader would not load a second library from the same path.
    builds: Cell<usize>,
    _temporary: Option<TempDir>,
}

impl Workshop {
    pub fn new(keep: Option<&Path>) -> Result<Workshop> {
        let (folder, temporary) = match keep {
            Some(folder) => (std::path::absolute(folder)?, None),
            None => tempfile::tempdir().map(|made| (made.path().to_owned(), Some(made)))?,
        };
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Workshop { folder, builds: Cell::new(0), _temporary: temporary })
    }

    /// Builds C text as a shared library, and loads it.
    pub fn build(&self, recipe: &Recipe, text: &str) -> Result<Shared> {
        let stem = format!("{}-{}", self.builds.replace(self.builds.get() + 1), recipe.id);
        let [source, object, library] =
            ["c", "o", "so"].map(|end| self.folder.join(format!("{stem}.{end}")));
        fs::write(&source, text).with_context(|| format!("cannot write {}", source.display()))?;

        let mut compile = Command::new(recipe.compiler);
        compile.args(recipe.flags.split_whitespace());
        compile.args(["-fPIC", "-fno-semantic-interposition", "-fno-plt", "-c", "-o"]);
        // Linked with -ffast-math, the library would turn on flush-to-zero for the whole process.
        let mut link = Command::new(recipe.compiler);
        link.args(["-shared", "-Wl,-z,defs", "-o"]).args([&library, &object]);
        run(compile.args([&object, &source]))
            .and_then(|()| run(link.args(recipe.link_flags.split_whitespace())))
            .with_context(|| {
                format!(
                    "cannot build the peer `{}`, which on Debian needs {}",
                    recipe.id, recipe.packages
                )
            })?;
        // SAFETY: the library is the benchmark's own, and has no initialisers.
        Ok(Shared(unsafe { Library::new(&library) }?))
    }
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(
        output.status.success(),
        "{program} says:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

/// A loaded library.
pub struct Shared(Library);

impl Shared {
    /// # Safety
    /// `T` is the symbol's pointer type, and is not used after the library is dropped.
    pub unsafe fn get<T: Copy>(&self, symbol: &str) -> Result<T> {
        // SAFETY: the caller's promise.
        Ok(*unsafe { self.0.get::<T>(symbol.as_bytes()) }?)
    }
}
