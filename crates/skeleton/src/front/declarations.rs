//! Types, records, variables and functions: each is converted when it is first named.

use clang_sys::*;

use super::Converter;
use super::clang::{ClangType, Cursor};
use crate::ast::*;
use crate::source::Span;

pub fn is_function(cursor: Cursor) -> bool {
    matches!(
        cursor.kind(),
        CXCursor_FunctionDecl
            | CXCursor_CXXMethod
            | CXCursor_Constructor
            | CXCursor_Destructor
            | CXCursor_ConversionFunction
            | CXCursor_FunctionTemplate
    )
}

fn is_record(cursor: Cursor) -> bool {
    matches!(cursor.kind(), CXCursor_StructDecl | CXCursor_ClassDecl | CXCursor_UnionDecl)
        || is_class_template(cursor)
}

fn is_class_template(cursor: Cursor) -> bool {
    matches!(cursor.kind(), CXCursor_ClassTemplate | CXCursor_ClassTemplatePartialSpecialization)
}

fn ancestors(cursor: Cursor) -> impl Iterator<Item = Cursor> {
    std::iter::successors(Some(cursor), |cursor| cursor.parent())
}

fn is_standard(cursor: Cursor) -> bool {
    let outermost = ancestors(cursor).filter(|scope| scope.kind() == CXCursor_Namespace).last();
    cursor.location().in_system_header
        && outermost.is_some_and(|scope| matches!(scope.name().as_str(), "std" | "__gnu_cxx"))
}

/// Inserters and stream iterators do not behave as pointers.
fn is_iterator(name: &str) -> bool {
    name.contains("iterator") && !name.contains("insert") && !name.contains("stream")
        || name == "__wrap_iter"
}

fn body_of(function: Cursor) -> Option<Cursor> {
    let is_body =
        |child: &Cursor| matches!(child.kind(), CXCursor_CompoundStmt | CXCursor_CXXTryStmt);
    function.children().into_iter().rfind(is_body)
}

