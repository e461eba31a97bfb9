//! The actions for statements and declarations.

use super::{Builder, Mark};
use crate::syntax::ast::*;
use crate::syntax::lexer::Token;

/// Stands for a loop's body until [`Builder::loop_body`] has it.
const NO_BODY: StmtId = StmtId(u32::MAX);

impl Builder<'_> {
    pub fn build_declaration(
        &mut self,
        start: u32,
        kind: DeclarationKind,
        declarators: Mark<Declarator>,
        end: u32,
    ) -> StmtId {
        let declarators = self.finish(declarators);
        self.add_stmt(start, StmtKind::Declaration { kind, declarators }, end)
    }

    pub fn build_if_statement(
        &mut self,
        start: u32,
        test: ExprId,
        consequent: StmtId,
        alternate: Option<StmtId>,
        end: u32,
    ) -> StmtId {
        let consequent = self.build_branch(consequent);
        let alternate = alternate.map(|alternate| self.build_branch(alternate));
        self.add_stmt(start, StmtKind::If { test, consequent, alternate }, end)
    }

    /// <https://tc39.es/ecma262/#sec-functiondeclarations-in-ifstatement-statement-clauses>
    ///
    /// The checker knows such a block by its having the same span as its function.
    fn build_branch(&mut self, statement: StmtId) -> StmtId {
        let Stmt { kind: StmtKind::Function { .. }, span } = self.ast[statement] else {
            return statement;
        };
        let body = self.ast.list(&[statement]);
        self.ast.add(Stmt { kind: StmtKind::Block { body, scope: None }, span })
    }

    pub fn add_switch_case(
        &mut self,
        cases: Mark<SwitchCase>,
        test: Option<ExprId>,
        body: Mark<StmtId>,
    ) -> Mark<SwitchCase> {
        let body = self.finish(body);
        self.push(cases, SwitchCase { test, body })
    }

    pub fn catch(&mut self, parameter: Option<PatternId>, body: StmtId) -> CatchId {
        self.ast.add(Catch { parameter, body, scope: None })
    }

    pub fn build_for_head(
        &mut self,
        init: Option<StmtId>,
        test: Option<ExprId>,
        update: Option<ExprId>,
    ) -> StmtId {
        self.add_stmt(0, StmtKind::For { init, test, update, body: NO_BODY, scope: None }, 0)
    }

    /// <https://tc39.es/ecma262/#sec-for-in-and-for-of-statements>
    pub fn build_for_each_head(
        &mut self,
        kind: ForEachKind,
        init: StmtId,
        subject: ExprId,
    ) -> StmtId {
        let span = self.ast[init].span;
        let (declaration, Declarator { target, value: initializer }) = match self.ast[init].kind {
            StmtKind::Declaration { kind: declaration, declarators } => {
                if declarators.len() > 1 {
                    let message = format!(
                        "Invalid left-hand side in {} loop: Must have a single binding.",
                        kind.name()
                    );
                    self.error.report(span, message);
                }
                (Some(declaration), self.ast[declarators][0])
            }
            StmtKind::Expression(cover) => {
                if kind != ForEachKind::In && self.input.lexer.next(span.start).token == Token::Let
                {
                    self.error
                        .report(span, "The left-hand side of a for-of loop may not be 'let'.");
                }
                if kind == ForEachKind::Of && self.get_source_text(span) == "async" {
                    self.error
                        .report(span, "The left-hand side of a for-of loop may not be 'async'.");
                }
                (None, Declarator { target: self.convert_pattern(cover), value: None })
            }
            _ => unreachable!("a loop's head holds a declaration or an expression"),
        };
        let head =
            ForEach { kind, declaration, target, initializer, subject, body: NO_BODY, scope: None };
        self.ast[init].kind = StmtKind::ForEach(self.ast.add(head));
        init
    }

    pub fn build_loop_body(
        &mut self,
        start: u32,
        head: StmtId,
        statement: StmtId,
        end: u32,
    ) -> StmtId {
        self.ast[head].span = Span { start, end };
        match &mut self.ast[head].kind {
            StmtKind::For { body, .. } => *body = statement,
            &mut StmtKind::ForEach(id) => self.ast[id].body = statement,
            _ => unreachable!("a loop's head makes a loop"),
        }
        head
    }
}

impl ForEachKind {
    pub(in crate::syntax) fn name(self) -> &'static str {
        if self == ForEachKind::In { "for-in" } else { "for-of" }
    }
}
