//! Gives every name its meaning, and finds every misuse of one.
//!
//! Values and functions have separate names. Whatever stands outside all functions is known everywhere.

mod scopes;

use crate::builtin::Builtin;
use crate::diagnostic::{Diagnostic, Kind, Quoted, Report, Span};
use crate::ssa::Variable;
use crate::syntax::{ItemId, ItemKind, Name, Node, Packed, Source, Step, Symbol};
use crate::{Scalar, did_you_mean};
use scopes::{Local, Origin, Scopes};
use std::ops::Range;

/// What resolution learns, besides the steps that it rewrites.
#[derive(Default)]
pub struct Links {
    /// The item of each function of the module. One whose types are not the host's stands twice.
    pub functions: Vec<ItemId>,
    /// How many of them, from the first on, the host can call.
    pub entries: usize,
    /// For each loop, the variables that it assigns and that outlast an iteration.
    pub loops: Vec<Vec<Variable>>,
    /// The variable of each of [`Source::ports`].
    pub ports: Vec<Variable>,
    /// By item.
    pub bodies: Vec<Body>,
    uses: Vec<Use>,
}

pub struct Body {
    /// The function of the module that calls invoke, for a grid or a function that no earlier one overrides.
    pub function: Option<u32>,
    pub variables: u32,
    uses: Range<usize>,
}

/// A mention of a function or a constant.
#[derive(Clone, Copy)]
pub struct Use {
    pub item: ItemId,
    pub at: u32,
}

impl Links {
    pub fn uses(&self, item: ItemId) -> &[Use] {
        &self.uses[self.bodies[item.index()].uses.clone()]
    }
}

pub fn resolve(source: &mut Source, report: &mut Report) -> Links {
    let mut resolver = Resolver {
        meanings: vec![Meanings::default(); source.spellings.len()],
        links: Links { ports: vec![Variable(0); source.ports.len()], ..Links::default() },
        item: ItemId(0),
        scopes: Scopes::default(),
        carried: 0,
        source,
        report,
    };
    let items = (0..resolver.source.items.len() as u32).map(ItemId);
    items.clone().for_each(|item| resolver.define(item));
    resolver.links.entries = resolver.links.functions.len();
    items.clone().for_each(|item| resolver.number_inner(item));
    items.for_each(|item| resolver.body(item));
    resolver.links
}

/// All that one spelling stands for.
#[derive(Clone, Copy, Default)]
struct Meanings {
    local: Option<Local>,
    /// The latest function in which a declared variable of this name has ended.
    ended_in: Option<ItemId>,
    /// A constant or a `param`.
    constant: Option<ItemId>,
    function: Option<ItemId>,
}

struct Resolver<'s, 'a> {
    source: &'s mut Source<'a>,
    report: &'s mut Report,
    links: Links,
    meanings: Vec<Meanings>,
    item: ItemId,
    scopes: Scopes,
    /// The length of all lists of [`Links::loops`].
    carried: usize,
}

impl Resolver<'_, '_> {
    fn define(&mut self, id: ItemId) {
        let item = self.source.item(id);
        let (name, meanings) = (item.name, &mut self.meanings[item.name.symbol.index()]);
        let first = *if item.is_value() { &mut meanings.constant } else { &mut meanings.function }
            .get_or_insert(id);
        let mut function = None;
        match (self.source.item(first).kind, item.kind) {
            (_, ItemKind::Function) if first == id && !self.source.takes_arrays(item) => {
                function = Some(self.links.functions.len() as u32);
                self.links.functions.push(id);
            }
            _ if first == id => {}
            (ItemKind::Function | ItemKind::Broken, ItemKind::Function | ItemKind::Broken) => {
                self.complain(
                    Kind::RepeatedFunction,
                    name,
                    "is defined again; the first one is used",
                    None,
                );
            }
            (ItemKind::Constant, _) => {
                self.complain(Kind::Redefinition, name, "is already a constant", None)
            }
            _ => self.complain(Kind::Redefinition, name, "is already declared", None),
        }
        self.links.bodies.push(Body { function, variables: 0, uses: 0..0 });
    }

