//! Declared things, the scopes that hold them, and template arguments.

use std::ops::Deref;

use internment::Intern;
use ptxlens_ir::GlobalRef;
use ptxlens_source::{Finding, Handle, Name};

use super::{Kind, Literal, Type};
use crate::outline::{DeclId, Namespace};

/// A class, enumeration, function, variable, alias or template: its first declaration, in one instantiation of the
/// scopes around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Item(Intern<ItemData>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemData {
    pub decl: DeclId,
    pub scope: Scope,
    /// One argument for each template parameter. `None` for a template itself, and for what is no template.
    pub args: Option<Args>,
    pub dependent: bool,
    /// The [weight](Arg::weight) of its arguments.
    weight: u32,
}

impl Item {
    pub fn new(decl: DeclId, scope: Scope) -> Self {
        Self(Intern::new(ItemData { decl, scope, args: None, dependent: false, weight: 0 }))
    }

    pub fn with_args(self, args: Args) -> Self {
        let dependent = args.iter().any(|arg| arg.is_dependent());
        Self(Intern::new(ItemData { args: Some(args), dependent, weight: Arg::Pack(args).weight(), ..*self }))
    }

    pub fn template(self) -> Self {
        if self.args.is_some() { Self::new(self.decl, self.scope) } else { self }
    }

    /// The same thing as another of its declarations declares it.
    pub fn redeclared(self, decl: DeclId) -> Self {
        Self(Intern::new(ItemData { decl, ..*self }))
    }

    pub fn name(self) -> Name {
        self.decl.name
    }

    pub fn arg_list(self) -> &'static [Arg] {
        self.args.map_or(&[], |args| args.as_ref())
    }

    /// The class that it is a member of.
    pub fn owner(self) -> Option<Item> {
        if let Scope::Class(class) = self.scope { Some(class) } else { None }
    }

    /// Whether it, or something around it, is an instantiation.
    pub fn is_instantiated(self) -> bool {
        self.args.is_some() || self.scope.enclosing_item().is_some_and(Item::is_instantiated)
    }

    pub fn handle(self) -> Handle {
        Handle::new(self.0.as_ref())
    }

    pub fn from_handle(handle: Handle) -> Option<Self> {
        handle.get().map(|data: &ItemData| Self(Intern::new(*data)))
    }
}

impl Deref for Item {
    type Target = ItemData;

    fn deref(&self) -> &ItemData {
        &self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Namespace(Namespace),
    Class(Item),
    Enum(Item),
    Frame(Intern<Frame>),
}

impl Scope {
    pub fn with_bindings(self, bindings: Vec<(Name, Binding)>) -> Scope {
        if bindings.is_empty() {
            return self;
        }
        Scope::Frame(Intern::new(Frame { parent: self, function: None, bindings, captures: Vec::new() }))
    }

    pub fn namespace(self) -> Namespace {
        match self {
            Scope::Namespace(namespace) => namespace,
            Scope::Class(item) | Scope::Enum(item) => item.scope.namespace(),
            Scope::Frame(frame) => frame.parent.namespace(),
        }
    }

    /// The nearest class, enumeration or function around the scope.
    pub fn enclosing_item(self) -> Option<Item> {
        match self {
            Scope::Namespace(_) => None,
            Scope::Class(item) | Scope::Enum(item) => Some(item),
            Scope::Frame(frame) => frame.function.or_else(|| frame.parent.enclosing_item()),
        }
    }
}

/// Names bound outside any declaration table: template arguments, or the locals that a lambda or local class sees.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub parent: Scope,
    pub function: Option<Item>,
    pub bindings: Vec<(Name, Binding)>,
    /// The field types of the closure that has this scope.
    pub captures: Vec<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// A template parameter.
    Arg(Arg),
    /// A local alias.
    Type(Type),
    /// A local class, enumeration or enumerator, or what a using-declaration names.
    Items(Intern<Vec<Item>>),
    Namespace(Namespace),
    /// A variable, or the part of one at `offset` that a structured binding or anonymous union names.
    Local {
        id: LocalId,
        ty: Type,
        offset: u64,
    },
    /// A `const` scalar whose value is known. `id` is its storage, where the function has any.
    Constant {
        id: Option<LocalId>,
        ty: Type,
        value: Literal,
    },
    Static {
        global: GlobalRef,
        ty: Type,
    },
    /// The object of a member function.
    Object(Type),
    /// A field of the closure whose call operator is being read.
    Capture {
        index: u32,
        ty: Type,
    },
    /// A variable that has a type here but no value: a parameter inside its signature, or an uncaptured local.
    Unavailable {
        ty: Type,
        parameter: Option<u32>,
    },
    Pack(Intern<Vec<Binding>>),
    /// A pack of types that is empty. `T(A...)` is a function type for it, and a cast for an empty pack of values.
    NoTypes,
    /// Its declaration failed. Using it fails the same way, which is reported once.
    Failed(Intern<Finding>),
}

impl From<Arg> for Binding {
    fn from(arg: Arg) -> Self {
        match arg {
            Arg::Pack(elements) => Binding::Pack(Intern::new(elements.iter().map(|&element| element.into()).collect())),
            _ => Binding::Arg(arg),
        }
    }
}

