//! The life of objects: initialisation, copies and destruction, with the calls that C++ hides.

use super::{Lowerer, Operand, layout, place, record_layout};
use crate::ast::{
    FieldId, FunctionId, Kind, Node, RecordId, RecordKind, Role, Symbol, Type, TypeId,
};
use crate::graph::*;

impl<'a> Lowerer<'a> {
    pub(super) fn member(&mut self, object: Value, id: FieldId) -> Operand {
        let field = &self.program[id];
        let within = record_layout(&self.program[field.record]);
        if within == Layout::Opaque {
            return place(object, field.ty);
        }
        let is_array = !field.is_ragged && matches!(self.program[field.ty], Type::Array(_));
        let layout = if field.is_ragged { Layout::Scalar } else { layout(self.program, field.ty) };
        let part = Part { name: field.symbol, within, layout, is_array };
        place(self.emit(Op::Part(object, part)), field.ty)
    }

    /// Gives a variable, field or temporary its first value.
    pub(super) fn initialize(&mut self, target: Operand, node: &'a Node) {
        let Operand::Place { ty, .. } = target else { return };
        let is_built = matches!(node.without_casts().kind, Kind::Construct(_) | Kind::List { .. });
        if matches!(self.program[ty], Type::Reference { .. }) {
            let is_braced = matches!(node.kind, Kind::List { .. }) && node.kids.len() == 1;
            let address = self.referred(if is_braced && node.kids[0].ty == node.ty {
                &node.kids[0]
            } else {
                node
            });
            self.store(target, address);
        } else if is_built {
            self.construct(target, node.without_casts());
        } else if let (Type::Record(_), Operand::Place { address, .. }) = (self.program[ty], target)
        {
            let source = self.value(node);
            self.copy_parts(address, source, ty, true, false);
        } else {
            let value = self.value(node);
            self.store(target, value);
        }
    }

    /// Initialises a variable from an operand, as a loop over a range does.
    pub(super) fn bind(&mut self, target: Operand, source: Operand) {
        if let Operand::Place { ty, .. } = target
            && matches!(self.program[ty], Type::Reference { .. })
        {
            let address = self.address(source);
            return self.store(target, address);
        }
        self.assign(target, source);
    }

    /// Lowers a constructor's call or a list in braces.
    pub(super) fn construct(&mut self, target: Operand, node: &'a Node) {
        let Operand::Place { address, ty, .. } = target else { return };
        let (program, name) = (self.program, self.constructing.take());
        let is_scalar = !matches!(program[ty], Type::Record(_) | Type::Array(_));
        let Kind::Construct(id) = node.kind else {
            if !is_scalar || node.kids.len() > 1 {
                return self.list(address, ty, node);
            }
            let values = self.values(&node.kids);
            let value = self.mix(&values, &[]);
            return self.store(target, value);
        };
        let constructor = &program[id];
        let copies = constructor.role == Role::Constructor { copies: true };
        let class = program.element(ty);
        if matches!(program[class], Type::Iterator | Type::Function) {
            let values = self.values(&node.kids);
            let value = self.mix(&values, &[]);
            self.store(target, value);
        } else if constructor.standard {
            self.standard_constructor(address, node, id, name);
        } else if constructor.definition.is_some() {
            let arguments = self.arguments(&node.kids, id);
            if copies && self.may_elide(node) {
                self.copy_parts(address, arguments[0], node.ty, true, false);
            }
            self.emit(Op::Call {
                target: Target::Functions(vec![id]),
                this: Some(address),
                arguments,
            });
        } else if !constructor.implicit {
            self.unknown_call(node, id, Some(address));
        } else if copies {
            let source = self.referred(&node.kids[0]);
            self.copy(address, source, node.ty, self.moves(id) || self.may_elide(node));
        } else if let Some(class) = constructor.class {
            self.initialize_members(address, class, &[]);
            for &base in program[class].bases.iter().filter(|_| !node.kids.is_empty()) {
                self.forward(address, base, &node.kids);
            }
        }
    }

