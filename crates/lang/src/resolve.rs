//! Gives every name its meaning, and finds every misuse of one.
//!
//! Values and functions have separate names. A variable is known from its first assignment to the
//! end of its function, whatever the blocks; constants and functions are known everywhere.

use crate::builtin::Builtin;
use crate::diagnostic::{Diagnostic, Kind, Quoted, Report, Span};
use crate::did_you_mean;
use crate::ssa::Variable;
use crate::syntax::{ItemId, ItemKind, Literal, Name, Node, Source, Step, Symbol};
use std::ops::Range;

/// What resolution learns, besides the steps that it rewrites.
#[derive(Default)]
pub struct Links {
    /// The item of each function of the module.
    pub functions: Vec<ItemId>,
    /// The variable of each of [`Source::ports`].
    pub ports: Vec<Variable>,
    /// By item.
    pub bodies: Vec<Body>,
    uses: Vec<Use>,
}

pub struct Body {
    /// Its number in the module, if the item is a function that no earlier one overrides.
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
        variables: 0,
        arms: Vec::new(),
        source,
        report,
    };
    let items = (0..resolver.source.items.len() as u32).map(ItemId);
    items.clone().for_each(|item| resolver.define(item));
    items.for_each(|item| resolver.body(item));
    resolver.links
}

/// All that one spelling stands for.
#[derive(Clone, Copy, Default)]
struct Meanings {
    local: Option<Local>,
    constant: Option<ItemId>,
    function: Option<ItemId>,
}

#[derive(Clone, Copy)]
struct Local {
    owner: ItemId,
    variable: Variable,
    /// How many arms were open where C would have the variable declared, and the innermost of them.
    scope: (u32, Option<u32>),
}

struct Resolver<'s, 'a> {
    source: &'s mut Source<'a>,
    report: &'s mut Report,
    links: Links,
    meanings: Vec<Meanings>,
    item: ItemId,
    variables: u32,
    /// The open arms, each by the number of its first node.
    arms: Vec<u32>,
}

impl Resolver<'_, '_> {
    fn define(&mut self, id: ItemId) {
        let (kind, name) = (self.source.item(id).kind, self.source.item(id).name);
        let meanings = &mut self.meanings[name.symbol.index()];
        let mut function = None;
        if kind == ItemKind::Constant {
            if *meanings.constant.get_or_insert(id) != id {
                self.complain(Kind::Redefinition, name, "is already a constant", None);
            }
        } else if *meanings.function.get_or_insert(id) == id {
            function = Some(self.links.functions.len() as u32);
            self.links.functions.push(id);
        } else {
            self.complain(
                Kind::RepeatedFunction,
                name,
                "is defined again; the first one is used",
                None,
            );
        }
        self.links.bodies.push(Body { function, variables: 0, uses: 0..0 });
    }