pub type Args = Intern<Vec<Arg>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Type(Type),
    Value(Type, i128),
    /// A pointer or reference, of the given type, to a function or variable.
    Address(Type, Item),
    Template(Item),
    Pack(Args),
    /// A value or template that depends on template parameters, or a pack expansion.
    Term(Term),
    /// Functions that a parameter's type has yet to choose among, with any arguments written after their name.
    Overloads(Intern<(Vec<Item>, Option<Args>)>),
}

impl Arg {
    pub fn pack(elements: Vec<Arg>) -> Arg {
        Arg::Pack(Intern::new(elements))
    }

    pub fn expansion(self) -> Arg {
        Arg::Term(Term::new(TermOp::Expansion, vec![self]))
    }

    /// The pattern, if this is a pack expansion.
    pub fn pattern(self) -> Option<Arg> {
        let term = self.as_term()?;
        (term.op == TermOp::Expansion).then(|| term.operands[0])
    }

    pub fn as_term(self) -> Option<Term> {
        match self {
            Arg::Term(term) => Some(term),
            Arg::Type(ty) => ty.as_term(),
            _ => None,
        }
    }

    pub fn is_dependent(self) -> bool {
        match self {
            Arg::Type(ty) => ty.is_dependent(),
            Arg::Term(_) => true,
            Arg::Pack(elements) => elements.iter().any(|element| element.is_dependent()),
            Arg::Value(..) | Arg::Address(..) | Arg::Template(_) | Arg::Overloads(_) => false,
        }
    }

    /// How many names it takes to spell it. A few lines of code can double that again and again.
    pub fn weight(self) -> u32 {
        let add = |sum: u32, part: Arg| sum.saturating_add(part.weight());
        match self {
            Arg::Pack(elements) => elements.iter().copied().fold(0, add),
            Arg::Type(ty) => match ty.innermost().kind {
                Kind::Pointer(inner) | Kind::Reference(_, inner) => Arg::Type(*inner).weight(),
                Kind::Function(function) => {
                    function.params.iter().chain([&function.result]).map(|&ty| Arg::Type(ty)).fold(1, add)
                }
                Kind::Class(item) | Kind::Enum { item, .. } => {
                    let owners = std::iter::successors(Some(item), |item| item.scope.enclosing_item());
                    owners.fold(1, |sum, item| sum.saturating_add(item.weight))
                }
                _ => 1,
            },
            _ => 1,
        }
    }

    /// The arguments that this one is built from.
    pub fn parts(self) -> Vec<Arg> {
        let Arg::Type(ty) = self else {
            return match self {
                Arg::Term(term) => term.operands.clone(),
                Arg::Pack(elements) => elements.to_vec(),
                _ => Vec::new(),
            };
        };
        match ty.kind {
            Kind::Pointer(inner) | Kind::Reference(_, inner) => vec![Arg::Type(*inner)],
            Kind::Array(array) => std::iter::once(Arg::Type(array.element)).chain(array.length).collect(),
            Kind::Function(function) => {
                function.params.iter().chain([&function.result]).map(|&ty| Arg::Type(ty)).collect()
            }
            Kind::Class(item) => item.arg_list().to_vec(),
            Kind::Dependent(term) => term.operands.clone(),
            _ => Vec::new(),
        }
    }
}

/// The arguments with each pack's elements in its place.
pub fn flatten(args: &[Arg]) -> Vec<Arg> {
    args.iter().flat_map(|&arg| if let Arg::Pack(elements) = arg { elements.to_vec() } else { vec![arg] }).collect()
}

/// A type or expression that depends on template parameters. Terms serve deduction and name mangling only: to
/// substitute, the parser reads the tokens again with the arguments bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(Intern<TermData>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TermData {
    pub op: TermOp,
    pub operands: Vec<Arg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TermOp {
    Param {
        index: u32,
        pack: bool,
    },
    FunctionParam {
        index: u32,
        quals: super::Quals,
    },
    /// `qualifier::name`. The qualifier is the first operand, and a pack of template arguments may be the second.
    Member(Name),
    /// A template, then its arguments.
    Apply,
    /// The name of a function, with a pack of template arguments as an optional operand.
    Name(Name),
    /// A constant variable, or a variable template with a pack of arguments as the second operand.
    Variable,
    /// An operator, by its code in mangled names, and its operands.
    Operator(&'static str),
    /// `decltype` of the operand; `entity` if that is a bare name or member access.
    Decltype {
        entity: bool,
    },
    Expansion,
    Auto,
    DecltypeAuto,
    /// A class template, the operand, whose arguments an initialiser is to give.
    Deduced,
    /// Depends on something, in a way that is not recorded.
    Unknown,
}

impl Term {
    pub fn new(op: TermOp, operands: Vec<Arg>) -> Self {
        Self(Intern::new(TermData { op, operands }))
    }

    pub fn leaf(op: TermOp) -> Self {
        Self::new(op, Vec::new())
    }

    pub fn unknown() -> Self {
        Self::leaf(TermOp::Unknown)
    }
}

impl Deref for Term {
    type Target = TermData;

    fn deref(&self) -> &TermData {
        &self.0
    }
}