    /// Whether the compiler may build the original of a copy in the copy's place.
    fn may_elide(&self, copy: &Node) -> bool {
        let is_return = matches!(&self.shared.units[self.unit.index()].form, Form::Expression(_))
            || matches!(&self.shared.units[self.unit.index()].form,
                Form::Statement(statement) if statement.kind == StatementKind::Return);
        is_return
            || !matches!(
                copy.kids[0].kind,
                Kind::Var(_) | Kind::Member(_) | Kind::Deref | Kind::Index
            )
    }

    pub(super) fn moves(&self, function: FunctionId) -> bool {
        let first = self.program[function].parameters.first();
        first.is_some_and(|&ty| matches!(self.program[ty], Type::Reference { constant: false, .. }))
    }

    /// Calls whichever constructor takes such arguments, as `emplace_back` does.
    pub(super) fn forward(&mut self, address: Value, class: RecordId, arguments: &'a [Node]) {
        let operands: Vec<_> = arguments.iter().map(|argument| self.operand(argument)).collect();
        let program = self.program;
        let fits = |id: &&FunctionId| {
            matches!(program[**id].role, Role::Constructor { .. })
                && program[**id].definition.is_some()
                && program[**id].parameters.len() >= operands.len()
        };
        for &id in program[class].methods.iter().filter(fits) {
            let mut arguments = Vec::new();
            for (&operand, &ty) in operands.iter().zip(&program[id].parameters) {
                let (address, value) = (self.address(operand), self.load(operand));
                arguments.push(match program[ty] {
                    Type::Reference { .. } | Type::Record(_) => address,
                    Type::Unknown => self.mix(&[address, value], &[]),
                    _ => value,
                });
            }
            self.emit(Op::Call {
                target: Target::Functions(vec![id]),
                this: Some(address),
                arguments,
            });
        }
    }

    fn list(&mut self, address: Value, ty: TypeId, node: &'a Node) {
        let program = self.program;
        let is_exact = |element: &Node, ty: TypeId| match program[ty] {
            Type::Record(_) | Type::Array(_) => {
                element.ty == ty
                    || matches!(element.kind, Kind::List { .. } | Kind::Text(_))
                        && self.is_inert(ty)
            }
            _ => true,
        };
        let is_positional = node.kind == Kind::List { designated: false };
        match (program[ty], program.record_of(ty)) {
            (Type::Array(of), _)
                if is_positional && node.kids.iter().all(|element| is_exact(element, of)) =>
            {
                node.kids.iter().for_each(|element| self.initialize(place(address, of), element));
                return self.initialize_by_default(address, of);
            }
            (_, Some(record))
                if is_positional
                    && record.kind == RecordKind::Fields
                    && record.bases.is_empty()
                    && node.kids.len() <= record.fields.len()
                    && node
                        .kids
                        .iter()
                        .zip(&record.fields)
                        .all(|(element, &field)| is_exact(element, program[field].ty)) =>
            {
                for (index, &field) in record.fields.iter().enumerate() {
                    self.initialize_field(address, field, node.kids.get(index));
                }
                return;
            }
            _ => {}
        }
        // Any element may land anywhere in the object, by value or by reference.
        let mut elements = Vec::new();
        node.kids
            .iter()
            .for_each(|element| self.flatten(element, !self.is_inert(ty), &mut elements));
        let value = self.mix(&elements, &[]);
        self.write(address, value);
        self.initialize_by_default(address, ty);
        self.any_member(address, ty, value);
    }

    fn flatten(&mut self, element: &'a Node, by_reference: bool, values: &mut Vec<Value>) {
        if matches!(element.kind, Kind::List { .. }) {
            return element.kids.iter().for_each(|inner| self.flatten(inner, by_reference, values));
        }
        let operand = self.operand(element);
        let value = self.load(operand);
        let is_record = matches!(self.program[element.ty], Type::Record(_));
        values.push(if is_record { self.read(value) } else { value });
        if let (Operand::Place { address, .. }, true) = (operand, by_reference) {
            values.push(address);
        }
    }

