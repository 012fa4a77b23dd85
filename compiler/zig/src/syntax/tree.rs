//! The syntax tree. Each declaration of a container is an [`Item`] of its own, which counts its tokens from its start and
//! leaves out those of the items inside it. So an edit changes no item but the one that it is in.

use std::sync::Arc;

use num_bigint::BigInt;
use ptxlens_source::{Finding, Name};

use super::ItemId;

/// Tokens of an item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub start: u32,
    pub end: u32,
}

impl Run {
    pub fn contains(self, token: u32) -> bool {
        (self.start..self.end).contains(&token)
    }
}

/// The name is empty where the text lacks one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ident {
    pub name: Name,
    pub at: Run,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Item {
    pub id: ItemId,
    pub name: Ident,
    pub is_public: bool,
    pub linkage: Linkage,
    pub kind: ItemKind,
    /// The types that it writes out, wherever in it. A file's own is the first of its root item.
    pub containers: Vec<Container>,
    /// The first one. The tree is a guess from there on.
    pub error: Option<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    Export,
    Extern,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ItemKind {
    File,
    Function(Prototype, Option<Expr>),
    Variable(Variable, Option<Expr>),
    Comptime(Expr),
    Test(Expr),
    /// `usingnamespace`, which Zig no longer has.
    Mixin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContainerKind {
    Struct,
    Tuple,
    Enum,
    Union,
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Auto,
    Extern,
    Packed,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Container {
    pub kind: ContainerKind,
    pub packing: Packing,
    /// What stands in parentheses after the keyword: a tag's type or a backing integer.
    pub argument: Option<Expr>,
    /// `union(enum)`
    pub has_own_tag: bool,
    pub fields: Vec<Field>,
    pub members: Vec<ItemId>,
    /// The members that are analysed whether or not anything uses them.
    pub eager: Vec<ItemId>,
    /// The item's local names that occur in it.
    pub captures: Vec<Name>,
    pub at: Run,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Ident,
    pub is_comptime: bool,
    pub ty: Option<Expr>,
    pub align: Option<Expr>,
    pub value: Option<Expr>,
    pub at: Run,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: Ident,
    pub is_const: bool,
    pub is_comptime: bool,
    pub ty: Option<Expr>,
    pub align: Option<Expr>,
    pub space: Option<Expr>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Prototype {
    pub params: Vec<Param>,
    pub is_variadic: bool,
    pub is_inline: bool,
    pub is_noinline: bool,
    pub convention: Option<Expr>,
    /// `!T`
    pub infers_errors: bool,
    pub result: Expr,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Param {
    pub name: Ident,
    pub is_comptime: bool,
    pub is_noalias: bool,
    /// `None` for `anytype`.
    pub ty: Option<Expr>,
    pub at: Run,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    pub at: Run,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// Where a syntax error left nothing.
    Missing,
    Integer(BigInt),
    /// The bits of an `f128`.
    Float(u128),
    String(Arc<[u8]>),
    Name(Name),
    /// A built-in type, `true`, `false`, `null`, `undefined` or `_`.
    Primitive(Name),
    EnumLiteral(Ident),
    Error(Ident),
    Unreachable,
    Prefix(Prefix, Expr),
    Binary(Operator, Expr, Expr),
    Catch(Expr, Option<Capture>, Expr),
    Field(Expr, Ident),
    Index(Expr, Expr),
    Slice {
        of: Expr,
        start: Expr,
        end: Option<Expr>,
        sentinel: Option<Expr>,
    },
    Deref(Expr),
    Unwrap(Expr),
    Call(Expr, Vec<Expr>),
    Builtin(Ident, Vec<Expr>),
    /// With no type, `.{…}`. Either every entry has a name or none has.
    Init(Option<Expr>, Vec<(Option<Ident>, Expr)>),
    Block(Option<Ident>, Vec<Expr>),
    If(If),
    Loop(Loop),
    Switch(Switch),
    Break(Option<Ident>, Option<Expr>),
    Continue(Option<Ident>, Option<Expr>),
    Return(Option<Expr>),
    Comptime(Expr),
    Defer {
        on_error: bool,
        capture: Option<Capture>,
        body: Expr,
    },
    Declare(Variable, Expr),
    Assign(Option<Operator>, Expr, Expr),
    Destructure(Vec<Target>, Expr),
    Asm(Asm),
    /// An index of the item's containers.
    Container(u32),
    ErrorSet(Vec<Ident>),
    ErrorUnion(Expr, Expr),
    Pointer(PointerType),
    /// The length may be `_`.
    Array {
        len: Expr,
        sentinel: Option<Expr>,
        element: Expr,
    },
    Function(Prototype),
    /// Valid Zig that no kernel needs, by its keyword.
    Unsupported(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Not,
    Negate,
    NegateWrapping,
    Complement,
    Address,
    Try,
    Optional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Illegal,
    Wrap,
    Saturate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// What an operator or a builtin does with two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add(Overflow),
    Sub(Overflow),
    Mul(Overflow),
    Shl(Overflow),
    Shr,
    /// `/` and `%`, which refuse operands for which it matters how they round.
    Div,
    Percent,
    DivTrunc,
    DivFloor,
    DivCeil,
    DivExact,
    Rem,
    Mod,
    And,
    Or,
    Xor,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    And,
    Or,
    OrElse,
    Concatenate,
    Repeat,
    MergeErrors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capture {
    pub name: Ident,
    pub is_pointer: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Branch {
    pub captures: Vec<Capture>,
    pub body: Expr,
}

#[derive(Debug, PartialEq, Eq)]
pub struct If {
    pub condition: Expr,
    pub then: Branch,
    pub otherwise: Option<Branch>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Loop {
    pub label: Option<Ident>,
    pub is_inline: bool,
    pub head: LoopHead,
    pub body: Branch,
    pub otherwise: Option<Branch>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum LoopHead {
    While { condition: Expr, step: Option<Expr> },
    For(Vec<Span>),
}

/// A value, or a range of them: an operand of `for`, or a case of `switch`.
#[derive(Debug, PartialEq, Eq)]
pub enum Span {
    One(Expr),
    Range(Expr, Option<Expr>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Switch {
    pub label: Option<Ident>,
    /// A `continue` names it, so it is a loop.
    pub is_continued: bool,
    pub operand: Expr,
    pub prongs: Vec<Prong>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Prong {
    pub is_inline: bool,
    /// `else`, or `_` among the cases.
    pub is_default: bool,
    pub cases: Vec<Span>,
    pub branch: Branch,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Target {
    New(Variable),
    Existing(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PointerSize {
    One,
    Many,
    Slice,
    C,
}

#[derive(Debug, PartialEq, Eq)]
pub struct PointerType {
    pub size: PointerSize,
    pub is_const: bool,
    pub is_volatile: bool,
    pub allows_zero: bool,
    pub sentinel: Option<Expr>,
    pub align: Option<Expr>,
    pub space: Option<Expr>,
    pub pointee: Expr,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Asm {
    pub is_volatile: bool,
    pub template: Expr,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Option<Expr>,
    /// The clobbers are strings, as before Zig 0.15, and one is `"memory"`.
    pub names_memory: bool,
    /// How many of the three colons are written.
    pub colons: usize,
    pub keyword_at: Run,
    /// What follows the third colon, which may be nothing, and the `)` after it.
    pub clobbers_at: Run,
    pub close_at: Run,
}

#[derive(Debug, PartialEq, Eq)]
pub struct AsmOperand {
    pub name: Ident,
    pub constraint: String,
    pub constraint_at: Run,
    /// `-> T`, for which `value` is the type.
    pub is_result: bool,
    pub value: Expr,
}
