//! Declarations as the outline knows them: a kind, a name and a run of tokens.

use std::ops::Deref;
use std::sync::Arc;

use internment::Intern;
use ptxlens_source::{Handle, Name, Site};

use crate::lex::Token;

/// The names of things that have none in the source. No identifier can spell them.
pub mod names {
    use std::sync::LazyLock;

    use ptxlens_source::Name;

    macro_rules! names {
        ($($function:ident $text:literal,)*) => {$(
            pub fn $function() -> Name {
                static NAME: LazyLock<Name> = LazyLock::new(|| Name::from($text));
                *NAME
            }
        )*};
    }

    names! {
        anonymous "",
        constructor "<constructor>",
        destructor "<destructor>",
        conversion "<conversion>",
        using_directive "<using namespace>",
        lambda "<lambda>",
        invoker "<invoker>",
        inherited_constructors "<inherited constructors>",
        pack_index "<pack index>",
        this "this",
    }

    pub fn operator(spelling: &str) -> Name {
        Name::from(format!("operator{spelling}").as_str())
    }

    pub fn deduction_guide(class: Name) -> Name {
        Name::from(format!("<guide for {class}>").as_str())
    }

    /// The template parameter that the `auto` at token `position` of a parameter list stands for.
    pub fn invented(position: usize) -> Name {
        Name::from(format!("auto:{position}").as_str())
    }
}

/// `None` is the global namespace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Namespace(Option<Intern<(Namespace, Name)>>);

impl Namespace {
    pub const GLOBAL: Self = Self(None);

    pub fn child(self, name: Name) -> Self {
        Self(Some(Intern::new((self, name))))
    }

    /// The parent and the name.
    pub fn split(self) -> Option<(Namespace, Name)> {
        self.0.map(|parts| *parts)
    }

    /// Itself, then each enclosing namespace.
    pub fn ancestors(self) -> impl Iterator<Item = Namespace> {
        std::iter::successors(Some(self), |namespace| Some(namespace.split()?.0))
    }

    /// Whether `path` is its name, such as `cuda::std`.
    pub fn is_spelled(self, path: &str) -> bool {
        let names = self.ancestors().filter_map(|namespace| Some(namespace.split()?.1.as_str()));
        names.eq(path.rsplit("::").filter(|name| !name.is_empty()))
    }