impl<'u> Converter<'_, 'u> {
    /// Converts what a declaration outside functions defines.
    pub(super) fn declaration(&mut self, cursor: Cursor<'u>) {
        if is_function(cursor) {
            if cursor.is_definition() {
                self.function(cursor);
            }
        } else if cursor.kind() == CXCursor_VarDecl {
            if cursor.initializer().is_some() || cursor.is_definition() {
                let node = self.variable(cursor);
                self.linker.program.globals.push(node);
            }
        } else if is_record(cursor)
            || matches!(
                cursor.kind(),
                CXCursor_Namespace
                    | CXCursor_LinkageSpec
                    | CXCursor_UnexposedDecl
                    | CXCursor_FriendDecl
            )
        {
            cursor.children().into_iter().for_each(|child| self.declaration(child));
        }
    }

    pub(super) fn ty(&mut self, ty: ClangType<'u>) -> TypeId {
        let ty = ty.canonical();
        if let Some(&known) = self.types.get(&ty.identity()) {
            return known;
        }
        let converted = match ty.kind() {
            CXType_Void => Type::Void,
            CXType_Bool..=CXType_UInt128 => Type::Int { bytes: ty.size() as u8, unsigned: true },
            CXType_Char_S..=CXType_Int128 => Type::Int { bytes: ty.size() as u8, unsigned: false },
            CXType_Float..=CXType_LongDouble | CXType_Float128 | CXType_Complex => {
                Type::Real { bytes: ty.size() as u8 }
            }
            CXType_Enum => Type::Enum,
            CXType_Pointer => {
                Type::Pointer { to: self.ty(ty.pointee()), constant: ty.pointee().is_const() }
            }
            CXType_LValueReference | CXType_RValueReference => {
                Type::Reference { to: self.ty(ty.pointee()), constant: ty.pointee().is_const() }
            }
            CXType_ConstantArray
            | CXType_IncompleteArray
            | CXType_VariableArray
            | CXType_DependentSizedArray => Type::Array(self.ty(ty.element())),
            CXType_FunctionProto | CXType_FunctionNoProto => Type::Function,
            CXType_Record => match ty.declaration() {
                Some(class) if class.name().starts_with("(lambda") => Type::Function,
                Some(class) if is_iterator(&class.name()) && is_standard(class) => Type::Iterator,
                Some(class) => Type::Record(self.record(class)),
                None => Type::Unknown,
            },
            _ => Type::Unknown,
        };
        let id = self.linker.type_id(converted);
        self.types.insert(ty.identity(), id);
        id
    }

    /// libclang reports a parameter's type as written, though an array there is a pointer.
    fn decayed(&mut self, ty: TypeId) -> TypeId {
        match self.program()[ty] {
            Type::Array(to) => self.linker.type_id(Type::Pointer { to, constant: false }),
            _ => ty,
        }
    }

    fn record(&mut self, cursor: Cursor<'u>) -> RecordId {
        let cursor = cursor.definition().unwrap_or(cursor);
        if let Some(&known) = self.records.get(&cursor.identity()) {
            return known;
        }
        let (name, ty) = (cursor.name(), cursor.ty().canonical());
        let kind = match name.as_str() {
            _ if cursor.kind() == CXCursor_UnionDecl => RecordKind::Union,
            _ if !is_standard(cursor) => RecordKind::Fields,
            "vector" | "array" | "deque" if ty.argument(0).kind() != CXType_Bool => {
                RecordKind::Sequence
            }
            "unique_ptr" | "shared_ptr" => RecordKind::SmartPointer,
            _ => RecordKind::Standard,
        };
        let record = Record {
            symbol: self.linker.symbol(name.clone()),
            name,
            kind,
            plain: kind == RecordKind::Fields && ty.is_plain() && cursor.template().is_none(),
            fields: Vec::new(),
            bases: Vec::new(),
            methods: Vec::new(),
            arguments: Vec::new(),
        };
        let id = RecordId::push(&mut self.linker.program.records, record);
        self.records.insert(cursor.identity(), id);
        let arguments = (0..ty.argument_count()).map(|index| self.ty(ty.argument(index))).collect();
        self.linker.program[id].arguments = arguments;
        if kind == RecordKind::Fields {
            self.members(id, cursor);
        }
        id
    }

    fn members(&mut self, record: RecordId, cursor: Cursor<'u>) {
        let mut members = cursor.children();
        if !members.iter().any(|member| member.kind() == CXCursor_FieldDecl || is_function(*member))
            && let Some(template) = cursor.template()
        {
            members = template.definition().unwrap_or(template).children();
        }
        let mut fields = cursor.ty().canonical().fields();
        if is_class_template(cursor) {
            fields = members
                .iter()
                .copied()
                .filter(|member| member.kind() == CXCursor_FieldDecl)
                .collect();
        }
        for field in fields {
            let field = self.field(field);
            self.linker.program[record].fields.push(field);
        }
        for member in members {
            if member.kind() == CXCursor_CXXBaseSpecifier {
                let base = member.ty().canonical().declaration().filter(|base| is_record(*base));
                if let Some(base) =
                    base.map(|base| self.record(base)).filter(|base| *base != record)
                {
                    self.linker.program[base].plain = false;
                    self.linker.program[record].plain = false;
                    self.linker.program[record].bases.push(base);
                }
            } else if is_function(member) && !member.location().in_system_header {
                let method = self.function(member);
                self.linker.program[record].methods.push(method);
            }
        }
    }

    pub(super) fn field(&mut self, cursor: Cursor<'u>) -> FieldId {
        let record = self.record(cursor.parent().unwrap_or(cursor));
        let ty = self.ty(cursor.ty());
        if let Some(&known) = self.fields.get(&cursor.identity()) {
            return known;
        }
        let name = cursor.name();
        let symbol = self.linker.symbol(format!("{}::{name}", self.program()[record].name));
        // libclang's errors are negative, as is the size of a flexible array.
        let extent =
            self.program()[record].plain.then(|| (cursor.bit_offset(), cursor.ty().size()));
        let bits = match extent {
            Some((start @ 0.., bytes @ 1..)) => {
                start..start.saturating_add(bytes.saturating_mul(8))
            }
            Some((start, _)) => start.max(0)..i64::MAX,
            None => 0..i64::MAX,
        };
        let field = Field { name, symbol, ty, record, bits, is_ragged: false, initializer: None };
        let id = FieldId::push(&mut self.linker.program.fields, field);
        self.fields.insert(cursor.identity(), id);
        // A default initialiser follows `=` or starts with a brace, unlike a dimension or a width.
        if let Some(last) = cursor.children().pop().filter(|last| last.is_expression()) {
            let span = self.span(last);
            if !span.is_none()
                && !matches!(self.program()[span.file].token_before(span.start).1, b"[" | b":")
            {
                let this = self.this_of(None, None);
                let outer = (self.function.take(), self.this.replace(this));
                let value = self.expression(last);
                (self.function, self.this) = outer;
                let this = Node::group(Kind::Var(this), Vec::new());
                self.linker.program[id].initializer =
                    Some(Node::group(Kind::Comma, vec![this, value]));
            }
        }
        id
    }

    fn new_var(&mut self, name: String, ty: TypeId, owner: Option<FunctionId>) -> VarId {
        let var = Var {
            name,
            ty,
            owner,
            is_parameter: false,
            captured: false,
            in_library: false,
            constant: None,
        };
        VarId::push(&mut self.linker.program.vars, var)
    }

    fn this_of(&mut self, function: Option<FunctionId>, class: Option<RecordId>) -> VarId {
        let to = self.linker.type_id(class.map_or(Type::Unknown, Type::Record));
        let ty = self.linker.type_id(Type::Pointer { to, constant: false });
        self.new_var("this".into(), ty, function)
    }

    pub(super) fn var(&mut self, cursor: Cursor<'u>) -> VarId {
        let cursor =
            cursor.canonical().filter(|_| cursor.kind() == CXCursor_VarDecl).unwrap_or(cursor);
        let usr = (cursor.has_static_storage() && cursor.is_external()).then(|| cursor.usr());
        let linked = usr.as_ref().and_then(|usr| self.linker.vars.get(usr));
        if let Some(&known) = self.vars.get(&cursor.identity()).or(linked) {
            return known;
        }
        let is_parameter = cursor.kind() == CXCursor_ParmDecl;
        let mut ty = self.ty(cursor.ty());
        // `auto` inherits the spelling of an array parameter.
        let is_copy =
            cursor.initializer().is_some_and(|value| value.kind() == CXCursor_UnexposedExpr)
                && cursor.ty().kind() != CXType_ConstantArray
                && cursor.ty().kind() != CXType_Elaborated;
        if is_parameter || is_copy {
            ty = self.decayed(ty);
        }
        let id =
            self.new_var(cursor.name(), ty, self.function.filter(|_| !cursor.has_static_storage()));
        let is_integer = matches!(self.program()[ty], Type::Int { .. } | Type::Enum);
        let is_constant = is_integer && !is_parameter && cursor.ty().canonical().is_const();
        let is_simple = |value: Cursor| !has_call(value);
        let var = &mut self.linker.program[id];
        var.is_parameter = is_parameter;
        var.in_library = cursor.location().in_system_header;
        if is_constant && cursor.initializer().is_some_and(is_simple) {
            var.constant = cursor.integer();
        }
        self.vars.insert(cursor.identity(), id);
        self.linker.vars.extend(usr.map(|usr| (usr, id)));
        id
    }

    /// Notes that the current function uses the variable.
    pub(super) fn use_var(&mut self, id: VarId) -> VarId {
        let var = &mut self.linker.program[id];
        var.captured |= var.owner.is_some() && var.owner != self.function;
        id
    }

    pub(super) fn function(&mut self, cursor: Cursor<'u>) -> FunctionId {
        let class = cursor.parent().filter(|parent| is_record(*parent));
        let definition = cursor.definition().filter(|found| !found.location().in_system_header);
        // A lambda's operator is known by its body, which its expression shares.
        let is_lambda = class.is_some_and(|class| self.closures.contains_key(&class.identity()));
        let body = definition.filter(|_| is_lambda).and_then(body_of);
        let key = body.or(cursor.canonical()).unwrap_or(cursor).identity();
        if let Some(&known) = self.functions.get(&key) {
            if is_lambda {
                // Only a call shows whether it returns a reference.
                self.linker.program[known].result = self.ty(cursor.result_type());
            }
            return known;
        }
        let usr = (cursor.is_external() && !is_lambda)
            .then(|| cursor.usr())
            .filter(|usr| !usr.is_empty());
        let linked = usr.as_ref().and_then(|usr| self.linker.functions.get(usr).copied());
        let id = linked.unwrap_or_else(|| self.new_function(cursor.name()));
        self.functions.insert(key, id);
        self.linker.functions.extend(usr.map(|usr| (usr, id)));
        let is_defined = self.program()[id].definition.is_some();
        if linked.is_none() || definition.is_some() && !is_defined {
            self.describe(id, definition.unwrap_or(cursor), class);
            if !self.program()[id].implicit {
                self.pending.extend(definition.map(|definition| (id, definition)));
            }
        }
        id
    }

    fn new_function(&mut self, name: String) -> FunctionId {
        let function = Function {
            name,
            standard: false,
            class: None,
            role: Role::Free,
            parameters: Vec::new(),
            result: TypeId::UNKNOWN,
            is_virtual: false,
            implicit: false,
            pattern: false,
            definition: None,
        };
        FunctionId::push(&mut self.linker.program.functions, function)
    }

    fn describe(&mut self, id: FunctionId, cursor: Cursor<'u>, class: Option<Cursor<'u>>) {
        let class_name = class.map(Cursor::name).unwrap_or_default();
        let is_template = cursor.kind() == CXCursor_FunctionTemplate;
        let name = cursor.name();
        let names_class = name.split('<').next() == Some(&class_name);
        let role = match cursor.kind() {
            _ if class.is_none() || cursor.is_static_method() => Role::Free,
            CXCursor_Destructor => Role::Destructor,
            kind if kind == CXCursor_Constructor || names_class => Role::Constructor {
                copies: cursor.is_copy_constructor() || cursor.is_move_constructor(),
            },
            _ => Role::Method { constant: cursor.is_const_method() },
        };
        let signature = cursor.ty().canonical();
        let parameters =
            (0..signature.parameter_count()).map(|index| self.ty(signature.parameter(index)));
        let parameters = parameters.collect();
        let result = self.ty(cursor.result_type());
        let class = class.map(|class| self.record(class));
        let function = &mut self.linker.program[id];
        function.standard = is_standard(cursor);
        let is_inherited = cursor.kind() == CXCursor_Constructor && !names_class;
        function.implicit = !function.standard && (cursor.is_defaulted() || is_inherited);
        function.pattern = is_template || ancestors(cursor).any(is_class_template);
        function.is_virtual = cursor.is_virtual();
        (function.class, function.role, function.parameters, function.result) =
            (class, role, parameters, result);
    }

    pub(super) fn define(&mut self, id: FunctionId, cursor: Cursor<'u>) {
        let Some(body) = body_of(cursor) else { return };
        let Function { role, class, .. } = self.program()[id];
        let this = (role != Role::Free).then(|| self.this_of(Some(id), class));
        let captured =
            cursor.parent().and_then(|class| self.closures.get(&class.identity()).copied());
        (self.function, self.this) = (Some(id), captured.unwrap_or(this));
        self.definition(id, cursor, body, this, captured.is_some());
    }

    /// Converts a lambda at once, while the variables that it captures are known.
    pub(super) fn lambda(&mut self, cursor: Cursor<'u>) -> Option<FunctionId> {
        let body = body_of(cursor)?;
        if let Some(&known) = self.functions.get(&body.identity()) {
            return Some(known);
        }
        let id = self.new_function("operator()".into());
        self.functions.insert(body.identity(), id);
        self.closures.insert(cursor.ty().canonical().declaration()?.identity(), self.this);
        self.linker.program[id].role = Role::Method { constant: true };
        let this = self.this_of(Some(id), None);
        let outer = self.function.replace(id);
        self.definition(id, cursor, body, Some(this), true);
        self.function = outer;
        Some(id)
    }

    fn definition(
        &mut self,
        id: FunctionId,
        cursor: Cursor<'u>,
        body: Cursor<'u>,
        this: Option<VarId>,
        is_lambda: bool,
    ) {
        let children = cursor.children();
        let mut declared = cursor.arguments();
        if declared.is_empty() {
            declared = children
                .iter()
                .copied()
                .filter(|child| child.kind() == CXCursor_ParmDecl)
                .collect();
        }
        let parameters: Vec<_> =
            declared.into_iter().map(|parameter| self.var(parameter)).collect();
        self.linker.program[id].parameters =
            parameters.iter().map(|&var| self.program()[var].ty).collect();
        let mut initializers = Vec::new();
        if matches!(self.program()[id].role, Role::Constructor { .. }) {
            let mut field = None;
            for child in children {
                if child.kind() == CXCursor_MemberRef {
                    field = child.referenced().map(|member| self.field(member));
                } else if child.is_expression() {
                    initializers.push((field.take(), self.expression(child)));
                }
            }
        }
        let body = self.statement(body);
        let head = Span { end: body.span.start, ..self.span(cursor) };
        let says = |words: &[&[u8]]| {
            !head.is_none()
                && self.program()[head.file].tokens_in(head).any(|token| words.contains(&token.1))
        };
        let constexpr = says(&[b"constexpr", b"consteval"]);
        let deduced = is_lambda || self.is_cxx && says(&[b"auto"]);
        let is_cxx = self.is_cxx;
        let definition =
            Definition { this, parameters, initializers, body, is_cxx, constexpr, deduced };
        self.linker.program[id].definition = Some(definition);
    }

    /// A function that calls `callee`, so that a pointer to a library's function leads to a body.
    pub(super) fn thunk(&mut self, callee: FunctionId, span: Span) -> FunctionId {
        let id = self.new_function(String::new());
        let Function { result, ref parameters, .. } = self.program()[callee];
        let types = parameters.clone();
        let parameters: Vec<_> =
            types.iter().map(|&ty| self.new_var(String::new(), ty, Some(id))).collect();
        let argument = |(&var, &ty)| Node { ty, ..Node::group(Kind::Var(var), Vec::new()) };
        let kids = parameters.iter().zip(&types).map(argument).collect();
        let call = Node { kind: Kind::Call { callee, dynamic: false }, ty: result, span, kids };
        let body = Node::group(Kind::Return, vec![call]);
        let function = &mut self.linker.program[id];
        (function.parameters, function.result) = (types, result);
        function.definition = Some(Definition {
            this: None,
            parameters,
            initializers: Vec::new(),
            body,
            is_cxx: self.is_cxx,
            constexpr: false,
            deduced: false,
        });
        id
    }
}

/// libclang's evaluator looks past side effects, so an expression with a call is never a constant.
fn has_call(cursor: Cursor) -> bool {
    cursor.kind() == CXCursor_CallExpr || cursor.children().into_iter().any(has_call)
}
