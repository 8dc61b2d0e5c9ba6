//! A version that the system's compiler makes, from a user's C or C++ or from the kernel printed as C.

mod library;
mod process;

use crate::Result;
use library::Library;
use oribi_ir::{Module, print_c};
use oribi_runtime::Foreign;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub const DEFAULT_FLAGS: &str = "-O3 -march=native -fno-math-errno";
const DEFAULT_SECONDS: u32 = 60;
const ENTRY: &std::ffi::CStr = c"oribi_batch_entry";

/// Passes of LLVM that work together. Searching over these is far quicker than over single passes.
pub const CLUSTERS: &[(&str, &str)] = &[
    ("simplify", "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>)"),
    ("inline", "cgscc(inline),globaldce"),
    ("scalar", "function(reassociate,gvn,sccp,jump-threading,dse,adce)"),
    ("loops", "function(loop-simplify,lcssa,loop-mssa(loop-rotate,licm),loop(indvars))"),
    ("vectorise", "function(inject-tli-mappings,loop-vectorize,slp-vectorizer,vector-combine)"),
    ("unroll", "function(loop-unroll)"),
];

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub program: Option<String>,
    pub flags: Option<Vec<String>>,
    /// A file with a function of the kernel's name, to stand for the kernel.
    pub source: Option<PathBuf>,
    /// Pipelines from [`CLUSTERS`], in place of the compiler's own optimisation.
    pub clusters: Vec<&'static str>,
    pub threads: Option<u32>,
    pub binding: Option<&'static str>,
    pub seconds: Option<u32>,
}

impl Recipe {
    /// Starts `program`, and loads what it makes of a function. That is unloaded when dropped.
    pub fn build(
        &self,
        program: &str,
        module: &Module,
        function: usize,
        name: &str,
    ) -> Result<Arc<dyn Foreign>> {
        let deadline =
            Instant::now() + Duration::from_secs(self.seconds.unwrap_or(DEFAULT_SECONDS).into());
        let folder = tempfile::Builder::new()
            .prefix("oribi-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir()
            .map_err(|cause| format!("cannot make a temporary folder: {cause}"))?;
        let mut flags = self
            .flags
            .clone()
            .unwrap_or_else(|| DEFAULT_FLAGS.split(' ').map(Into::into).collect());
        flags.extend(["-fPIC", "-fwrapv", "-fno-semantic-interposition"].map(Into::into));
        flags.push(if self.threads.is_some() { "-fopenmp" } else { "-fopenmp-simd" }.into());

        // A user's file comes in by an argument, so that its name need not be spelt as C.
        let (mut text, name, mut reading) = match &self.source {
            None => (print_c(module, function, "kernel"), "kernel", Vec::new()),
            Some(path) => {
                let path = path
                    .canonicalize()
                    .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
                (
                    String::new(),
                    name,
                    vec!["-include".to_owned(), path.to_string_lossy().into_owned()],
                )
            }
        };
        let func = &module.funcs[function];
        text += &self.entry(name, func.params.len(), func.outputs().len());
        let is_c =
            self.source.as_ref().is_none_or(|path| path.extension().is_some_and(|it| it == "c"));
        let file = if is_c { "version.c" } else { "version.cpp" };
        fs::write(folder.path().join(file), text)
            .map_err(|cause| format!("cannot write {file}: {cause}"))?;
        reading.push(file.to_owned());

        let start = |program: &str, given: &[String], own: &[&str]| {
            let args = given.iter().map(String::as_str).chain(own.iter().copied());
            process::run(program, args, folder.path(), deadline)
        };
        let mut linking = vec!["-shared", "-Wl,-z,defs", "-o", "version.so", "-lm"];
        linking.extend((!is_c).then_some("-lstdc++"));
        if self.clusters.is_empty() {
            start(program, &[flags, reading].concat(), &linking)?;
        } else {
            let optimiser = optimiser_beside(program)?;
            flags.extend(["-Xclang", "-disable-llvm-passes"].map(Into::into));
            start(
                program,
                &[&flags[..], &reading].concat(),
                &["-c", "-emit-llvm", "-o", "plain.bc"],
            )?;
            let passes = format!("-passes={}", self.clusters.join(","));
            start(&optimiser, &[passes], &["plain.bc", "-o", "version.bc"])?;
            flags.push("version.bc".to_owned());
            start(program, &flags, &linking)?;
        }
        Ok(Arc::new(Library::load(&folder.path().join("version.so"), ENTRY)?))
    }

    /// The loop over points. The function returns one output, or stores several through pointers.
    fn entry(&self, name: &str, inputs: usize, outputs: usize) -> String {
        let mut arrays: String = (0..inputs)
            .map(|k| format!("    const double *oribi_x{k} = oribi_in[{k}];\n"))
            .collect();
        arrays.extend((0..outputs).map(|k| format!("    double *oribi_y{k} = oribi_out[{k}];\n")));
        let mut args: Vec<_> = (0..inputs).map(|k| format!("oribi_x{k}[oribi_i]")).collect();
        args.extend((0..outputs).filter(|_| outputs > 1).map(|k| format!("&oribi_y{k}[oribi_i]")));
        let (target, args) =
            (if outputs == 1 { "oribi_y0[oribi_i] = " } else { "" }, args.join(", "));
        let binding =
            self.binding.map_or(String::new(), |binding| format!(" proc_bind({binding})"));
        let pragma = self.threads.map_or("simd".to_owned(), |threads| {
            format!("parallel for simd num_threads({threads}){binding} if(oribi_end - oribi_start > 8192)")
        });
        format!(
            "\n#ifdef __cplusplus\nextern \"C\"\n#endif\n__attribute__((visibility(\"default\")))\n\
             void {}(long oribi_start, long oribi_end, const double *const *oribi_in, double *const *oribi_out)\n\
             {{\n{arrays}#pragma omp {pragma}\n    \
             for (long oribi_i = oribi_start / 8; oribi_i < oribi_end / 8; oribi_i++) {target}{name}({args});\n}}\n",
            ENTRY.to_string_lossy()
        )
    }
}

pub fn is_clang(program: &str) -> bool {
    optimiser_beside(program).is_ok()
}

/// `opt-19` for `clang-19` or `clang++-19`.
fn optimiser_beside(program: &str) -> Result<String> {
    let path = Path::new(program);
    let suffix = path.file_name().and_then(|name| name.to_str()?.strip_prefix("clang"));
    let suffix = suffix.ok_or_else(|| format!("`llvm_passes` needs clang, not {program}"))?;
    Ok(path
        .with_file_name(format!("opt{}", suffix.trim_start_matches('+')))
        .to_string_lossy()
        .into_owned())
}
