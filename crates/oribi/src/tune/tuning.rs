//! What goes into a search, and what comes out.

use super::refusal;
use crate::{Diagnostic, Error, ErrorKind, Function, Isa, Options, Source, read_text};
use oribi_runtime::with_default_fp;
use oribi_tune::{Knobs, file, strategy};
use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// What [`Kernel::tune`](crate::Kernel::tune) may try, and what it aims at. By default that is the
/// fastest version with the bits of `strict`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Strategy {
    pub(super) plan: strategy::Strategy,
    pub(super) allows_compiler: bool,
}

impl Strategy {
    /// The default.
    pub fn new() -> Strategy {
        Strategy::default()
    }

    /// Reads a strategy file.
    pub fn load(path: impl AsRef<Path>) -> Result<Strategy, Error> {
        let (path, text) = (path.as_ref(), read_text(path.as_ref())?);
        let plan =
            with_default_fp(|| strategy::Strategy::parse(&text, path.parent().unwrap_or(path)));
        Ok(Strategy { plan: plan.map_err(|cause| in_file(path, cause))?, allows_compiler: false })
    }

    /// Limits the largest difference from `strict`, over the largest magnitude of that output.
    pub fn max_error(mut self, limit: f64) -> Strategy {
        self.plan.goal = self.plan.goal.with_max_error(limit);
        self
    }

    /// About how long the search may take. The default is 8 seconds.
    pub fn seconds(mut self, seconds: f64) -> Strategy {
        self.plan.seconds = seconds;
        self
    }

    /// Whether the search may start the compilers that a strategy file names.
    pub fn allow_compiler(self, allows_compiler: bool) -> Strategy {
        Strategy { allows_compiler, ..self }
    }
}

/// The versions that a search has found. It displays as the text of a tuning file, which the option
/// [`tuned`](Options::tuned) reads.
#[derive(Clone, Debug)]
pub struct Tuning(pub(super) file::Tuning, pub(super) Log);

/// What a search knows and its file does not.
#[derive(Clone, Debug, Default)]
pub(super) struct Log {
    pub tried: Vec<file::Version>,
    pub refused: Vec<(Knobs, String)>,
    pub formats: Option<String>,
}

/// One way to compile a function, as it was measured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Version {
    /// The options that make it, each with its value.
    pub options: Vec<(String, String)>,
    /// The time for one point.
    pub nanoseconds: f64,
    /// The largest difference from `strict`, over the largest magnitude of that output.
    pub error: f64,
}

fn public(version: &file::Version) -> Version {
    let file::Version { options, nanoseconds, error } = version.clone();
    Version { options: options.into_iter().collect(), nanoseconds, error }
}

impl Tuning {
    /// Reads a tuning file.
    pub fn load(path: impl AsRef<Path>) -> Result<Tuning, Error> {
        Loaded::read(path.as_ref()).map(|loaded| loaded.tuning)
    }

    /// The default, and then the front of speed against error from the most accurate on.
    pub fn versions(&self) -> Vec<Version> {
        self.0.versions.iter().map(public).collect()
    }

    /// The position among those of the one that suits the goal best.
    pub fn chosen(&self) -> usize {
        self.0.chosen
    }

    /// The values of an input that the sample spanned. Outside them, nothing is known of the error.
    pub fn range(&self, input: &str) -> Option<RangeInclusive<f64>> {
        self.0.ranges.get(input).map(|&[low, high]| low..=high)
    }

    /// All that the search measured, in order. A file does not keep this.
    pub fn tried(&self) -> Vec<Version> {
        self.1.tried.iter().map(public).collect()
    }

    /// For people to read: why versions could not be built, and the formats of the fixed point that was
    /// tried first. A file does not keep this.
    pub fn notes(&self) -> Vec<String> {
        let refused = self.1.refused.iter().map(|(knobs, reason)| {
            let knobs: Vec<_> =
                knobs.iter().map(|(name, value)| format!("{name}={value}")).collect();
            format!("not built: {}: {reason}", knobs.join(","))
        });
        refused.chain(self.1.formats.clone()).collect()
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_default_fp(|| self.0.to_toml()))
    }
}

