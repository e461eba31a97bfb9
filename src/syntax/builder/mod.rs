//! The grammar's actions, which put the tree together.
//!
//! An action cannot fail. One that finds an error records it and returns a placeholder, and the
//! first error recorded is the result of the parse.

mod expressions;
mod functions;
mod literals;
mod modules;
mod patterns;
mod statements;

use std::marker::PhantomData;

pub use expressions::{Arguments, Operand, Operator};
use foldhash::HashSet;
pub use functions::{ClassTail, Head};
pub use literals::TemplateMark;
pub use modules::{ExportSource, ModuleSyntax};

use super::ast::*;
use super::parser::{Input, Keywords};
use super::scope::{Reference, ReferenceId, ScopeId};
use super::{FirstError, SyntaxError};

/// Stands for a scope until the checker has made the real one.
pub const UNRESOLVED: ScopeId = ScopeId(0);

/// A parsed text whose names are not yet resolved.
pub struct Tree {
    pub ast: Ast,
    pub references: Vec<Reference>,
    pub body: List<StmtId>,
    pub module: ModuleSyntax,
}

/// Where an unfinished list starts on the builder's stack of `T`.
pub struct Mark<T>(u32, PhantomData<T>);

pub struct Builder<'a> {
    pub input: Input<'a>,
    pub ast: Ast,
    /// Only its lists are used: as stacks for the items of the lists that are being read.
    unfinished: Ast,
    references: Vec<Reference>,
    operands: Vec<Operand>,
    /// The functions that are being read, each with the keywords that apply around it.
    heads: Vec<(Head, Keywords)>,
    /// The positions of the `eval` calls whose function has not ended yet.
    eval_calls: Vec<u32>,
    /// The operands of each `...` that ends a list but has a comma after it, as no rest may.
    spreads_before_comma: HashSet<ExprId>,
    module: ModuleSyntax,
    error: FirstError,
}

impl<'a> Builder<'a> {
    pub fn new(input: Input<'a>) -> Self {
        let mut ast = Ast::default();
        ast.names.reserve(64);
        ast.names.extend(Name::KNOWN.iter().map(|&name| Box::from(name)));
        Builder {
            input,
            ast,
            unfinished: Ast::default(),
            references: Vec::new(),
            operands: Vec::new(),
            heads: Vec::new(),
            eval_calls: Vec::new(),
            spreads_before_comma: HashSet::default(),
            module: ModuleSyntax::default(),
            error: FirstError::default(),
        }
    }

    pub fn into_tree(self, body: Result<List<StmtId>, SyntaxError>) -> Result<Tree, SyntaxError> {
        self.error.into_result()?;
        Ok(Tree { ast: self.ast, references: self.references, body: body?, module: self.module })
    }

    pub fn add_expr(&mut self, start: u32, kind: ExprKind, end: u32) -> ExprId {
        self.ast.add(Expr { kind, span: Span { start, end } })
    }

    pub fn add_stmt(&mut self, start: u32, kind: StmtKind, end: u32) -> StmtId {
        self.ast.add(Stmt { kind, span: Span { start, end } })
    }

    /// Records that an expression is an error.
    pub fn reject(&mut self, start: u32, placeholder: ExprId, message: &str, end: u32) -> ExprId {
        self.error.report(Span { start, end }, message);
        placeholder
    }

    pub fn intern_name(&mut self, word: Span) -> Name {
        self.ast.intern(&super::lexer::literal::decode_identifier(self.get_source_text(word)))
    }

    pub fn add_named_reference(&mut self, word: Span) -> ReferenceId {
        let name = self.intern_name(word);
        self.add_reference(name)
    }

    fn add_reference(&mut self, name: Name) -> ReferenceId {
        let unresolved = Reference {
            name,
            scope: UNRESOLVED,
            binding: None,
            is_proven: true,
            is_dynamic: false,
        };
        self.references.push(unresolved);
        ReferenceId(self.references.len() as u32 - 1)
    }

    fn get_reference_name(&self, reference: ReferenceId) -> Name {
        self.references[reference.0 as usize].name
    }

    fn get_source_text(&self, span: Span) -> &'a str {
        span.get_text(self.input.lexer.text)
    }

    pub fn mark<T: Item>(&mut self) -> Mark<T> {
        Mark(T::storage(&mut self.unfinished).len() as u32, PhantomData)
    }

    pub fn begin<T: Item>(&mut self, first: T) -> Mark<T> {
        let mark = self.mark();
        self.push(mark, first)
    }

    pub fn push<T: Item>(&mut self, mark: Mark<T>, item: T) -> Mark<T> {
        T::storage(&mut self.unfinished).push(item);
        mark
    }

    pub fn finish<T: Item>(&mut self, mark: Mark<T>) -> List<T> {
        let stack = T::storage(&mut self.unfinished);
        let list = self.ast.list(&stack[mark.0 as usize..]);
        stack.truncate(mark.0 as usize);
        list
    }

    pub fn finish_with<T: Item>(&mut self, mark: Mark<T>, last: T) -> List<T> {
        let mark = self.push(mark, last);
        self.finish(mark)
    }
}