    /// Gives the module a function for the item, if calls cannot invoke one that the host can call.
    fn number_inner(&mut self, id: ItemId) {
        let item = self.source.item(id);
        let Meanings { function, constant, .. } = self.meanings[item.name.symbol.index()];
        let is_typed = self.source.result_type(item) != Scalar::Real
            || self.source.ports[item.params.clone()].iter().any(|port| port.ty != Scalar::Real);
        let is_inner = match item.kind {
            ItemKind::Function => {
                self.source.takes_arrays(item) || is_typed && item.outputs.len() <= 1
            }
            kind => matches!(kind, ItemKind::Grid(_)),
        };
        if is_inner && function == Some(id) {
            self.links.bodies[id.index()].function = Some(self.links.functions.len() as u32);
            self.links.functions.push(id);
        }
        // The host binds by name alone.
        if matches!(item.kind, ItemKind::Extern | ItemKind::Grid(_))
            && constant.is_some_and(|other| self.source.item(other).kind == ItemKind::Param)
        {
            self.complain(Kind::Redefinition, item.name, "is also the name of a `param`", None);
        }
    }

    fn body(&mut self, id: ItemId) {
        (self.item, self.scopes) = (id, Scopes::default());
        let item = self.source.item(id).clone();
        let first_use = self.links.uses.len();
        self.ports(item.params, item.outputs);
        for number in item.body {
            let Node { step, at } = self.source.nodes[number];
            let name = |symbol| Name { symbol, at };
            self.source.nodes[number].step = match step {
                Step::Name(symbol) => self.value(name(symbol)),
                Step::Call { name: symbol, args } => self.call(name(symbol), args),
                Step::Assign(symbol) => Step::Write(self.assign(name(symbol))),
                Step::AssignElement { symbol, indices } => {
                    self.assign(name(symbol));
                    Step::Store { indices }
                }
                Step::Declare(declarator) => self.declare(declarator),
                Step::Presume(symbol) => Step::Write(self.variable(symbol).variable),
                Step::Loop(_) => self.open_loop(),
                _ => {
                    self.follow(step, number as u32, at);
                    continue;
                }
            };
        }
        let body = &mut self.links.bodies[id.index()];
        (body.variables, body.uses) = (self.scopes.variables, first_use..self.links.uses.len());
    }

    /// A parameter may also be an output, which then starts with the parameter's value.
    fn ports(&mut self, params: Range<usize>, outputs: Range<usize>) {
        for number in params {
            let port = self.source.ports[number];
            self.links.ports[number] = if self.local(port.name.symbol).is_some() {
                let complaint = "is already a parameter; the first one is used";
                self.complain(Kind::RepeatedParameter, port.name, complaint, None);
                self.fresh_local().variable
            } else {
                let local = self.variable(port.name.symbol);
                if port.rank > 0 {
                    local.origin = Origin::ArrayParameter;
                }
                local.variable
            };
        }
        let mut is_output = Vec::new();
        for port in outputs {
            let name = self.source.ports[port].name;
            let variable = self.variable(name.symbol).variable;
            self.links.ports[port] = variable;
            is_output.resize(self.scopes.variables as usize, false);
            if std::mem::replace(&mut is_output[variable.index()], true) {
                self.complain(Kind::Redefinition, name, "is already an output", None);
            }
        }
    }

    /// Keeps track of the blocks, and checks each `return` against the outputs.
    fn follow(&mut self, step: Step, number: u32, at: u32) {
        let outputs = || self.source.item(self.item).outputs.len();
        let (message, help) = match step {
            Step::Return if outputs() > 1 => (
                "a function with several outputs cannot return one value",
                "assign the outputs, and leave with `return;`",
            ),
            Step::Leave if outputs() == 0 => {
                ("`return` needs a value", "only a function with named outputs can do without")
            }
            Step::EndLoop => return self.close_loop(),
            _ => {
                if matches!(step, Step::ElseIf | Step::Else | Step::EndIf | Step::Advance) {
                    self.close_block();
                }
                if matches!(step, Step::If | Step::Else | Step::Heading | Step::Body) {
                    self.open_block(number);
                }
                return;
            }
        };
        let keyword = Span { start: at, end: at + "return".len() as u32 };
        self.report.add(Diagnostic::new(Kind::OutputCount, keyword, message).with_help(help));
    }