/// Of a model, it covers the included files too.
pub(super) fn source_hash(source: &Source) -> String {
    #[cfg(feature = "easi")]
    if let Some(model) = source.model() {
        return file::source_hash(&model.whole_text());
    }
    file::source_hash(source.text())
}

/// The knobs without a target that this processor lacks.
pub(super) fn portable(knobs: &Knobs) -> Knobs {
    let mut knobs = knobs.clone();
    knobs.retain(|name, value| name != "isa" || value.parse().map_or(true, Isa::runs_here));
    knobs
}

pub(super) fn in_file(path: &Path, cause: String) -> Error {
    Error::new(ErrorKind::File, format!("{}: {cause}", path.display()))
}

/// A tuning file that has been read.
pub(crate) struct Loaded {
    path: PathBuf,
    text: String,
    pub(super) tuning: Tuning,
}

impl Loaded {
    pub fn read(path: &Path) -> Result<Loaded, Error> {
        let text = read_text(path)?;
        let tuning =
            with_default_fp(|| file::Tuning::parse(&text)).map_err(|cause| in_file(path, cause))?;
        Ok(Loaded { path: path.to_owned(), text, tuning: Tuning(tuning, Log::default()) })
    }

    /// `options` with the knobs of the chosen version, in place of any that change results.
    pub fn apply(&self, options: Options) -> Result<Options, Error> {
        let mut knobs = portable(&self.tuning.0.versions[self.tuning.0.chosen].options);
        knobs.retain(|name, _| name != "isa" || !options.sets_isa());
        options
            .without_knobs()
            .with_knobs(&knobs)
            .map_err(|cause| in_file(&self.path, cause.to_string()))
    }

    /// Refuses a file that was made for something else, and warns of another processor.
    pub(super) fn check_fit(
        &self,
        function: &Function,
        outputs: &[String],
    ) -> Result<Option<Diagnostic>, Error> {
        let (file, path) = (&self.tuning.0, self.path.to_string_lossy());
        let stale = |what: String| Err(refusal(format!("{path} {what}; run `oribi tune` again")));
        if file.function != function.name() {
            return stale(format!(
                "is for `{}`, not `{}`",
                file.function.escape_debug(),
                function.name()
            ));
        }
        if file.source_hash != source_hash(function.source) {
            return stale(format!("is for another text than {} has now", function.source.name()));
        }
        if let Some(output) = outputs.iter().find(|output| !file.outputs.contains(output)) {
            return stale(format!("knows nothing of the output `{output}`"));
        }
        if let Some(input) =
            function.inputs().iter().find(|input| !file.ranges.contains_key(*input))
        {
            return stale(format!("knows nothing of the input `{input}`"));
        }
        let cpu = file::cpu();
        Ok((file.cpu != cpu).then(|| {
            let start = self.text.find(&file.cpu).unwrap_or_default();
            let end = if start > 0 { start + file.cpu.len() } else { 0 };
            let span = oribi_lang::Span { start: start as u32, end: end as u32 };
            let message =
                format!("tuned on another processor than this {cpu}, where it may be slower");
            Diagnostic::new(
                &oribi_lang::Diagnostic::new(oribi_lang::Kind::Stale, span, message),
                &path,
                &self.text,
            )
        }))
    }

    /// A file starts no program unless the caller's `options` allow it.
    pub(super) fn check_leave(&self, knobs: &Knobs, options: &Options) -> Result<(), Error> {
        match knobs.get("compiler") {
            Some(program) if !options.allows_compiler() => Err(refusal(format!(
                "{} would start the program `{}`; if you trust the file, give the option `allow_compiler=true`",
                self.path.display(),
                program.escape_debug()
            ))),
            _ => Ok(()),
        }
    }
}
