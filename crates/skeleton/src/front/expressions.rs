//! Expressions. libclang hides implicit conversions, default arguments and more behind one kind.

use clang_sys::*;

use super::Converter;
use super::clang::Cursor;
use super::declarations::is_function;
use crate::ast::{Kind, Node, Role, Type, TypeId};
use crate::source::Span;

/// In the order of `CXBinaryOperatorKind`, from its first valid member.
const BINARY_OPERATORS: [&str; 33] = [
    ".*", "->*", "*", "/", "%", "+", "-", "<<", ">>", "<=>", "<", ">", "<=", ">=", "==", "!=", "&",
    "^", "|", "&&", "||", "=", "*=", "/=", "%=", "+=", "-=", "<<=", ">>=", "&=", "^=", "|=", ",",
];

fn operands(cursor: Cursor) -> Vec<Cursor> {
    cursor.children().into_iter().filter(|child| child.is_expression()).collect()
}

fn without_wrappers(cursor: Cursor) -> Cursor {
    match (cursor.kind(), &operands(cursor)[..]) {
        (CXCursor_UnexposedExpr | CXCursor_ParenExpr, [inner]) => without_wrappers(*inner),
        _ => cursor,
    }
}

fn binary(cursor: Cursor) -> Kind {
    match BINARY_OPERATORS.get((cursor.binary_operator() as usize).wrapping_sub(1)).copied() {
        None | Some(".*" | "->*") => Kind::Unknown("pointer to a member".into()),
        Some(",") => Kind::Comma,
        Some("=") => Kind::Assign,
        Some(operator @ ("&&" | "||")) => Kind::Logical(operator),
        Some(operator) if cursor.kind() == CXCursor_CompoundAssignOperator => {
            Kind::Update(&operator[..operator.len() - 1])
        }
        Some(operator) => Kind::Binary(operator),
    }
}

fn unary(cursor: Cursor) -> Kind {
    match cursor.unary_operator() {
        CXUnaryOperator_PostInc | CXUnaryOperator_PreInc => Kind::Step(1),
        CXUnaryOperator_PostDec | CXUnaryOperator_PreDec => Kind::Step(-1),
        CXUnaryOperator_AddrOf => Kind::AddressOf,
        CXUnaryOperator_Deref => Kind::Deref,
        CXUnaryOperator_Plus => Kind::Unary("+"),
        CXUnaryOperator_Minus => Kind::Unary("-"),
        CXUnaryOperator_Not => Kind::Unary("~"),
        CXUnaryOperator_LNot => Kind::Unary("!"),
        CXUnaryOperator_Extension => Kind::Cast,
        _ => Kind::Unknown("operator".into()),
    }
}