    fn value(&mut self, name: Name) -> Step {
        if let Some(local) = self.local(name.symbol) {
            return Step::Read(local.variable, name.symbol);
        }
        if let Some(item) = self.meanings[name.symbol.index()].constant {
            self.links.uses.push(Use { item, at: name.at });
            return Step::Global(item);
        }
        match self.source.spelling(name) {
            "pi" => return Step::Number(Packed(std::f64::consts::PI)),
            word @ ("true" | "false") => return Step::Truth(word == "true"),
            "break" | "continue" => {
                self.complain(Kind::UnknownVariable, name, "is not a statement inside a loop", None)
            }
            _ => self.unknown_value(name),
        }
        Step::Nothing
    }

    fn call(&mut self, name: Name, args: u32) -> Step {
        let own = self.source.item(self.item);
        let is_own = own.kind == ItemKind::Function && own.name.symbol == name.symbol;
        let defined = self.meanings[name.symbol.index()].function;
        // A function hides the builtin of its name, except from itself.
        let builtin =
            (is_own || defined.is_none()).then(|| Builtin::named(self.source.spelling(name)));
        let (step, arity) = match (builtin.flatten(), defined) {
            (Some(Builtin::Len), _) if args == 2 => return Step::Builtin(Builtin::Len, args),
            (Some(builtin), _) => (Step::Builtin(builtin, args), builtin.arity()),
            (None, Some(item)) => {
                let callee = self.source.item(item).clone();
                if callee.kind == ItemKind::Broken {
                    return Step::Nothing;
                }
                if callee.outputs.len() > 1 {
                    let complaint = "has several outputs, and cannot stand for one value";
                    self.complain(Kind::OutputCount, name, complaint, None);
                }
                self.links.uses.push(Use { item, at: name.at });
                (Step::Invoke(item), callee.params.len())
            }
            (None, None) => {
                self.unknown_function(name);
                return Step::Nothing;
            }
        };
        if args as usize != arity {
            let plural = if arity == 1 { "" } else { "s" };
            let complaint = format!("takes {arity} argument{plural}, but is given {args}");
            self.complain(Kind::ArgumentCount, name, &complaint, None);
        }
        step
    }

    #[cold]
    fn unknown_value(&mut self, name: Name) {
        if self.report.is_full() {
            return;
        }
        let spelling = self.source.spelling(name);
        let help = if self.meanings[name.symbol.index()].ended_in == Some(self.item) {
            Some("a declared variable ends with its block or its loop; declare it earlier".into())
        } else if self.meanings[name.symbol.index()].function.is_some()
            || Builtin::named(spelling).is_some()
        {
            Some("to call the function of this name, put its arguments in parentheses".into())
        } else if spelling == "M_PI" {
            Some(suggestion("pi"))
        } else {
            let known = self.names(|symbol, meanings| {
                self.local(symbol).is_some() || meanings.constant.is_some()
            });
            did_you_mean(spelling, known.chain(["pi"])).map(suggestion)
        };
        self.complain(
            Kind::UnknownVariable,
            name,
            "is neither a parameter nor assigned before",
            help,
        );
        // Once is enough.
        self.variable(name.symbol);
    }

    #[cold]
    fn unknown_function(&mut self, name: Name) {
        if self.report.is_full() {
            return;
        }
        let spelling = self.source.spelling(name);
        let help = if self.local(name.symbol).is_some() {
            Some("to multiply by the variable of this name, write `*`".into())
        } else if spelling == "ln" {
            Some(suggestion("log"))
        } else {
            let known = self.names(|_, meanings| meanings.function.is_some());
            did_you_mean(spelling, known.chain(Builtin::all().map(|(name, _)| name)))
                .map(suggestion)
        };
        self.complain(Kind::UnknownFunction, name, "is not a known function", help);
    }

    fn names(&self, wanted: impl Fn(Symbol, &Meanings) -> bool) -> impl Iterator<Item = &str> {
        let symbols = (0..).map(Symbol).zip(&self.meanings);
        let symbols = symbols.filter(move |&(symbol, meanings)| wanted(symbol, meanings));
        symbols.map(|(symbol, _)| self.source.spellings[symbol.index()])
    }

    #[cold]
    fn complain(&mut self, kind: Kind, name: Name, complaint: &str, help: Option<String>) {
        let message = format!("{} {complaint}", Quoted(self.source.spelling(name)));
        self.report
            .add(Diagnostic { help, ..Diagnostic::new(kind, self.source.span(name), message) });
    }
}

fn suggestion(name: &str) -> String {
    format!("did you mean `{name}`?")
}
