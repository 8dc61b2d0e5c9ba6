//! Checked source text, and the functions in it.

use crate::error::list;
use crate::grids::Grids;
use crate::kernel::About;
use crate::model::Model;
use crate::origin::Origin;
#[cfg(feature = "tune")]
use crate::tune::Rewriting;
use crate::{Declaration, Diagnostic, Error, ErrorKind, Isa, Kernel, Math, Options, unknown_name};
use oribi_ir::{Func, Module};
use oribi_lang::Dialect;
use oribi_runtime::{Config, Program, listing, with_default_fp};
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// A text that has been read and found free of errors.
///
/// ```
/// use oribi::{Options, Source};
///
/// let source = Source::parse("rock.oribi", "rho(z) { return 2670; } mu(z) { return rho(z) * 3464^2; }")?;
/// for function in source.functions() {
///     let kernel = function.compile(&Options::new())?;
///     assert_eq!(kernel.inputs(), ["z"]);
/// }
/// # Ok::<(), oribi::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) grids: Grids,
    pub(crate) program: Arc<oribi_lang::Program>,
    pub(crate) origin: Arc<Origin>,
    /// The positions of the declarations that specialising has fixed.
    pub(crate) fixed: Vec<usize>,
    #[cfg(feature = "tune")]
    pub(crate) rewriting: Option<Arc<Rewriting>>,
}

impl Source {
    /// Checks a text. Messages call it `name`, and the paths of its grids start at the folder of that name.
    pub fn parse(name: &str, text: &str) -> Result<Source, Error> {
        Source::parse_as(Dialect::Oribi, name, text)
    }

    /// As [`Source::parse`], for text written against ImpalaJIT: `f(double x)` has two parameters,
    /// and a final line comment may swallow the closing brace.
    pub fn parse_impalajit(name: &str, text: &str) -> Result<Source, Error> {
        Source::parse_as(Dialect::Impala, name, text)
    }

    fn parse_as(dialect: Dialect, name: &str, text: &str) -> Result<Source, Error> {
        let locate = |found: &oribi_lang::Diagnostic| Diagnostic::new(found, name, text);
        with_default_fp(|| match oribi_lang::compile(text, dialect) {
            Ok(program) => {
                let source = Source::from_program(dialect, name, text, program);
                Ok(Source { grids: Grids::open(&source)?, ..source })
            }
            Err(errors) => Err(Error::in_source(errors.iter().map(locate).collect())),
        })
    }

    /// What any front end has made of a text, into which its spans point.
    pub(crate) fn from_program(
        dialect: Dialect,
        name: &str,
        text: &str,
        mut program: oribi_lang::Program,
    ) -> Source {
        let locate = |found: &oribi_lang::Diagnostic| Diagnostic::new(found, name, text);
        let origin = Origin {
            name: name.to_owned(),
            text: text.to_owned(),
            dialect,
            faults: std::mem::take(&mut program.faults),
            declarations: program.declarations.iter().cloned().map(Declaration).collect(),
            warnings: program.warnings.iter().map(locate).collect(),
            model: None,
        };
        Source {
            grids: Grids::default(),
            program: Arc::new(program),
            origin: Arc::new(origin),
            fixed: Vec::new(),
            #[cfg(feature = "tune")]
            rewriting: None,
        }
    }

    /// Checks the text of an easi model, as if it stood in the file `path`, and reads the files that it names.
    ///
    /// The model is the source's one function, and is named like the file. It is checked for the
    /// [inputs](Options::inputs) and [axes](Options::true_axes) of `options`, which become its defaults.
    ///
    /// ```
    /// use oribi::{Options, Source};
    ///
    /// let text = "!AffineMap {matrix: {depth: [0, 0, -1]}, translation: {depth: 0}}";
    /// let source = Source::parse_model("depth.yaml", text, &Options::new())?;
    /// let kernel = source.function(None)?.compile(&Options::new())?;
    /// assert_eq!(kernel.inputs(), ["x", "y", "z", "group"]);
    /// # Ok::<(), oribi::Error>(())
    /// ```
    pub fn parse_model(
        path: impl AsRef<Path>,
        text: &str,
        options: &Options,
    ) -> Result<Source, Error> {
        Model::parse(path.as_ref(), text, options)
    }

    /// Reads and checks a file. One that ends in `.yaml` or `.yml` is an easi model.
    pub fn load(path: impl AsRef<Path>) -> Result<Source, Error> {
        Source::load_with(path, &Options::new())
    }

    /// As [`Source::load`], with the options that a model needs for [being checked](Source::parse_model).
    pub fn load_with(path: impl AsRef<Path>, options: &Options) -> Result<Source, Error> {
        let (path, text) = (path.as_ref(), read_text(path.as_ref())?);
        let extension = path.extension().unwrap_or_default();
        if ["yaml", "yml"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            return Source::parse_model(path, &text, options);
        }
        Source::parse(&path.to_string_lossy(), &text)
    }