    /// Whether no code of the user's runs when an object of the type is made, copied or destroyed.
    pub(super) fn is_inert(&self, ty: TypeId) -> bool {
        fn check(program: &crate::ast::Program, ty: TypeId, depth: usize) -> bool {
            let Some(record) = program.record_of(program.element(ty)) else {
                return !matches!(program[ty], Type::Reference { .. });
            };
            let is_library = !matches!(record.kind, RecordKind::Fields | RecordKind::Union);
            record.plain
                || record.kind == RecordKind::Union
                || is_library
                    && depth < 8
                    && record.arguments.iter().all(|&argument| check(program, argument, depth + 1))
        }
        check(self.program, ty, 0)
    }

    fn initialize_field(&mut self, object: Value, id: FieldId, written: Option<&'a Node>) {
        let (member, field) = (self.member(object, id), &self.program[id]);
        match (written, &field.initializer) {
            (Some(node), _) => self.initialize(member, node),
            (None, Some(default)) => {
                let this = self.operand(&default.kids[0]);
                self.store(this, object);
                // The text is elsewhere, and is never edited.
                let whole = std::mem::replace(&mut self.whole, true);
                self.initialize(member, &default.kids[1]);
                self.whole = whole;
            }
            (None, None) => {
                let address = self.address(member);
                self.initialize_by_default(address, field.ty);
            }
        }
    }

    /// What a constructor does before its body.
    pub(super) fn initialize_members(
        &mut self,
        this: Value,
        id: RecordId,
        written: &'a [(Option<FieldId>, Node)],
    ) {
        let (program, class) = (self.program, &self.program[id]);
        let mut done = Vec::new();
        for (field, node) in written {
            let Some(field) = *field else {
                self.initialize(place(this, node.ty), node);
                done.extend(program.record_of(node.ty).map(|base| base.symbol));
                continue;
            };
            let is_computed = node.has_effects() && !matches!(node.kind, Kind::List { .. });
            let stand_in = (program.has_zero(program[field].ty) && is_computed).then_some("0");
            self.constructing = matches!(node.kind, Kind::Construct(_))
                .then(|| format!("this->{}", program[field].name));
            self.optional(node, &[], stand_in, |lowerer| {
                lowerer.initialize_field(this, field, Some(node))
            });
            done.push(program[field].symbol);
        }
        let delegates = done.contains(&class.symbol);
        for &base in
            class.bases.iter().filter(|&&base| !delegates && !done.contains(&program[base].symbol))
        {
            self.default_constructor(this, base);
        }
        for &field in class
            .fields
            .iter()
            .filter(|&&field| !delegates && !done.contains(&program[field].symbol))
        {
            self.initialize_field(this, field, None);
        }
    }

    pub(super) fn initialize_by_default(&mut self, address: Value, ty: TypeId) {
        if let Type::Record(class) = self.program[self.program.element(ty)] {
            self.default_constructor(address, class);
        }
    }

    fn default_constructor(&mut self, address: Value, class: RecordId) {
        if self.program[class].kind != RecordKind::Fields || self.program[class].plain {
            return;
        }
        let mut constructors =
            self.methods(class, |function| function.role == Role::Constructor { copies: false });
        if constructors.iter().any(|&id| self.program[id].parameters.is_empty()) {
            constructors.retain(|&id| self.program[id].parameters.is_empty());
        } else {
            // It is implicit, or else one whose parameters all have defaults.
            self.initialize_members(address, class, &[]);
        }
        self.hidden_call(constructors, address, None);
    }

    fn methods(
        &self,
        class: RecordId,
        test: impl Fn(&crate::ast::Function) -> bool,
    ) -> Vec<FunctionId> {
        let fits =
            |id: &FunctionId| self.program[*id].definition.is_some() && test(&self.program[*id]);
        self.program[class].methods.iter().copied().filter(fits).collect()
    }

    /// A call that the text does not show, and that may happen at any time after this place.
    fn hidden_call(
        &mut self,
        functions: Vec<FunctionId>,
        this: Value,
        argument: Option<Value>,
    ) -> Option<Value> {
        let count = functions.iter().map(|&id| self.program[id].parameters.len()).max()?;
        let arguments = argument.map_or(Vec::new(), |argument| vec![argument; count]);
        Some(self.emit(Op::Call { target: Target::Hidden(functions), this: Some(this), arguments }))
    }

