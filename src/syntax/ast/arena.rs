//! The vectors that own the tree's nodes, and the ids and lists that point into them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::*;

/// A run of items in one of the tree's vectors.
#[derive(Debug)]
pub struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<T>,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> List<T> {
    pub const EMPTY: Self = List { start: 0, len: 0, item: PhantomData };

    pub(in crate::syntax) fn without_last(self) -> Self {
        List { len: self.len - 1, ..self }
    }

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

/// What a [`List`] can hold.
pub(in crate::syntax) trait Item: Copy {
    fn storage(ast: &mut Ast) -> &mut Vec<Self>;
}

/// What has an id of its own.
pub(in crate::syntax) trait Node {
    type Id;
    fn add_to(self, ast: &mut Ast) -> Self::Id;
}

macro_rules! arena {
    (nodes { $($nodes:ident: $id:ident => $node:ty,)* } lists { $($items:ident: $item:ty,)* }) => {
        /// Owns every node of one program.
        #[derive(Default)]
        pub struct Ast {
            pub names: indexmap::IndexSet<Box<str>, foldhash::fast::RandomState>,
            $(pub $nodes: Vec<$node>,)*
            $($items: Vec<$item>,)*
        }

        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $id(pub u32);

            impl Index<$id> for Ast {
                type Output = $node;
                fn index(&self, id: $id) -> &$node {
                    &self.$nodes[id.0 as usize]
                }
            }

            impl Node for $node {
                type Id = $id;
                fn add_to(self, ast: &mut Ast) -> $id {
                    ast.$nodes.push(self);
                    $id(ast.$nodes.len() as u32 - 1)
                }
            }

            impl IndexMut<$id> for Ast {
                fn index_mut(&mut self, id: $id) -> &mut $node {
                    &mut self.$nodes[id.0 as usize]
                }
            }
        )*

        $(
            impl Index<List<$item>> for Ast {
                type Output = [$item];
                fn index(&self, list: List<$item>) -> &[$item] {
                    &self.$items[list.start as usize..][..list.len()]
                }
            }

            impl IndexMut<List<$item>> for Ast {
                fn index_mut(&mut self, list: List<$item>) -> &mut [$item] {
                    &mut self.$items[list.start as usize..][..list.len()]
                }
            }

            impl Item for $item {
                fn storage(ast: &mut Ast) -> &mut Vec<Self> {
                    &mut ast.$items
                }
            }
        )*
    };
}

arena! {
    nodes {
        exprs: ExprId => Expr,
        stmts: StmtId => Stmt,
        patterns: PatternId => Pattern,
        functions: FunctionId => Function,
        classes: ClassId => Class,
        for_eaches: ForEachId => ForEach,
        catches: CatchId => Catch,
    }
    lists {
        code_units: u16,
        expr_lists: ExprId,
        stmt_lists: StmtId,
        pattern_lists: PatternId,
        template_parts: TemplatePart,
        properties: Property,
        pattern_properties: PatternProperty,
        declarators: Declarator,
        switch_cases: SwitchCase,
        class_members: ClassMember,
    }
}

impl Index<Name> for Ast {
    type Output = str;
    fn index(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }
}

impl Ast {
    pub(in crate::syntax) fn add<N: Node>(&mut self, node: N) -> N::Id {
        node.add_to(self)
    }

    pub(in crate::syntax) fn list<T: Item>(&mut self, items: &[T]) -> List<T> {
        let storage = T::storage(self);
        let start = storage.len() as u32;
        storage.extend_from_slice(items);
        List { start, len: items.len() as u32, item: PhantomData }
    }

    pub(in crate::syntax) fn intern(&mut self, text: &str) -> Name {
        let index = self.names.get_index_of(text);
        Name(index.unwrap_or_else(|| self.names.insert_full(text.into()).0) as u32)
    }

    /// The expression inside any number of parentheses.
    pub fn unparenthesized(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Parenthesized(inner) = self[id].kind {
            id = inner;
        }
        id
    }

    /// Calls `visit` on a pattern and on each pattern inside it, in source order.
    pub fn visit_pattern(&self, root: PatternId, mut visit: impl FnMut(Pattern)) {
        let mut later = Vec::new();
        let mut next = Some(root);
        while let Some(id) = next {
            visit(self[id]);
            match self[id].kind {
                PatternKind::Identifier(_) | PatternKind::Target(_) | PatternKind::Hole => {}
                PatternKind::Default { target, .. } => later.push(target),
                PatternKind::Array { elements, rest } => {
                    later.extend(rest.iter().chain(self[elements].iter().rev()));
                }
                PatternKind::Object { properties, rest } => {
                    later.extend(rest);
                    later.extend(self[properties].iter().rev().map(|property| property.value));
                }
            }
            next = later.pop();
        }
    }
}