    /// What it has as an easi model, if it is one.
    #[doc(hidden)]
    pub fn model(&self) -> Option<&Model> {
        self.origin.model.as_ref()
    }

    /// The source to compile in its stead, if `options` give a model another meaning or other outputs.
    fn refit(&self, options: &Options) -> Result<Option<Source>, Error> {
        match self.model() {
            Some(model) => model.refit(options),
            None if options.chosen_inputs().is_none() => Ok(None),
            None => {
                let fault = "the option `inputs` is for easi's models; a function names its own";
                Err(Error::new(ErrorKind::Options, format!("{}: {fault}", self.name())))
            }
        }
    }

    /// What messages call it: for a file, its path.
    pub fn name(&self) -> &str {
        &self.origin.name
    }

    /// The text, as it was given or read.
    pub fn text(&self) -> &str {
        &self.origin.text
    }

    /// What is allowed in the text but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        #[cfg(feature = "tune")]
        if let Some(rewriting) = &self.rewriting {
            return &rewriting.warnings;
        }
        &self.origin.warnings
    }

    /// What it leaves to the host, in written order.
    pub fn declarations(&self) -> &[Declaration] {
        &self.origin.declarations
    }

    /// All functions that a host can call, in written order.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = Function<'_>> + Clone {
        (0..self.program.functions.len()).map(|index| Function { source: self, index })
    }

    /// The function of that name. `None` stands for the only one.
    pub fn function(&self, name: Option<&str>) -> Result<Function<'_>, Error> {
        let mut functions = self.functions();
        let found = match name {
            Some(name) => functions.find(|function| function.name() == name),
            None => functions.next().filter(|_| functions.len() == 0),
        };
        found.ok_or_else(|| {
            let names = self.functions().map(|function| function.name());
            let fault = match name {
                Some(name) => unknown_name("function", name, names),
                None if names.len() == 0 => "there is no function".to_owned(),
                None => format!("there are several functions, so name one: {}", list(names)),
            };
            Error::new(ErrorKind::Options, format!("{}: {fault}", self.origin.name))
        })
    }
}

/// The text of a user's file.
pub fn read_text(path: &Path) -> Result<String, Error> {
    const LIMIT: usize = oribi_lang::MAX_SOURCE_BYTES;
    let name = path.to_string_lossy();
    let mut bytes = Vec::with_capacity(4096);
    File::open(path)
        .and_then(|file| file.take(LIMIT as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::new(ErrorKind::File, format!("cannot read {name}: {cause}")))?;
    if bytes.len() > LIMIT {
        let message = format!("{name} is larger than {} MiB, the limit for a source", LIMIT >> 20);
        return Err(Error::new(ErrorKind::File, message));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// One function of a [`Source`].
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub(crate) source: &'a Source,
    pub(crate) index: usize,
}

/// One of the two ways into a kernel, each of which has its own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// The loop over arrays of points.
    Batch,
    /// The plain function of one point.
    Scalar,
}

/// The code of an entry, for a disassembler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MachineCode {
    /// The target, which is never `Native`.
    pub isa: Isa,
    /// Constants, then instructions.
    pub image: Vec<u8>,
    /// Where in `image` the instructions begin.
    pub text_start: usize,
}