    fn body(&mut self, id: ItemId) {
        (self.item, self.variables) = (id, 0);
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
                Step::Declare(symbol) => self.declare(name(symbol)),
                Step::Presume(symbol) => Step::Write(self.variable(symbol)),
                _ => {
                    self.follow(step, number as u32, at);
                    continue;
                }
            };
        }
        let body = &mut self.links.bodies[id.index()];
        (body.variables, body.uses) = (self.variables, first_use..self.links.uses.len());
    }

    /// A parameter may also be an output, which then starts with the parameter's value.
    fn ports(&mut self, params: Range<usize>, outputs: Range<usize>) {
        for port in params {
            let name = self.source.ports[port];
            self.links.ports[port] = if self.local(name.symbol).is_some() {
                let complaint = "is already a parameter; the first one is used";
                self.complain(Kind::RepeatedParameter, name, complaint, None);
                self.fresh_variable()
            } else {
                self.variable(name.symbol)
            };
        }
        let mut is_output = Vec::new();
        for port in outputs {
            let name = self.source.ports[port];
            let variable = self.variable(name.symbol);
            self.links.ports[port] = variable;
            is_output.resize(self.variables as usize, false);
            if std::mem::replace(&mut is_output[variable.index()], true) {
                self.complain(Kind::Redefinition, name, "is already an output", None);
            }
        }
    }

    /// Keeps track of the arms, and checks each `return` against the outputs.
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
            _ => {
                if matches!(step, Step::ElseIf | Step::Else | Step::EndIf) {
                    self.arms.pop();
                }
                if matches!(step, Step::If | Step::Else) {
                    self.arms.push(number);
                }
                return;
            }
        };
        let keyword = Span { start: at, end: at + "return".len() as u32 };
        self.report.add(Diagnostic::new(Kind::OutputCount, keyword, message).with_help(help));
    }

    fn value(&mut self, name: Name) -> Step {
        if let Some(local) = self.local(name.symbol) {
            Step::Read(local.variable, name.symbol)
        } else if let Some(item) = self.meanings[name.symbol.index()].constant {
            self.links.uses.push(Use { item, at: name.at });
            Step::Constant(item)
        } else if self.source.spelling(name) == "pi" {
            Step::Number(Literal(std::f64::consts::PI))
        } else {
            self.unknown_value(name);
            Step::Nothing
        }
    }

    fn assign(&mut self, name: Name) -> Variable {
        if self.local(name.symbol).is_none()
            && self.meanings[name.symbol.index()].constant.is_some()
        {
            self.complain(Kind::Redefinition, name, "is a constant, and cannot be assigned", None);
        }
        self.variable(name.symbol)
    }

    /// In C an inner declaration makes a second variable. Here it would overwrite the first.
    fn declare(&mut self, name: Name) -> Step {
        if let Some(local) = self.local(name.symbol)
            && self.is_open(local.scope)
            && local.scope != self.scope()
        {
            let help = "remove `double` to assign to it, or choose another name".into();
            self.complain(
                Kind::Redefinition,
                name,
                "is already a variable outside this block",
                Some(help),
            );
        }
        self.variable(name.symbol);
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
            (Some(builtin), _) => (Step::Builtin(builtin), builtin.arity()),
            (None, Some(item)) => {
                let callee = self.source.item(item).clone();
                let (ItemKind::Function, Some(function)) =
                    (callee.kind, self.links.bodies[item.index()].function)
                else {
                    return Step::Nothing;
                };
                if callee.outputs.len() > 1 {
                    let complaint = "has several outputs, and cannot stand for one value";
                    self.complain(Kind::OutputCount, name, complaint, None);
                }
                self.links.uses.push(Use { item, at: name.at });
                (Step::Invoke { function, args }, callee.params.len())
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

    fn local(&self, symbol: Symbol) -> Option<Local> {
        self.meanings[symbol.index()].local.filter(|local| local.owner == self.item)
    }

    /// The variable of this name, which is made if there is none.
    fn variable(&mut self, symbol: Symbol) -> Variable {
        let variable = match self.local(symbol) {
            Some(local) if self.is_open(local.scope) => return local.variable,
            Some(local) => local.variable,
            None => self.fresh_variable(),
        };
        let local = Local { owner: self.item, variable, scope: self.scope() };
        self.meanings[symbol.index()].local = Some(local);
        variable
    }

    fn fresh_variable(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }

    fn scope(&self) -> (u32, Option<u32>) {
        (self.arms.len() as u32, self.arms.last().copied())
    }

    fn is_open(&self, (depth, arm): (u32, Option<u32>)) -> bool {
        self.arms.get(..depth as usize).is_some_and(|arms| arms.last().copied() == arm)
    }

    #[cold]
    fn unknown_value(&mut self, name: Name) {
        if self.report.is_full() {
            return;
        }
        let spelling = self.source.spelling(name);
        let help = if self.meanings[name.symbol.index()].function.is_some()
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