    /// Outermost first.
    pub fn path(self) -> Vec<Name> {
        let mut path: Vec<_> = self.ancestors().filter_map(|namespace| Some(namespace.split()?.1)).collect();
        path.reverse();
        path
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parent {
    Namespace(Namespace),
    /// A class or an enumeration.
    Member(DeclId),
    /// Declared at this token of another declaration.
    Local(DeclId, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeclPath {
    pub parent: Parent,
    pub name: Name,
    /// Counts the earlier declarations with the same parent and name, in its section.
    pub ordinal: u32,
    /// Of the built-in headers. `None` for the user's, and for what is local to a body.
    pub section: Option<u8>,
}

/// A declaration's path, which edits to other declarations leave as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeclId(Intern<DeclPath>);

impl DeclId {
    pub fn new(path: DeclPath) -> Self {
        Self(Intern::new(path))
    }

    pub fn from_handle(handle: Handle) -> Option<Self> {
        handle.get().map(|path: &DeclPath| Self::new(*path))
    }

    /// The declaration and token where the nearest local declaration around this one starts.
    pub fn local_root(self) -> Option<(DeclId, usize)> {
        match self.parent {
            Parent::Namespace(_) => None,
            Parent::Member(parent) => parent.local_root(),
            Parent::Local(owner, position) => Some((owner, position)),
        }
    }

    /// Itself, or for a local declaration the one outside all bodies that holds it.
    pub fn outermost(self) -> DeclId {
        self.local_root().map_or(self, |(owner, _)| owner.outermost())
    }
}

impl Deref for DeclId {
    type Target = DeclPath;

    fn deref(&self) -> &DeclPath {
        &self.0
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u64 {
        const STATIC = 1;
        const EXTERN = 1 << 1;
        const INLINE = 1 << 2;
        const CONSTEXPR = 1 << 3;
        const TYPEDEF = 1 << 4;
        const FRIEND = 1 << 5;
        const VIRTUAL = 1 << 6;
        const EXPLICIT = 1 << 7;
        const MUTABLE = 1 << 8;
        const HOST = 1 << 9;
        const DEVICE = 1 << 10;
        const GLOBAL = 1 << 11;
        const SHARED = 1 << 12;
        const CONSTANT = 1 << 13;
        const MANAGED = 1 << 14;
        const GRID_CONSTANT = 1 << 15;
        const ALWAYS_INLINE = 1 << 16;
        const NOINLINE = 1 << 17;
        const PACKED = 1 << 18;
        /// Has an attribute that changes a type in a way that is not modelled.
        const FOREIGN_LAYOUT = 1 << 19;
        const C_LINKAGE = 1 << 20;
        const NOT_PUBLIC = 1 << 21;
        /// Its name has a `::`, so it adds to something declared elsewhere.
        const QUALIFIED = 1 << 22;
        const SPECIALIZATION = 1 << 23;
        const INSTANTIATION = 1 << 24;
        /// Has a body, or for a variable or field an initialiser.
        const DEFINED = 1 << 25;
        const DEFAULTED = 1 << 26;
        const DELETED = 1 << 27;
        const UNION = 1 << 28;
        /// An `enum class`, or one name that a `using enum` brings in.
        const SCOPED = 1 << 29;
        const LAMBDA = 1 << 30;
        /// Has a `requires` clause, or a template parameter that a concept introduces.
        const CONSTRAINED = 1 << 31;
        /// A class whose members start out private.
        const CLASS_KEY = 1 << 32;
        const NOEXCEPT = 1 << 33;
        const CONDITIONALLY_NOEXCEPT = 1 << 34;
        /// Emitted even if nothing calls it.
        const USED = 1 << 35;
        const ABI_TAG = 1 << 36;

        const DEVICE_STORAGE = Self::DEVICE.bits() | Self::SHARED.bits() | Self::CONSTANT.bits() | Self::MANAGED.bits();
        const ELABORATION = Self::QUALIFIED.bits() | Self::SPECIALIZATION.bits() | Self::INSTANTIATION.bits();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Valued {
    Aligned,
    LaunchBounds,
    MaxRegisters,
    ClusterDims,
    BlockSize,
    SpecialRegister,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub flags: Flags,
    /// Attributes with arguments, each with the position of its `(`.
    pub valued: Vec<(Valued, usize)>,
}

impl Attributes {
    pub fn add(&mut self, name: &str, arguments: Option<usize>) {
        let valued = match name {
            "aligned" | "alignas" | "align" => Some(Valued::Aligned),
            "launch_bounds" => Some(Valued::LaunchBounds),
            "maxnreg" => Some(Valued::MaxRegisters),
            "cluster_dims" => Some(Valued::ClusterDims),
            "block_size" => Some(Valued::BlockSize),
            "special_register" => Some(Valued::SpecialRegister),
            _ => None,
        };
        self.valued.extend(valued.zip(arguments));
        self.flags |= match name {
            "host" => Flags::HOST,
            "device" => Flags::DEVICE,
            "global" => Flags::GLOBAL,
            "shared" => Flags::SHARED,
            "constant" => Flags::CONSTANT,
            "managed" => Flags::MANAGED,
            "grid_constant" => Flags::GRID_CONSTANT,
            "always_inline" => Flags::ALWAYS_INLINE,
            "noinline" => Flags::NOINLINE,
            "packed" => Flags::PACKED,
            "used" => Flags::USED,
            "abi_tag" => Flags::ABI_TAG,
            "vector_size" | "ext_vector_type" | "mode" | "no_unique_address" => Flags::FOREIGN_LAYOUT,
            "aligned" if arguments.is_none() => Flags::FOREIGN_LAYOUT,
            _ => Flags::empty(),
        };
    }

    pub fn positions(&self, wanted: Valued) -> impl Iterator<Item = usize> {
        self.valued.iter().filter(move |(kind, _)| *kind == wanted).map(|&(_, position)| position)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclKind {
    /// Under the name [`names::using_directive`], an inline or unnamed namespace that its parent uses.
    Namespace(Namespace),
    NamespaceAlias,
    UsingDirective,
    UsingDeclaration,
    /// `using name = type;`
    Alias,
    Typedef,
    Class,
    Enum,
    /// `distance` more than the enumerator `base`, which has an initialiser, or than zero.
    Enumerator {
        base: Option<DeclId>,
        distance: u64,
    },
    Function,
    Variable,
    Field,
    StaticAssert,
    Concept,
    /// A declaration whose name is known but whose syntax is wrong, which was reported.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    Type,
    Value,
    Template,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TemplateParam {
    pub name: Name,
    pub kind: ParamKind,
    pub pack: bool,
    pub start: usize,
    pub default: Option<usize>,
    /// Where the name of the concept that constrains it starts.
    pub concept: Option<usize>,
}

/// The condition after `requires`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// The template header that it follows. `None` after a function's parameters.
    pub header: Option<usize>,
    pub tokens: std::ops::Range<usize>,
}

/// Positions count tokens from the start of the declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decl {
    pub id: DeclId,
    pub kind: DeclKind,
    pub attributes: Attributes,
    pub builtin: bool,
    /// One list for each `template <...>`.
    pub templates: Vec<Vec<TemplateParam>>,
    pub clauses: Vec<Clause>,
    /// The first token after the template headers.
    pub start: usize,
    /// Where this name's declarator starts; for a class or enumeration, the token after its name.
    pub declarator: usize,
    /// The first token of the name, with any qualifier.
    pub qualifier: usize,
    /// The last component of the name.
    pub name_at: usize,
    pub members: Vec<DeclId>,
    /// The class or enumeration that the declaration's specifiers define.
    pub defined_type: Option<DeclId>,
    /// The name that an unnamed class or enumeration takes from a `typedef`.
    pub linkage_name: Name,
    /// The `#pragma pack` in force.
    pub packing: Option<u8>,
    /// The tokens, without the body of a function, class or enumeration.
    pub head: Arc<[Token]>,
}

impl Decl {
    pub fn new(id: DeclId, kind: DeclKind) -> Self {
        Self {
            id,
            kind,
            attributes: Attributes::default(),
            builtin: false,
            templates: Vec::new(),
            clauses: Vec::new(),
            start: 0,
            declarator: 0,
            qualifier: 0,
            name_at: 0,
            members: Vec::new(),
            defined_type: None,
            linkage_name: id.name,
            packing: None,
            head: Arc::default(),
        }
    }

    pub fn is(&self, any_of: Flags) -> bool {
        self.attributes.flags.intersects(any_of)
    }

    /// The parameters of the innermost template header.
    pub fn params(&self) -> &[TemplateParam] {
        self.templates.last().map_or(&[], Vec::as_slice)
    }

    pub fn is_template(&self) -> bool {
        !self.params().is_empty()
    }

    /// Whether template arguments follow the declared name.
    pub fn names_arguments(&self) -> bool {
        self.head.get(self.name_at + 1).is_some_and(|next| next.text == "<")
    }

    pub fn site(&self, start: usize, end: usize) -> Site {
        let item = Handle::new(self.id.0.as_ref());
        Site { item, start: start as u32, end: end as u32, builtin: self.builtin, ..Site::none() }
    }

    pub fn name_site(&self) -> Site {
        self.site(self.name_at, self.name_at + 1)
    }
}