impl<'u> Converter<'_, 'u> {
    pub(super) fn expressions(&mut self, parent: Cursor<'u>) -> Vec<Node> {
        operands(parent).into_iter().map(|operand| self.expression(operand)).collect()
    }

    pub(super) fn expression(&mut self, cursor: Cursor<'u>) -> Node {
        let (ty, span) = (self.ty(cursor.ty()), self.span(cursor));
        let node = |kind, kids| Node { kind, ty, span, kids };
        let kind = match cursor.kind() {
            CXCursor_DeclRefExpr | CXCursor_MemberRefExpr => return self.name(cursor, ty, span),
            CXCursor_CallExpr => return self.call(cursor, ty, span),
            CXCursor_UnexposedExpr | CXCursor_ParenExpr | CXCursor_PackExpansionExpr => {
                return self.wrapper(cursor, ty, span);
            }
            CXCursor_CXXThisExpr => return Node { span, ..self.this() },
            CXCursor_LambdaExpr => return self.closure(cursor, ty, span),
            CXCursor_StmtExpr => {
                let block =
                    cursor.children().pop().map_or(Node::empty(), |block| self.statement(block));
                return node(block.kind, block.kids);
            }
            CXCursor_IntegerLiteral | CXCursor_CharacterLiteral | CXCursor_CXXBoolLiteralExpr => {
                cursor.integer().map_or(Kind::Literal, Kind::Int)
            }
            CXCursor_CXXNullPtrLiteralExpr | CXCursor_GNUNullExpr => Kind::Int(0),
            CXCursor_FloatingLiteral | CXCursor_ImaginaryLiteral => Kind::Literal,
            CXCursor_StringLiteral => Kind::Text(cursor.name()),
            CXCursor_UnaryExpr | CXCursor_SizeOfPackExpr => Kind::Unevaluated(cursor.integer()),
            CXCursor_UnaryOperator => unary(cursor),
            CXCursor_BinaryOperator | CXCursor_CompoundAssignOperator => binary(cursor),
            CXCursor_ConditionalOperator => Kind::Choice,
            CXCursor_ArraySubscriptExpr => Kind::Index,
            CXCursor_CStyleCastExpr
            | CXCursor_CompoundLiteralExpr
            | CXCursor_CXXStaticCastExpr..=CXCursor_CXXFunctionalCastExpr => {
                let Some(operand) = operands(cursor).pop() else {
                    return node(Kind::Literal, Vec::new());
                };
                return node(Kind::Cast, vec![self.expression(operand)]);
            }
            CXCursor_InitListExpr => {
                let is_designator = |element: &Cursor| {
                    element.kind() == CXCursor_UnexposedExpr && element.ty().kind() == CXType_Void
                };
                Kind::List { designated: operands(cursor).iter().any(is_designator) }
            }
            CXCursor_CXXNewExpr => {
                let file = self.program().files.get(span.file.index());
                let words = file.map(|file| {
                    file.tokens_from(span.start).map(|token| token.1).take(2).collect::<Vec<_>>()
                });
                Kind::New {
                    placed: !matches!(words.as_deref(), Some([b"new", next]) if *next != b"("),
                }
            }
            CXCursor_CXXDeleteExpr => Kind::Delete,
            CXCursor_CXXThrowExpr => Kind::Throw,
            _ => Kind::Unknown(cursor.kind_name()),
        };
        node(kind, self.expressions(cursor))
    }

    fn this(&mut self) -> Node {
        let Some(this) = self.this else {
            return Node::group(Kind::Unknown("this".into()), Vec::new());
        };
        Node {
            ty: self.program()[this].ty,
            ..Node::group(Kind::Var(self.use_var(this)), Vec::new())
        }
    }

    /// Parentheses, an implicit conversion, or something else that libclang does not name.
    fn wrapper(&mut self, cursor: Cursor<'u>, ty: TypeId, span: Span) -> Node {
        let mut kids = self.expressions(cursor);
        let program = self.program();
        let is_argument_list = |ty: TypeId| {
            let (Type::Pointer { to, .. } | Type::Array(to)) = program[ty] else {
                return program.record_of(ty).is_some_and(|record| record.name == "__va_list");
            };
            program.record_of(to).is_some_and(|record| record.name == "__va_list_tag")
        };
        let kind = match &kids[..] {
            [] => cursor.integer().map_or(Kind::Literal, Kind::Int),
            [list] if is_argument_list(list.ty) && !is_argument_list(ty) => Kind::NextVariadic,
            [_] => {
                let inner = kids.remove(0);
                return Node {
                    span: if span.contains(inner.span) { span } else { inner.span },
                    ..inner
                };
            }
            // A designator with its value, or the arguments of a constructor in a template.
            _ if matches!(program[ty], Type::Void | Type::Unknown) => {
                Kind::List { designated: true }
            }
            _ => Kind::Unknown("expression".into()),
        };
        Node { kind, ty, span, kids }
    }

    /// A variable, field, function or enumerator.
    fn name(&mut self, cursor: Cursor<'u>, ty: TypeId, span: Span) -> Node {
        let mut kids = self.expressions(cursor);
        let is_member = cursor.kind() == CXCursor_MemberRefExpr;
        let target = cursor.referenced().unwrap_or(cursor);
        let kind = match target.kind() {
            CXCursor_VarDecl | CXCursor_ParmDecl => {
                let var = self.var(target);
                Kind::Var(self.use_var(var))
            }
            CXCursor_UnexposedDecl if self.vars.contains_key(&target.identity()) => {
                Kind::Part(self.use_var(self.vars[&target.identity()]))
            }
            CXCursor_FieldDecl if is_member => {
                kids.truncate(1);
                if kids.is_empty() {
                    kids.push(self.this());
                }
                Kind::Member(self.field(target))
            }
            CXCursor_FieldDecl | CXCursor_EnumConstantDecl | CXCursor_NonTypeTemplateParameter => {
                cursor.integer().map_or(Kind::Literal, Kind::Int)
            }
            _ if is_function(target) => {
                let function = self.function(target);
                let declared = &self.program()[function];
                // A stream's manipulator is called by the stream, and only prints.
                let manipulates = declared.standard
                    && matches!(self.program()[declared.result], Type::Reference { .. });
                match target.location().in_system_header {
                    true if manipulates => Kind::Literal,
                    true => Kind::Function(self.thunk(function, span)),
                    false => Kind::Function(function),
                }
            }
            _ => {
                if is_member && kids.is_empty() {
                    kids.push(self.this());
                }
                Kind::Unresolved(self.last_name(target, span))
            }
        };
        Node { kind, ty, span, kids }
    }

    /// The name that ends a dependent expression, for which libclang may have no spelling.
    fn last_name(&self, cursor: Cursor, span: Span) -> String {
        let name = cursor.name();
        if !name.is_empty() || span.is_none() {
            return name;
        }
        String::from_utf8_lossy(self.program()[span.file].token_before(span.end).1).into_owned()
    }

    fn call(&mut self, cursor: Cursor<'u>, ty: TypeId, span: Span) -> Node {
        let (arguments, children) = (cursor.arguments(), operands(cursor));
        let is_argument = |child: &Cursor| {
            arguments.iter().any(|argument| argument.identity() == child.identity())
        };
        let called =
            children.iter().find(|child| !is_argument(child)).map(|&child| without_wrappers(child));
        let target = cursor.referenced().filter(|target| is_function(*target));
        let is_named = called.is_none_or(|called| {
            matches!(called.kind(), CXCursor_DeclRefExpr | CXCursor_MemberRefExpr)
        });
        let Some(target) =
            target.filter(|target| is_named || target.kind() == CXCursor_Constructor)
        else {
            let mut kids = self.expressions(cursor);
            let kind = match kids.first().map(|first| &first.kind) {
                // A copy that the compiler leaves out.
                Some(_) if called.is_none() && kids.len() == 1 => return kids.remove(0),
                Some(Kind::Unresolved(name)) => Kind::Unresolved(name.clone()),
                Some(_) if called.is_some() && !arguments.is_empty() | (kids.len() == 1) => {
                    Kind::IndirectCall
                }
                _ => Kind::Unresolved(cursor.name()),
            };
            return Node { kind, ty, span, kids };
        };
        // The object of an operator comes first, so that a lambda is known before its operator.
        let member = called.filter(|called| called.kind() == CXCursor_MemberRefExpr);
        let object = member.map(|member| match operands(member).first() {
            Some(&object) => self.expression(object),
            None if target.is_static_method() => Node::empty(),
            None => self.this(),
        });
        let mut kids: Vec<_> =
            arguments.iter().map(|&argument| self.expression(argument)).collect();
        let callee = self.function(target);
        let role = self.program()[callee].role;
        let skipped = usize::from(matches!(role, Role::Method { .. }) && member.is_none());
        for (index, kid) in kids.iter_mut().enumerate().skip(skipped) {
            let is_omitted = kid.span.is_none() && arguments[index].children().is_empty();
            if let Some(default) = target
                .argument(index - skipped)
                .and_then(Cursor::initializer)
                .filter(|_| is_omitted)
            {
                *kid = Node { span: Span::NONE, ..self.expression(default) };
            }
        }
        if let Role::Constructor { .. } = role {
            return Node { kind: Kind::Construct(callee), ty, span, kids };
        }
        let kind = Kind::Call { callee, dynamic: cursor.is_dynamic_call() };
        match object {
            Some(object) if role == Role::Free => Node {
                kind: Kind::Comma,
                ty,
                span,
                kids: vec![object, Node { kind, ty, span, kids }],
            },
            object => Node { kind, ty, span, kids: object.into_iter().chain(kids).collect() },
        }
    }

    fn closure(&mut self, cursor: Cursor<'u>, ty: TypeId, span: Span) -> Node {
        let mut kids = Vec::new();
        for child in cursor.children() {
            let captured = child.referenced().filter(|_| child.kind() == CXCursor_VariableRef);
            if let Some(declared) =
                captured.filter(|captured| !self.vars.contains_key(&captured.identity()))
            {
                kids.push(self.variable(declared));
            } else if child.is_expression() {
                kids.push(self.expression(child));
            }
        }
        let kind = self.lambda(cursor).map_or(Kind::Unknown("lambda".into()), Kind::Lambda);
        Node { kind, ty, span, kids }
    }
}
