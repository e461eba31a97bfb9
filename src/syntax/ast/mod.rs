//! The syntax tree. Nodes are `Copy`, live in the vectors of one [`Ast`], and name each other by
//! index: `ast[id]` is a node and `ast[list]` a slice.

mod arena;
mod modules;
mod name;

pub use arena::*;
pub use modules::*;
pub use name::Name;

use super::scope::{BindingId, ReferenceId, ScopeId, VarTarget};

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The part of `text` that this covers.
    pub fn get_text(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}

/// The value of a string literal, or the digits of a BigInt with any radix prefix.
#[derive(Clone, Copy, Debug)]
pub enum Text {
    /// Stands in the source exactly as it is.
    Verbatim(Span),
    Cooked(List<u16>),
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Null,
    Boolean(bool),
    Number(f64),
    BigInt(Text),
    String(Text),
    RegExp {
        pattern: Span,
        flags: Span,
    },
    /// There is one more part than there are substitutions.
    Template {
        parts: List<TemplatePart>,
        substitutions: List<ExprId>,
    },
    TaggedTemplate {
        tag: ExprId,
        parts: List<TemplatePart>,
        substitutions: List<ExprId>,
    },
    Identifier(ReferenceId),
    This(ReferenceId),
    NewTarget(ReferenceId),
    ImportMeta,
    Array(List<ExprId>),
    /// An elision; only in an array literal.
    Hole,
    /// Only in an array literal or an argument list.
    Spread(ExprId),
    Object(List<Property>),
    Function(FunctionId),
    Class(ClassId),
    Parenthesized(ExprId),
    /// `optional` marks `?.` on this link.
    Member {
        object: ExprId,
        name: Name,
        optional: bool,
    },
    Index {
        object: ExprId,
        index: ExprId,
        optional: bool,
    },
    PrivateMember {
        object: ExprId,
        name: ReferenceId,
        optional: bool,
    },
    /// `function` refers to the method whose home object is meant.
    SuperMember {
        key: Key,
        this: ReferenceId,
        function: ReferenceId,
    },
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
        optional: bool,
    },
    /// A call of the name `eval`, not through `?.`, which may turn out to be a direct eval.
    Eval {
        callee: ExprId,
        arguments: List<ExprId>,
        scope: ScopeId,
    },
    SuperCall {
        arguments: List<ExprId>,
        this: ReferenceId,
        new_target: ReferenceId,
        function: ReferenceId,
    },
    New {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    ImportCall {
        specifier: ExprId,
        options: Option<ExprId>,
    },
    /// Wraps the whole of a chain that has a `?.`, and so marks where a short circuit ends.
    OptionalChain(ExprId),
    Unary {
        operator: UnaryOperator,
        operand: ExprId,
    },
    /// In sloppy code the target may be a call, which throws when it is run.
    Update {
        increment: bool,
        prefix: bool,
        target: ExprId,
    },
    Binary {
        operator: BinaryOperator,
        left: ExprId,
        right: ExprId,
    },
    PrivateIn {
        name: ReferenceId,
        object: ExprId,
    },
    Logical {
        operator: LogicalOperator,
        left: ExprId,
        right: ExprId,
    },
    Conditional {
        test: ExprId,
        consequent: ExprId,
        alternate: ExprId,
    },
    Assign {
        target: PatternId,
        value: ExprId,
    },
    CompoundAssign {
        operator: BinaryOperator,
        target: ExprId,
        value: ExprId,
    },
    LogicalAssign {
        operator: LogicalOperator,
        target: ExprId,
        value: ExprId,
    },
    Sequence(List<ExprId>),
    Await(ExprId),
    Yield(Option<ExprId>),
    YieldStar(ExprId),
    /// Parentheses that only an arrow may follow. Never in a checked tree.
    ArrowParameters(List<ExprId>),
    /// `{ name = value }`, which only a pattern may hold. Never in a checked tree.
    ShorthandDefault {
        target: ExprId,
        value: ExprId,
    },
    /// A private name that no `in` follows. Never in a checked tree.
    BarePrivateName(ReferenceId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Minus,
    Plus,
    Not,
    BitNot,
    Typeof,
    Void,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Exponent,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    StrictEqual,
    StrictNotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Instanceof,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOperator {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy, Debug)]
pub struct TemplatePart {
    /// `None` for an invalid escape, which only a tagged template may have.
    pub cooked: Option<Text>,
    pub raw: Text,
}

/// The name of a property or a class member.
#[derive(Clone, Copy, Debug)]
pub enum Key {
    Name(Name),
    /// A string, number or BigInt literal.
    Literal(ExprId),
    Computed(ExprId),
    Private(ReferenceId),
}

/// A member of an object literal.
#[derive(Clone, Copy, Debug)]
pub enum Property {
    /// Also a shorthand.
    Value {
        key: Key,
        value: ExprId,
    },
    /// A method, getter or setter, by the function's kind.
    Method {
        key: Key,
        function: FunctionId,
    },
    /// `__proto__: value`
    Prototype(ExprId),
    Spread(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

/// The target of a declaration, a parameter or an assignment.
#[derive(Clone, Copy, Debug)]
pub enum PatternKind {
    Identifier(ReferenceId),
    /// A member, a parenthesized name or member, or (in sloppy code) a call.
    Target(ExprId),
    Array {
        elements: List<PatternId>,
        rest: Option<PatternId>,
    },
    /// An elision; only in an array pattern.
    Hole,
    Object {
        properties: List<PatternProperty>,
        rest: Option<PatternId>,
    },
    /// Only as an element, a property's value or a parameter.
    Default {
        target: PatternId,
        value: ExprId,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct PatternProperty {
    pub key: Key,
    pub value: PatternId,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// A `scope` is `None` where nothing is declared.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// Also `debugger`, an import, and an export without a declaration.
    Empty,
    Expression(ExprId),
    /// `export default expression` is a `const` of the name `default`.
    Declaration {
        kind: DeclarationKind,
        declarators: List<Declarator>,
    },
    /// Its scope creates the function. Reaching one in a sloppy block copies it to a `var`:
    /// <https://tc39.es/ecma262/#sec-block-level-function-declarations-web-legacy-compatibility-semantics>
    Function {
        function: FunctionId,
        copy: Option<(BindingId, VarTarget)>,
    },
    Class {
        class: ClassId,
        binding: ReferenceId,
    },
    Block {
        body: List<StmtId>,
        scope: Option<ScopeId>,
    },
    /// A branch that is a bare function declaration is wrapped in a block.
    If {
        test: ExprId,
        consequent: StmtId,
        alternate: Option<StmtId>,
    },
    While {
        test: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        test: ExprId,
    },
    For {
        init: Option<StmtId>,
        test: Option<ExprId>,
        update: Option<ExprId>,
        body: StmtId,
        scope: Option<ScopeId>,
    },
    ForEach(ForEachId),
    Switch {
        discriminant: ExprId,
        cases: List<SwitchCase>,
        scope: Option<ScopeId>,
    },
    Labelled {
        label: Name,
        body: StmtId,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<ExprId>),
    Throw(ExprId),
    Try {
        block: StmtId,
        catch: Option<CatchId>,
        finally: Option<StmtId>,
    },
    With {
        object: ExprId,
        body: StmtId,
        scope: ScopeId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Var,
    Let,
    Const,
    Using,
    AwaitUsing,
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    pub target: PatternId,
    pub value: Option<ExprId>,
}

/// `for…in`, `for…of` or `for await…of`.
#[derive(Clone, Copy, Debug)]
pub struct ForEach {
    pub kind: ForEachKind,
    pub declaration: Option<DeclarationKind>,
    pub target: PatternId,
    /// The sloppy `for (var x = value in …)`.
    pub initializer: Option<ExprId>,
    pub subject: ExprId,
    pub body: StmtId,
    /// Entered once for the subject, whose references to it are unproven, and once per iteration.
    pub scope: Option<ScopeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForEachKind {
    In,
    Of,
    AwaitOf,
}

#[derive(Clone, Copy, Debug)]
pub struct SwitchCase {
    pub test: Option<ExprId>,
    pub body: List<StmtId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Catch {
    pub parameter: Option<PatternId>,
    pub body: StmtId,
    pub scope: Option<ScopeId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_strict: bool,
    /// The name after `function`; `default` for an anonymous default export.
    pub name: Option<Name>,
    pub parameters: List<PatternId>,
    pub rest: Option<PatternId>,
    pub body: Body,
    /// What `Function.prototype.toString` shows: for a constructor, the whole class.
    pub span: Span,
    /// Where the body's `{` or expression is.
    pub body_start: u32,
    /// A call of the name `eval` stands in it, outside any inner function.
    pub calls_eval: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Normal,
    Arrow,
    Method,
    Getter,
    Setter,
    BaseConstructor,
    DerivedConstructor,
    /// A class's field initialiser, or one static block.
    Initializer,
    Script,
    /// Async if it has a top-level `await`.
    Module,
    Eval,
}

#[derive(Clone, Copy, Debug)]
pub enum Body {
    Statements(List<StmtId>),
    Expression(ExprId),
    DefaultConstructor,
    /// Installs a class's private methods, then its fields (and static blocks) in order.
    Members {
        class: ClassId,
        is_static: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Class {
    pub name: Option<Name>,
    pub heritage: Option<ExprId>,
    pub constructor: FunctionId,
    /// Everything but the constructor.
    pub members: List<ClassMember>,
    /// Present if there is an instance field or a private instance method.
    pub instance_initializer: Option<FunctionId>,
    /// Present if there is a static field, a static block or a private static method.
    pub static_initializer: Option<FunctionId>,
    /// Holds the class's own name, its private names and its members' holders.
    pub scope: ScopeId,
    pub inner_binding: Option<BindingId>,
}

/// A `holder` is a hidden binding that carries a value from the class's definition to its
/// initialiser: a field's computed key, or a private method's function.
#[derive(Clone, Copy, Debug)]
pub enum ClassMember {
    Method { key: Key, function: FunctionId, is_static: bool, holder: Option<BindingId> },
    Field { key: Key, value: Option<ExprId>, is_static: bool, holder: Option<BindingId> },
    StaticBlock(FunctionId),
}
