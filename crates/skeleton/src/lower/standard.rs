//! The C++ standard library.
//!
//! Sequences, iterators and smart pointers have exact models. Any other call may read all that it
//! can reach, write what is not constant, and call what it is given.

use super::libc::lists;
use super::{Lowerer, Operand, place};
use crate::ast::{FunctionId, Kind, Node, Record, RecordKind, Role, Type, TypeId};
use crate::graph::*;

/// Classes through which a call acts on more than its arguments.
const ACTIVE: &str = "thread jthread mutex recursive_mutex lock_guard unique_lock scoped_lock \
    condition_variable future promise packaged_task path";
/// Classes that hold pointers, although their template arguments do not say so.
const HOLDERS: &str =
    "function any reference_wrapper span basic_string_view initializer_list exception_ptr";
/// Functions that change none of their arguments, constant or not.
const OBSERVERS: &str = "accumulate inner_product reduce transform_reduce count count_if find find_if all_of \
    any_of none_of equal min_element max_element minmax_element lower_bound upper_bound equal_range \
    binary_search distance is_sorted next prev begin end rbegin rend front back top at data get min max \
    make_pair make_tuple tie ref cref back_inserter inserter";
/// Algorithms that write through their last iterator only.
const COPIERS: &str = "copy copy_n copy_if transform partial_sum inclusive_scan exclusive_scan";
/// Algorithms that are safe whatever the elements are.
const TOTAL: &str = "accumulate inner_product reduce transform_reduce min_element max_element copy copy_n fill fill_n";
/// What is safe whatever the strings, streams and numbers that it is given hold.
const TEXTUAL: &str = "operator<< operator+ operator+= operator= operator== operator!= to_string str c_str \
    size length empty flush close";
const THROWERS: &str = "at substr value stoi stol stoll stoul stoull stof stod any_cast";

impl<'a> Lowerer<'a> {
    pub(super) fn standard_call(&mut self, node: &'a Node, id: FunctionId) -> Operand {
        let (program, function, kids) = (self.program, &self.program[id], &node.kids[..]);
        let name = function.name.as_str();
        let class = kids.first().and_then(|first| self.class_of(first.ty));
        let is_number = |node: &Node| {
            matches!(program[node.ty], Type::Int { .. } | Type::Real { .. } | Type::Enum)
        };
        let is_active =
            |node: &Node| self.class_of(node.ty).is_some_and(|class| lists(ACTIVE, &class.name));
        if is_active(node) || kids.iter().any(is_active) {
            return self.unknown_call(node, id, None);
        }
        let modelled = match (name, kids) {
            ("move" | "forward" | "as_const", [operand]) => Some(self.operand(operand)),
            ("addressof", [operand]) => Some(Operand::Value(self.referred(operand))),
            ("terminate", []) => Some(Operand::Value(self.emit(Op::Anchor(Anchor::Exit)))),
            ("now", []) => {
                let now = Operand::Value(self.emit(Op::Clock));
                Some(place(self.address(now), node.ty))
            }
            ("swap", [first, second]) => Some(self.swap(first, second)),
            ("make_unique" | "make_shared", _) => Some(self.make(node)),
            _ if is_number(node) && kids.iter().all(is_number) && name != "exchange" => {
                let arguments = self.values(kids);
                Some(Operand::Value(self.mix(&[], &arguments)))
            }
            (_, [first, ..]) if program[first.ty] == Type::Iterator => self.iterator(node, name),
            _ if function.role == Role::Free
                && (kids.len() != 1 || name.starts_with("operator")) =>
            {
                None
            }
            _ => match class {
                Some(class) if class.kind == RecordKind::Sequence => {
                    self.sequence_method(node, id, class)
                }
                Some(class) if class.kind == RecordKind::SmartPointer => {
                    self.smart_pointer(node, name)
                }
                Some(class) if name == "open" && class.name.contains("fstream") => {
                    let stream = self.value(&kids[0]);
                    self.open_stream(stream, class, &kids[1..]);
                    Some(Operand::Value(stream))
                }
                _ => None,
            },
        };
        modelled.unwrap_or_else(|| self.any_call(node, id, None))
    }