    /// Copies or moves an object as its class does.
    pub(super) fn copy(&mut self, target: Value, source: Value, ty: TypeId, moves: bool) {
        self.copy_parts(target, source, ty, moves, true);
    }

    fn copy_parts(
        &mut self,
        target: Value,
        source: Value,
        ty: TypeId,
        moves: bool,
        by_class: bool,
    ) {
        let ty = self.program.element(ty);
        match self.program[ty] {
            Type::Record(class) if !self.visiting.contains(&ty) => {
                self.visiting.push(ty);
                self.copy_record(target, source, class, moves, by_class);
                self.visiting.pop();
            }
            Type::Record(_) => {
                let contents = self.read(source);
                self.write(target, contents);
            }
            _ => {
                let value = self.load(place(source, ty));
                self.store(place(target, ty), value);
            }
        }
    }

    fn copy_record(
        &mut self,
        target: Value,
        source: Value,
        class: RecordId,
        moves: bool,
        by_class: bool,
    ) {
        let record = &self.program[class];
        match record.kind {
            RecordKind::Fields if !record.fields.is_empty() || !record.plain => {
                let copies = |function: &crate::ast::Function| {
                    by_class
                        && (function.role == Role::Constructor { copies: true }
                            || function.name == "operator=")
                };
                self.hidden_call(self.methods(class, copies), target, Some(source));
                record
                    .bases
                    .iter()
                    .for_each(|&base| self.copy_record(target, source, base, moves, by_class));
                for &field in &record.fields {
                    let (to, from) = (self.member(target, field), self.member(source, field));
                    let (to, from) = (self.address(to), self.address(from));
                    self.copy_parts(to, from, self.program[field].ty, moves, by_class);
                }
            }
            RecordKind::Sequence => {
                let [to_size, from_size, to, from] = [
                    (target, Part::SIZE),
                    (source, Part::SIZE),
                    (target, Part::ELEMENTS),
                    (source, Part::ELEMENTS),
                ]
                .map(|(object, part)| self.emit(Op::Part(object, part)));
                let size = self.read(from_size);
                self.write(to_size, size);
                self.copy_parts(to, from, record.arguments[0], moves, by_class);
                if moves {
                    // Pointers to the elements stay valid, so each side sees what is written to the other.
                    self.write(from_size, size);
                    self.copy_parts(from, to, record.arguments[0], moves, false);
                }
            }
            _ => {
                for (to, from) in
                    [(target, source), (source, target)].into_iter().take(1 + usize::from(moves))
                {
                    let contents = self.read(from);
                    self.write(to, contents);
                }
            }
        }
    }

    pub(super) fn destroy(&mut self, address: Value, ty: TypeId) {
        let ty = self.program.element(ty);
        if let (Type::Record(class), false) =
            (self.program[ty], self.is_inert(ty) || self.visiting.contains(&ty))
        {
            self.visiting.push(ty);
            self.destroy_record(address, class);
            self.visiting.pop();
        }
    }

    fn destroy_record(&mut self, address: Value, class: RecordId) {
        let record = &self.program[class];
        self.hidden_call(
            self.methods(class, |function| function.role == Role::Destructor),
            address,
            None,
        );
        record.bases.iter().for_each(|&base| self.destroy_record(address, base));
        for &field in &record.fields {
            if matches!(self.program[self.program.element(self.program[field].ty)], Type::Record(_))
            {
                let member = self.member(address, field);
                let member = self.address(member);
                self.destroy(member, self.program[field].ty);
            }
        }
        match (record.kind, record.arguments.first()) {
            (RecordKind::Sequence, Some(&element)) => {
                let elements = self.emit(Op::Part(address, Part::ELEMENTS));
                self.destroy(elements, element);
            }
            (RecordKind::SmartPointer, Some(&pointee)) => {
                let pointer = self.read(address);
                self.destroy_dynamic(pointer, pointee);
            }
            (RecordKind::Standard, _) => {
                record.arguments.iter().for_each(|&held| self.destroy(address, held))
            }
            _ => {}
        }
    }

