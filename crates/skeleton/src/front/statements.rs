//! Statements. libclang leaves out a statement's empty parts, so the text says which is which.

use clang_sys::*;

use super::Converter;
use super::clang::Cursor;
use crate::ast::{Kind, Node, TypeId};
use crate::source::Span;

fn is_variable(cursor: Cursor) -> bool {
    // A structured binding is an unexposed declaration with an initialiser.
    cursor.kind() == CXCursor_VarDecl
        || cursor.kind() == CXCursor_UnexposedDecl && cursor.initializer().is_some()
}

impl<'u> Converter<'_, 'u> {
    pub(super) fn statement(&mut self, cursor: Cursor<'u>) -> Node {
        let mut node = if cursor.is_expression() {
            self.expression(cursor)
        } else if is_variable(cursor) {
            return self.variable(cursor);
        } else {
            let span = self.span(cursor);
            let (kind, kids) = self.statement_parts(cursor, span);
            Node { kind, ty: TypeId::UNKNOWN, span, kids }
        };
        if node.span.is_none() {
            return node;
        }
        // libclang's extents stop short of the semicolon, which is part of the statement to us.
        let file = &self.program()[node.span.file];
        let (at, next) = file.token_from(node.span.end);
        let last = node.kids.iter().rfind(|kid| kid.kind != Kind::Empty || !kid.span.is_none());
        match node.kind {
            Kind::Block | Kind::Declarations | Kind::Empty | Kind::Try | Kind::Catch(_)
                if !cursor.is_expression() => {}
            Kind::If { .. }
            | Kind::Loop { tests_first: true }
            | Kind::Range(_)
            | Kind::Switch
            | Kind::Case
            | Kind::Label(_) => {
                let last = last.map(|last| last.span).filter(|last| last.file == node.span.file);
                node.span.end = node.span.end.max(last.map_or(0, |last| last.end));
            }
            _ if next == b";" => node.span.end = at + 1,
            _ => {}
        }
        node
    }

    /// A part of a statement's head, which has no semicolon of its own.
    fn head_part(&mut self, cursor: Cursor<'u>) -> Node {
        if cursor.is_expression() { self.expression(cursor) } else { self.statement(cursor) }
    }

    fn statements(&mut self, cursors: &[Cursor<'u>]) -> Vec<Node> {
        cursors.iter().map(|&cursor| self.statement(cursor)).collect()
    }

    fn sequence(&mut self, cursors: &[Cursor<'u>]) -> Node {
        let mut parts: Vec<_> = cursors.iter().map(|&cursor| self.head_part(cursor)).collect();
        match parts.len() {
            0 => Node::empty(),
            1 => parts.remove(0),
            _ => Node::group(Kind::Comma, parts),
        }
    }

    /// The semicolons and the end of the parenthesis after `keyword`, unless a macro wrote them.
    fn head(&self, span: Span, keyword: &[u8]) -> Option<(Vec<usize>, usize)> {
        let file = self.program().files.get(span.file.index())?;
        (file.token_from(span.start).1 == keyword).then(|| file.bracket(span.start))
    }

    fn statement_parts(&mut self, cursor: Cursor<'u>, span: Span) -> (Kind, Vec<Node>) {
        let children = cursor.children();
        match (cursor.kind(), &children[..]) {
            (CXCursor_NullStmt, _) => (Kind::Empty, Vec::new()),
            (CXCursor_CompoundStmt, all) => (Kind::Block, self.statements(all)),
            (CXCursor_DeclStmt, all) => (
                Kind::Declarations,
                all.iter().map(|&declared| self.local_declaration(declared)).collect(),
            ),
            (CXCursor_IfStmt, all) => self.branch(all, span),
            (CXCursor_ForStmt, [head @ .., body]) => {
                let mut kids = self.for_head(head, span);
                kids.push(self.statement(*body));
                (Kind::Loop { tests_first: true }, kids)
            }
            (CXCursor_WhileStmt, [head @ .., body]) => {
                let kids =
                    vec![Node::empty(), self.sequence(head), Node::empty(), self.statement(*body)];
                (Kind::Loop { tests_first: true }, kids)
            }
            (CXCursor_DoStmt, [body, test]) => {
                let body = self.statement(*body);
                (
                    Kind::Loop { tests_first: false },
                    vec![Node::empty(), self.expression(*test), Node::empty(), body],
                )
            }
            (CXCursor_CXXForRangeStmt, [variable, range, body])
                if self.head(span, b"for").is_none_or(|(semicolons, _)| semicolons.is_empty()) =>
            {
                let var = self.var(*variable);
                self.bindings(*variable);
                (Kind::Range(var), vec![self.expression(*range), self.statement(*body)])
            }
            (CXCursor_SwitchStmt, [set_up @ .., value, body])
                if self.head(span, b"switch").is_none_or(|head| head.0.is_empty()) =>
            {
                (
                    Kind::Switch,
                    vec![self.sequence(set_up), self.expression(*value), self.statement(*body)],
                )
            }
            (CXCursor_CaseStmt | CXCursor_DefaultStmt, [.., body]) => {
                (Kind::Case, vec![self.statement(*body)])
            }
            (CXCursor_LabelStmt, [body]) => {
                (Kind::Label(cursor.name()), vec![self.statement(*body)])
            }
            (CXCursor_GotoStmt, [label]) => (Kind::Goto(label.name()), Vec::new()),
            (CXCursor_BreakStmt, _) => (Kind::Break, Vec::new()),
            (CXCursor_ContinueStmt, _) => (Kind::Continue, Vec::new()),
            (CXCursor_ReturnStmt, _) => (Kind::Return, self.expressions(cursor)),
            (CXCursor_CXXTryStmt, all) => (Kind::Try, self.statements(all)),
            (CXCursor_CXXCatchStmt, [caught @ .., body]) => {
                let var = caught.first().map(|&caught| self.var(caught));
                (Kind::Catch(var), vec![self.statement(*body)])
            }
            // A statement with an attribute, or with a pragma that clang knows.
            (CXCursor_UnexposedStmt, [inner]) => {
                let inner = self.statement(*inner);
                (inner.kind, inner.kids)
            }
            (_, all) => {
                let parts: Vec<_> = all
                    .iter()
                    .copied()
                    .filter(|part| part.is_statement() || is_variable(*part))
                    .collect();
                (Kind::Unknown(cursor.kind_name()), self.statements(&parts))
            }
        }
    }

    fn branch(&mut self, children: &[Cursor<'u>], span: Span) -> (Kind, Vec<Node>) {
        let head = self.head(span, b"if");
        let head_length = match head {
            Some((_, end)) => {
                let in_head = |child: &&Cursor| Span { end, ..span }.contains(self.span(**child));
                children.iter().take_while(in_head).count()
            }
            None => children.iter().take_while(|child| !child.is_expression()).count() + 1,
        };
        let (Some([set_up @ .., test]), Some(arms)) =
            (children.get(..head_length), children.get(head_length..))
        else {
            return (Kind::Unknown("if".into()), self.statements(children));
        };
        // libclang lists a condition's variable before the statement that precedes it.
        let set_up: Vec<_> = set_up.iter().rev().copied().collect();
        let mut kids = vec![self.sequence(&set_up), self.head_part(*test)];
        kids.extend(self.statements(arms));
        kids.resize(4, Node::empty());
        let constexpr = head.is_some()
            && self.program()[span.file].token_from(span.start + 2).1 == b"constexpr";
        (Kind::If { constexpr }, kids)
    }

    fn for_head(&mut self, parts: &[Cursor<'u>], span: Span) -> Vec<Node> {
        if let Some((semicolons, _)) = self.head(span, b"for").filter(|head| head.0.len() == 2) {
            let mut slots = [Vec::new(), Vec::new(), Vec::new()];
            for &part in parts {
                let start = self.span(part).start;
                slots[semicolons.partition_point(|&semicolon| semicolon < start)].push(part);
            }
            return slots.iter().map(|slot| self.sequence(slot)).collect();
        }
        let declares_in_test = parts.iter().any(|part| is_variable(*part));
        let parts: Vec<_> = parts.iter().map(|&part| self.head_part(part)).collect();
        match parts.len() {
            3 if !declares_in_test => parts,
            _ => vec![Node::empty(), Node::group(Kind::Shuffled, parts), Node::empty()],
        }
    }

    fn local_declaration(&mut self, cursor: Cursor<'u>) -> Node {
        if is_variable(cursor) {
            return self.variable(cursor);
        }
        // The methods of a local class are functions like any other.
        self.declaration(cursor);
        Node {
            span: self.span(cursor),
            ..Node::group(Kind::TypeDeclaration, self.expressions(cursor))
        }
    }

    fn bindings(&mut self, cursor: Cursor<'u>) {
        let var = self.var(cursor);
        for part in
            cursor.children().into_iter().filter(|part| part.kind() == CXCursor_UnexposedDecl)
        {
            self.vars.insert(part.identity(), var);
        }
    }

    pub(super) fn variable(&mut self, cursor: Cursor<'u>) -> Node {
        let var = self.var(cursor);
        self.bindings(cursor);
        let initializer = cursor.initializer();
        let mut in_type: Vec<_> =
            cursor.children().into_iter().filter(|child| child.is_expression()).collect();
        if initializer.is_some() {
            in_type.pop();
        }
        let kids =
            in_type.into_iter().chain(initializer).map(|child| self.expression(child)).collect();
        let name_end = cursor.location().offset + cursor.name().len();
        let kind = Kind::Variable { var, initialized: initializer.is_some(), name_end };
        Node { kind, ty: self.program()[var].ty, span: self.span(cursor), kids }
    }
}