impl<'a> Function<'a> {
    /// The function's name.
    pub fn name(&self) -> &'a str {
        &self.source.program.functions[self.index].name
    }

    /// The names of its parameters, in declared order.
    pub fn inputs(&self) -> &'a [String] {
        &self.source.program.functions[self.index].params
    }

    /// The names of its outputs, in declared order. An unnamed output has the function's name.
    pub fn outputs(&self) -> &'a [String] {
        &self.source.program.functions[self.index].outputs
    }

    /// Whether it declares its outputs, as in `f(x) -> (a, b)`.
    pub fn names_its_outputs(&self) -> bool {
        self.source.program.functions[self.index].names_its_outputs
    }

    /// Compiles it to run on this processor.
    pub fn compile(&self, options: &Options) -> Result<Kernel, Error> {
        let (config, math) = options.resolve()?;
        let source = self.source_for(options)?;
        Function { source: &source, ..*self }.compile_as(config, math, options.chosen_outputs())
    }

    /// Its source, with all that `options` change in it.
    fn source_for(&self, options: &Options) -> Result<Cow<'a, Source>, Error> {
        let source = self.source.refit(options)?.map_or(Cow::Borrowed(self.source), Cow::Owned);
        #[cfg(feature = "tune")]
        let source = Rewriting::source_for(&Function { source: &source, ..*self }, options)?
            .map_or(source, Cow::Owned);
        Ok(source)
    }

    pub(crate) fn compile_as(
        &self,
        config: Config,
        math: Math,
        outputs: Option<&[String]>,
    ) -> Result<Kernel, Error> {
        let module = self.module_with(outputs, &config)?;
        let program = Program::new(&module, self.index, &config).map_err(Error::in_runtime)?;
        #[cfg(feature = "tune")]
        let program = match &self.source.rewriting {
            Some(rewriting) => rewriting.hand_over(self, &module, &config, program)?,
            None => program,
        };
        let mut used = self.source.program.declarations_used_by(self.index);
        used.retain(|position| !self.source.fixed.contains(position));
        let is_required = |&position: &usize| self.source.declarations()[position].is_required();
        let unbound = used.iter().copied().filter(is_required).collect();
        let about = About {
            math,
            name: self.name().to_owned(),
            inputs: self.inputs().to_vec(),
            outputs: outputs.unwrap_or(self.outputs()).to_vec(),
            source: self.source.clone(),
            index: self.index,
            config,
            used,
        };
        Ok(Kernel { program, about: Arc::new(about), unbound })
    }

    /// The optimised intermediate form of an entry, for any target. It is for people to read, and
    /// changes between versions.
    pub fn ir(&self, entry: Entry, options: &Options) -> Result<String, Error> {
        let (config, _) = options.resolve()?;
        let module = self.module(options)?;
        Ok(listing::ir(&module, self.index, &config, entry.to_runtime()))
    }

    /// The machine code of an entry, for any target but the interpreter.
    pub fn machine_code(&self, entry: Entry, options: &Options) -> Result<MachineCode, Error> {
        let (config, _) = options.resolve()?;
        let module = self.module(options)?;
        let code = listing::code(&module, self.index, &config, entry.to_runtime())
            .map_err(Error::in_runtime)?;
        let isa = Isa::from_runtime(config.isa.unwrap_or_else(oribi_runtime::Isa::native));
        Ok(MachineCode { isa, image: code.image, text_start: code.text_start })
    }

    /// The function as C99, before any optimisation. It is called `name`, which must be an identifier. It
    /// returns one output, and stores several through further parameters.
    pub fn c(&self, name: &str, options: &Options) -> Result<String, Error> {
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_word || name.bytes().next().is_none_or(|first| first.is_ascii_digit()) {
            let message = format!("`{}` cannot name a function in C", name.escape_debug());
            return Err(Error::new(ErrorKind::Arguments, message));
        }
        Ok(oribi_ir::print_c(&self.module(options)?, self.index, name))
    }

    /// The module in which this function has just the outputs that are asked for.
    fn module(&self, options: &Options) -> Result<Module, Error> {
        let source = self.source_for(options)?;
        let function = Function { source: &source, ..*self };
        Ok(function.module_with(options.chosen_outputs(), &options.resolve()?.0)?.into_owned())
    }

    pub(crate) fn module_with(
        &self,
        outputs: Option<&[String]>,
        config: &Config,
    ) -> Result<Cow<'a, Module>, Error> {
        #[cfg(feature = "tune")]
        if let Some(rewriting) = self.source.rewriting.as_ref().filter(|it| it.changes_the_module())
        {
            let mut module = self.plain_module(outputs, config)?;
            with_default_fp(|| rewriting.rewrite(self, module.to_mut(), config))?;
            return Ok(module);
        }
        self.plain_module(outputs, config)
    }

    /// The module before any rewriting, with its grids linked.
    pub(crate) fn plain_module(
        &self,
        outputs: Option<&[String]>,
        config: &Config,
    ) -> Result<Cow<'a, Module>, Error> {
        let mut module = Cow::Borrowed(&self.source.program.module);
        if let Some(names) = outputs.filter(|&names| names != self.outputs()) {
            self.keep_outputs(&mut module.to_mut().funcs[self.index], names)?;
        }
        if !self.source.grids.is_empty() {
            let used = self.source.program.declarations_used_by(self.index);
            with_default_fp(|| self.source.grids.link(module.to_mut(), &used, config.grid_cache))?;
        }
        Ok(module)
    }

    fn keep_outputs(&self, func: &mut Func, names: &[String]) -> Result<(), Error> {
        let positions = find_outputs(names, self.outputs())?;
        let declared = func.insts.split_off(func.insts.len() - self.outputs().len());
        let kept = positions.into_iter().zip(0..);
        func.insts.extend(kept.map(|(position, number)| declared[position].with_imm(number)));
        Ok(())
    }
}

/// The position of each of `names` among the `known` outputs.
pub(crate) fn find_outputs(names: &[String], known: &[String]) -> Result<Vec<usize>, Error> {
    let refuse = |fault: String| Error::new(ErrorKind::Options, fault);
    if names.is_empty() {
        return Err(refuse("the option `outputs` names no output".to_owned()));
    }
    let find = |(number, name): (usize, &String)| {
        if names[..number].contains(name) {
            return Err(refuse(format!("the output `{name}` is asked for twice")));
        }
        let unknown = || refuse(unknown_name("output", name, known.iter().map(String::as_str)));
        known.iter().position(|output| output == name).ok_or_else(unknown)
    };
    names.iter().enumerate().map(find).collect()
}

impl Entry {
    fn to_runtime(self) -> listing::Entry {
        match self {
            Entry::Batch => listing::Entry::Batch,
            Entry::Scalar => listing::Entry::Scalar,
        }
    }
}