    /// Destroys an object whose class may derive from `ty`.
    pub(super) fn destroy_dynamic(&mut self, pointer: Value, ty: TypeId) {
        self.destroy(pointer, ty);
        let program = self.program;
        let Some(base) = program.record_of(ty).filter(|base| !base.plain) else { return };
        let mut seen = vec![base.symbol];
        for (derived, record) in program.types.iter().enumerate() {
            if let Type::Record(class) = *record
                && self.derives(class, base.symbol)
                && !seen.contains(&program[class].symbol)
            {
                seen.push(program[class].symbol);
                self.destroy(pointer, TypeId(derived as u32));
            }
        }
    }

    pub(super) fn derives(&self, class: RecordId, base: Symbol) -> bool {
        self.program[class].symbol == base
            || self.program[class].bases.iter().any(|&next| self.derives(next, base))
    }

    /// Calls all that a library could call unseen on the classes within `ty`, and gives the results.
    pub(super) fn any_member(&mut self, objects: Value, ty: TypeId, argument: Value) -> Vec<Value> {
        let program = self.program;
        let ty = match program[ty] {
            Type::Pointer { to, .. } | Type::Reference { to, .. } | Type::Array(to) => {
                return self.any_member(objects, to, argument);
            }
            _ if self.visiting.contains(&ty) => return Vec::new(),
            _ => ty,
        };
        let Type::Record(class) = program[ty] else { return Vec::new() };
        let symbol = program[class].symbol;
        let mut functions = self.methods(class, |function| {
            matches!(function.role, Role::Constructor { .. } | Role::Destructor)
                || function.name.starts_with("operator")
        });
        for (id, function) in FunctionId::enumerate(&program.functions) {
            let is_of_class = |&ty: &TypeId| {
                program.record_of(program.referent(ty)).is_some_and(|of| of.symbol == symbol)
            };
            let is_comparison = matches!(
                function.name.as_str(),
                "operator<" | "operator>" | "operator==" | "operator+" | "operator*" | "swap"
            );
            if function.role == Role::Free
                && is_comparison
                && function.definition.is_some()
                && function.parameters.iter().any(is_of_class)
            {
                functions.push(id);
            }
        }
        let argument = self.mix(&[objects, argument], &[]);
        let mut results: Vec<_> =
            self.hidden_call(functions, objects, Some(argument)).into_iter().collect();
        self.visiting.push(ty);
        let inner = if program[class].kind == RecordKind::Sequence {
            self.emit(Op::Part(objects, Part::ELEMENTS))
        } else {
            objects
        };
        for &held in
            program[class].arguments.iter().filter(|_| program[class].kind != RecordKind::Fields)
        {
            results.extend(self.any_member(inner, held, argument));
        }
        self.visiting.pop();
        results
    }

    pub(super) fn new_object(&mut self, node: &'a Node, placed: bool) -> Value {
        let ty =
            if let Type::Pointer { to, .. } = self.program[node.ty] { to } else { TypeId::UNKNOWN };
        let is_built = |kid: &&Node| matches!(kid.kind, Kind::Construct(_) | Kind::List { .. });
        let built = node.kids.last().filter(is_built);
        // The rest is the place, the length or a scalar's first value: libclang does not say which.
        let others = self.values(&node.kids[..node.kids.len() - usize::from(built.is_some())]);
        others.iter().for_each(|&other| self.require(other));
        let mut address = self.emit(Op::Allocate);
        if placed {
            address = self.mix(&[&[address], &others[..]].concat(), &[]);
        }
        match built {
            Some(built) if matches!(built.kind, Kind::List { .. }) => {
                self.construct(place(address, built.ty), built)
            }
            Some(built) => self.construct(place(address, ty), built),
            None if matches!(self.program[ty], Type::Record(_))
                && self
                    .program
                    .record_of(node.kids.last().map_or(TypeId::UNKNOWN, |last| last.ty))
                    .is_some() =>
            {
                self.copy_parts(address, others[others.len() - 1], ty, true, false);
            }
            None => {
                let first = self.mix(&others, &[]);
                self.write(address, first);
            }
        }
        address
    }
}