    /// The class of an object, or of what a pointer to it points to.
    fn class_of(&self, ty: TypeId) -> Option<&'a Record> {
        self.program.record_of(if let Type::Pointer { to, .. } = self.program[ty] {
            to
        } else {
            ty
        })
    }

    /// Whether an object of the type holds no pointer.
    pub(super) fn is_flat(&self, ty: TypeId) -> bool {
        fn check(program: &crate::ast::Program, ty: TypeId, depth: usize) -> bool {
            let Some(record) = program.record_of(program.element(ty)) else {
                return matches!(
                    program[program.element(ty)],
                    Type::Int { .. } | Type::Real { .. } | Type::Enum
                );
            };
            // A template's integer arguments have no type.
            let is_flat = |&ty: &TypeId| ty == TypeId::UNKNOWN || check(program, ty, depth + 1);
            let is_holder = lists(HOLDERS, &record.name)
                || record.name.starts_with("_B")
                || record.name.contains("iterator");
            depth < 8
                && match record.kind {
                    RecordKind::Fields => {
                        record.bases.is_empty()
                            && record
                                .fields
                                .iter()
                                .all(|&field| check(program, program[field].ty, depth + 1))
                    }
                    RecordKind::Sequence | RecordKind::Standard => {
                        !is_holder
                            && !record.name.ends_with("_array")
                            && record.name != "_Expr"
                            && record.arguments.iter().all(is_flat)
                    }
                    RecordKind::Union | RecordKind::SmartPointer => false,
                }
        }
        check(self.program, ty, 0)
    }

    fn swap(&mut self, first: &'a Node, second: &'a Node) -> Operand {
        let is_pointed = matches!(self.program[first.ty], Type::Pointer { .. })
            && self.program.record_of(second.ty).is_some();
        let (left, right) = (self.operand(first), self.operand(second));
        if is_pointed || matches!(self.program[second.ty], Type::Record(_) | Type::Array(_)) {
            let (left, right) = (self.load(left), self.load(right));
            self.copy(left, right, second.ty, true);
            self.copy(right, left, second.ty, true);
        } else {
            let (old_left, old_right) = (self.load(left), self.load(right));
            self.store(left, old_right);
            self.store(right, old_left);
        }
        left
    }

    fn make(&mut self, node: &'a Node) -> Operand {
        let pointee = self.class_of(node.ty).and_then(|pointer| pointer.arguments.first().copied());
        let (object, pointee) = (self.emit(Op::Allocate), pointee.unwrap_or(TypeId::UNKNOWN));
        self.emplace(object, pointee, &node.kids, true);
        self.destroy(object, pointee);
        place(self.address(Operand::Value(object)), node.ty)
    }

    /// Builds an object from the arguments of `emplace_back` or `make_unique`.
    fn emplace(&mut self, address: Value, ty: TypeId, arguments: &'a [Node], may_be_length: bool) {
        match (self.program[ty], arguments) {
            (Type::Record(_), [original]) if original.ty == ty => {
                let source = self.referred(original);
                self.copy(
                    address,
                    source,
                    ty,
                    original.kind != Kind::Index && !matches!(original.kind, Kind::Var(_)),
                );
            }
            (Type::Record(class), _)
                if self.program[class].kind == RecordKind::Fields && !self.program[class].plain =>
            {
                self.initialize_members(address, class, &[]);
                self.forward(address, class, arguments);
            }
            (Type::Record(_), _) => {
                let all = self.everything(arguments);
                let contents = if self.is_flat(ty) { self.mix(&[], &[all]) } else { all };
                self.write(address, contents);
            }
            _ => {
                let values = self.values(arguments);
                let value = self.mix(&values, &[]);
                if may_be_length {
                    self.require(value);
                }
                self.store(place(address, self.program.element(ty)), value);
                self.initialize_by_default(address, ty);
            }
        }
    }

    fn iterator(&mut self, node: &'a Node, name: &str) -> Option<Operand> {
        let operator = name.strip_prefix("operator")?;
        let target = self.operand(&node.kids[0]);
        let (position, others) = (self.load(target), self.values(&node.kids[1..]));
        let moved = self.mix(&[position], &others);
        Some(match operator {
            "*" | "[]" => place(moved, node.ty),
            "=" => self.assign(target, Operand::Value(others[0])),
            "++" | "--" | "+=" | "-=" => {
                self.require(position);
                self.store(target, moved);
                Operand::Value(moved)
            }
            _ => Operand::Value(moved),
        })
    }

    fn smart_pointer(&mut self, node: &'a Node, name: &str) -> Option<Operand> {
        if !lists("operator* operator-> operator[] get release reset operator= ", name)
            && name != "operator bool"
        {
            return None;
        }
        let holder = self.value(&node.kids[0]);
        let pointer = self.read(holder);
        if lists("release reset operator=", name) {
            self.hold_pointer(holder, &node.kids[1..]);
            let pointee = self.class_of(node.kids[0].ty).and_then(|class| class.arguments.first());
            self.destroy_dynamic(pointer, pointee.copied().unwrap_or(TypeId::UNKNOWN));
            return Some(if name == "release" {
                Operand::Value(pointer)
            } else {
                place(holder, node.ty)
            });
        }
        let index = self.values(&node.kids[1..]);
        let pointer = self.mix(&[pointer], &index);
        Some(if lists("operator* operator[]", name) {
            place(pointer, node.ty)
        } else {
            Operand::Value(pointer)
        })
    }

    /// Points a smart pointer at what its arguments do; another smart pointer may be left empty.
    fn hold_pointer(&mut self, holder: Value, arguments: &'a [Node]) {
        let mut pointers = self.values(arguments);
        for (pointer, argument) in pointers.iter_mut().zip(arguments) {
            if self.program.record_of(argument.ty).is_some() {
                let (source, empty) = (*pointer, self.constant(Constant::Other));
                *pointer = self.read(source);
                self.write(source, empty);
            }
        }
        let pointer = self.mix(&pointers, &[]);
        self.emit(Op::Call {
            target: Target::Callback(pointer),
            this: None,
            arguments: vec![pointer],
        });
        self.require(pointer);
        self.write(holder, pointer);
    }

    /// Where the elements of a range are, and a value that stands for their number.
    pub(super) fn elements_of(&mut self, range: &'a Node) -> (Value, Value) {
        let object = self.value(range);
        match self.program.record_of(range.ty) {
            Some(class) if class.kind == RecordKind::Sequence => self.sequence_parts(object),
            None if matches!(self.program[range.ty], Type::Array(_)) => (object, object),
            Some(class) if class.kind == RecordKind::Standard => {
                let contents = self.read(object);
                let is_view = lists(HOLDERS, &class.name);
                (
                    if is_view {
                        self.mix(&[object, contents], &[])
                    } else {
                        self.mix(&[object], &[contents])
                    },
                    contents,
                )
            }
            _ => {
                let (program, all) = (self.program, self.all_reached(&[object]));
                let iterates = |function: &crate::ast::Function| {
                    function.definition.is_some()
                        && lists("begin end operator* operator++ operator!=", &function.name)
                };
                let functions = FunctionId::enumerate(&program.functions)
                    .filter(|(_, function)| iterates(function));
                let target = Target::Functions(functions.map(|(id, _)| id).collect());
                let results =
                    self.emit(Op::Call { target, this: Some(all), arguments: vec![all; 2] });
                let all = self.all_reached(&[all, results]);
                let value = self.address(Operand::Value(all));
                (self.mix(&[all, value], &[]), all)
            }
        }
    }

    fn sequence_parts(&mut self, object: Value) -> (Value, Value) {
        let (size, elements) =
            (self.emit(Op::Part(object, Part::SIZE)), self.emit(Op::Part(object, Part::ELEMENTS)));
        let size = self.read(size);
        (self.mix(&[elements], &[size]), size)
    }

    fn sequence_method(
        &mut self,
        node: &'a Node,
        id: FunctionId,
        class: &'a Record,
    ) -> Option<Operand> {
        let (name, arguments, element) =
            (self.program[id].name.as_str(), &node.kids[1..], class.arguments[0]);
        let is_count = |node: &Node| matches!(self.program[node.ty], Type::Int { .. });
        let resizes =
            lists("resize assign reserve", name) && arguments.first().is_some_and(is_count);
        let is_copy = name == "operator=" && arguments[0].ty == node.ty;
        let known = "size empty capacity operator[] at front back data begin end cbegin cend rbegin rend \
            push_back emplace_back push_front pop_back pop_front clear shrink_to_fit fill";
        if !resizes && !is_copy && !lists(known, name) {
            return None;
        }
        let object = self.value(&node.kids[0]);
        if is_copy {
            let source = self.referred(&arguments[0]);
            self.copy(object, source, node.ty, self.moves(id));
            return Some(place(object, node.ty));
        }
        let (elements, size) = self.sequence_parts(object);
        Some(match name {
            "size" | "empty" | "capacity" => Operand::Value(self.mix(&[], &[size])),
            "operator[]" | "at" | "front" | "back" => {
                let index = self.values(arguments);
                let address = self.mix(&[elements], &index);
                self.require(address);
                self.may_throw(name, address);
                place(address, element)
            }
            _ if name == "data" || name.ends_with("begin") || name.ends_with("end") => {
                Operand::Value(elements)
            }
            _ => {
                let (counts, values) = arguments.split_at(usize::from(resizes));
                let counts = self.values(counts);
                let count = self.mix(&[], &counts);
                self.require(if name.starts_with("pop") { size } else { count });
                if name != "fill" {
                    let slot = self.emit(Op::Part(object, Part::SIZE));
                    self.write(slot, count);
                }
                let is_statement =
                    self.shared.units[self.unit.index()].span.start == node.span.start;
                let object_text = self.program.text(node.kids[0].span);
                if resizes
                    && name != "reserve"
                    && is_statement
                    && node.span.start == node.kids[0].span.start
                    && node.kids[0].span.end < node.span.end
                    && !node.kids[0].has_effects()
                    && self.program.record_of(node.kids[0].ty).is_some()
                {
                    self.note_fill(
                        object,
                        class,
                        Some(String::from_utf8_lossy(object_text).into_owned()),
                    );
                }
                self.fill(object, element, values);
                place(elements, element)
            }
        })
    }

    fn note_fill(&mut self, object: Value, class: &Record, name: Option<String>) {
        let are_numbers = class.name == "vector"
            && self.is_inert(class.arguments[0])
            && self.is_flat(class.arguments[0])
            && self.program.record_of(class.arguments[0]).is_none_or(|element| element.plain);
        if let Some(name) = name {
            let elements = self.emit(Op::Part(object, Part::ELEMENTS));
            self.emit(Op::Fill { elements, name, are_numbers });
        }
    }

    /// New elements of a sequence, and what becomes of the old ones when it grows.
    fn fill(&mut self, object: Value, element: TypeId, arguments: &'a [Node]) {
        let elements = self.emit(Op::Part(object, Part::ELEMENTS));
        if !arguments.is_empty() {
            self.emplace(elements, element, arguments, false);
        }
        if !self.is_inert(element) {
            if arguments.is_empty() {
                self.initialize_by_default(elements, element);
            }
            self.copy(elements, elements, element, false);
            self.destroy(elements, element);
        }
    }

    fn may_throw(&mut self, name: &str, cause: Value) {
        if lists(THROWERS, name) {
            let (exception, cause) = (self.state("exception"), self.mix(&[], &[cause]));
            self.write(exception, cause);
        }
    }

    pub(super) fn standard_constructor(
        &mut self,
        address: Value,
        node: &'a Node,
        id: FunctionId,
        name: Option<String>,
    ) {
        let (program, kids) = (self.program, &node.kids[..]);
        let Some(class) = program.record_of(program.element(node.ty)) else { return };
        let is_allocator = |node: &&Node| {
            program.record_of(node.ty).is_some_and(|class| class.name == "allocator")
        };
        let given = &kids[..kids.len() - usize::from(kids.last().filter(is_allocator).is_some())];
        match (class.kind, given) {
            _ if lists(ACTIVE, &class.name) => _ = self.unknown_call(node, id, Some(address)),
            (_, []) => {}
            (RecordKind::SmartPointer, _) => self.hold_pointer(address, kids),
            (_, [original]) if program[id].role == (Role::Constructor { copies: true }) => {
                let source = self.referred(original);
                self.copy(address, source, node.ty, self.moves(id));
            }
            (RecordKind::Sequence, [count, values @ ..])
                if matches!(program[count.ty], Type::Int { .. }) =>
            {
                self.optional(count, kids, Some("0"), |this| {
                    let (count, size) =
                        (this.value(count), this.emit(Op::Part(address, Part::SIZE)));
                    this.require(count);
                    this.write(size, count);
                    this.note_fill(address, class, name);
                });
                self.fill(address, class.arguments[0], values);
            }
            _ if class.name.contains("fstream") => self.open_stream(address, class, kids),
            _ => _ = self.any_call(node, id, Some(address)),
        }
    }

    fn open_stream(&mut self, stream: Value, class: &Record, arguments: &'a [Node]) {
        self.values(&arguments[1..]).into_iter().for_each(|mode| self.require(mode));
        self.open(
            stream,
            arguments,
            class.name != "basic_ofstream",
            class.name != "basic_ifstream",
        );
    }

    /// The model that holds for any call. `built` is the object of a constructor.
    fn any_call(&mut self, node: &'a Node, id: FunctionId, built: Option<Value>) -> Operand {
        let (program, function) = (self.program, &self.program[id]);
        let name = function.name.as_str();
        let has_object = built.is_none() && function.role != Role::Free;
        let is_iterator = |node: &Node| {
            matches!(program[node.ty], Type::Iterator | Type::Pointer { .. } | Type::Array(_))
        };
        let is_output = |node: &Node| {
            is_iterator(node)
                || self.class_of(node.ty).is_some_and(|class| class.name.contains("iterator"))
        };
        let output = node.kids.iter().rposition(is_output).filter(|_| lists(COPIERS, name));
        let (mut inputs, mut pointers, mut written) =
            (Vec::new(), Vec::new(), Vec::from_iter(built.map(|to| (to, node.ty))));
        let (mut reached, mut vital) = (Vec::new(), Vec::new());
        let is_stream = self.class_of(node.ty).is_some_and(|class| class.name.contains("stream"));
        let prints = is_stream && name == "operator<<";
        for (index, argument) in node.kids.iter().enumerate() {
            let declared = index
                .checked_sub(usize::from(has_object))
                .map(|index| function.parameters.get(index));
            let (by_reference, is_constant) =
                match declared.map(|ty| program[ty.copied().unwrap_or(argument.ty)]) {
                    None => (
                        !matches!(program[argument.ty], Type::Pointer { .. }),
                        function.role == Role::Method { constant: true },
                    ),
                    Some(Type::Reference { constant, .. }) => (true, constant),
                    Some(Type::Pointer { constant, .. }) => (false, constant),
                    Some(_) => (false, false),
                };
            let value = if by_reference { self.referred(argument) } else { self.value(argument) };
            let target = match program[argument.ty] {
                Type::Pointer { to, .. } | Type::Array(to) if !by_reference => to,
                Type::Int { .. } | Type::Real { .. } | Type::Enum if !by_reference => {
                    inputs.push(value);
                    continue;
                }
                _ => argument.ty,
            };
            let memory = if self.is_flat(target) { value } else { self.emit(Op::Reach(value)) };
            // What a stream already holds makes no difference to writing more.
            inputs.push(if prints && index == 0 { memory } else { self.read(memory) });
            let is_text = self.class_of(argument.ty).is_some_and(|class| {
                class.name == "basic_string" || class.name.ends_with("stream")
            });
            let is_number = matches!(program[argument.ty], Type::Int { .. } | Type::Real { .. });
            vital.push(if is_text || is_number { memory } else { inputs[inputs.len() - 1] });
            reached.push((memory, argument.ty));
            let is_sequence =
                program.record_of(target).is_some_and(|class| class.kind == RecordKind::Sequence);
            pointers.push(memory);
            pointers.extend(is_sequence.then(|| self.emit(Op::Part(value, Part::ELEMENTS))));
            let is_view = program
                .record_of(target)
                .is_some_and(|class| class.name == "function" || class.name.starts_with("_B"));
            let is_read_only =
                lists(OBSERVERS, name) || output.is_some_and(|output| output != index);
            if is_view || !is_constant && !is_read_only {
                written.push((memory, target));
            }
        }
        let mut all = self.mix(&pointers, &inputs);
        let mut results = vec![all];
        for (memory, ty) in reached {
            results.extend(self.any_member(memory, ty, all));
            if !self.is_flat(ty)
                && !matches!(program[ty], Type::Iterator | Type::Pointer { .. } | Type::Array(_))
                || program[ty] == Type::Function
            {
                results.push(self.emit(Op::Call {
                    target: Target::Callback(memory),
                    this: None,
                    arguments: vec![all],
                }));
            }
        }
        if results.len() > 1 {
            // What was called may return a record or a reference.
            let returned = self.mix(&results[1..], &[]);
            results.push(self.read(returned));
            all = self.mix(&results, &[]);
        }
        if lists(TEXTUAL, name) && results.len() == 1 {
            vital.into_iter().for_each(|value| self.require(value));
        } else if !lists(TOTAL, name) {
            self.require(all);
        }
        self.may_throw(name, all);
        let first = pointers.first().copied().filter(|_| has_object || is_stream);
        if prints {
            self.emit(Op::Print);
        }
        let data = self.mix(&[], &[all]);
        for (memory, ty) in written {
            self.write(memory, if self.is_flat(ty) { data } else { all });
        }
        let is_own = node.kids.first().is_some_and(|object| {
            self.class_of(object.ty).is_some_and(|class| {
                class.kind == RecordKind::Standard && !lists(HOLDERS, &class.name)
            })
        });
        let pointer = first.filter(|_| is_own).map_or(all, |first| self.mix(&[first], &[all]));
        match program[function.result] {
            Type::Record(_) => {
                let contents = Operand::Value(if self.is_flat(node.ty) { data } else { all });
                place(self.address(contents), node.ty)
            }
            Type::Reference { to, .. } => place(pointer, to),
            _ => Operand::Value(if self.is_flat(node.ty) { data } else { pointer }),
        }
    }
}
