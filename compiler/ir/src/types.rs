//! Types, address spaces, symbols and signatures.

use internment::Intern;
use ptxlens_source::{Handle, Name};

/// Declares an enum whose variants each have a word, in the IR's text form or in PTX.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            pub fn from_name(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name() == word)
            }
        }
    };
}
pub(crate) use named_enum;

named_enum! {
    /// The type of a value. Integers have no sign: operations do.
    Type {
        I1 "i1",
        I8 "i8",
        I16 "i16",
        I32 "i32",
        I64 "i64",
        F32 "f32",
        F64 "f64",
        /// A generic 64-bit address.
        Ptr "ptr",
    }
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Type::I1 => 1,
            Type::I8 => 8,
            Type::I16 => 16,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::F64 | Type::Ptr => 64,
        }
    }

    /// The bytes that a value takes in memory.
    pub fn size(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    pub fn is_int(self) -> bool {
        !self.is_float() && self != Type::Ptr
    }

    pub fn int_of_size(bytes: u32) -> Option<Type> {
        [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().find(|ty| ty.size() == bytes)
    }

    /// The integer type of the same width.
    pub fn as_int(self) -> Type {
        match self {
            Type::F32 => Type::I32,
            Type::F64 | Type::Ptr => Type::I64,
            _ => self,
        }
    }

    /// The constant with every bit set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// A constant's bits, read as a signed number.
    pub fn signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        ((bits << spare) as i64) >> spare
    }
}

named_enum! {
    /// A PTX state space.
    Space {
        Global "global",
        Shared "shared",
        Constant "const",
        Local "local",
        Param "param",
    }
}

/// A function or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// The link name, unique in its module.
    pub name: Name,
    pub handle: Handle,
}

#[derive(PartialEq, Eq, Hash)]
struct LibraryDeclaration(Name, Signature);

impl Symbol {
    /// A symbol that no front end defines, such as `vprintf`.
    pub fn external(name: &str) -> Self {
        Self { name: name.into(), handle: Handle::none() }
    }

    /// A function of the math library, such as `__nv_expf`, as its caller declares it. No front end is asked about it.
    pub fn library(name: &str, signature: &Signature) -> Self {
        let declaration = Intern::new(LibraryDeclaration(name.into(), signature.clone()));
        Self { name: name.into(), handle: Handle::new(declaration.as_ref()) }
    }

    /// The signature that a symbol from [`Self::library`] was declared with.
    pub fn library_signature(self) -> Option<&'static Signature> {
        self.handle.get::<LibraryDeclaration>().map(|declaration| &declaration.1)
    }
}

named_enum! {
    Linkage {
        Visible "visible",
        /// Inline functions and instantiations, which several modules may define.
        Weak "weak",
        Internal "internal",
        /// A variable that is only declared.
        Extern "extern",
    }
}

/// How a parameter or a result is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Param {
    /// `signed` says how an integer narrower than 32 bits is widened.
    Scalar { ty: Type, signed: bool, restrict: bool },
    /// An aggregate. The callee sees a pointer to its own copy, and the caller passes a pointer to the source. As a
    /// result, it is written through a pointer that comes before the other arguments and parameters.
    Bytes { size: u32, align: u32, grid_constant: bool },
}

impl Param {
    pub fn scalar(ty: Type) -> Self {
        Param::Scalar { ty, signed: false, restrict: false }
    }

    pub fn bytes(size: u32, align: u32) -> Self {
        Param::Bytes { size, align, grid_constant: false }
    }

    /// The offset and type of each scalar that it is moved as.
    pub fn pieces(self) -> impl Iterator<Item = (u32, Type)> {
        let piece = move |offset: u32| match self {
            Param::Scalar { ty, .. } => (offset == 0).then_some((0, ty)),
            Param::Bytes { size, align, .. } => {
                let bytes = align.min(size - offset).min(8).checked_ilog2()?;
                Some((offset, Type::int_of_size(1 << bytes)?))
            }
        };
        std::iter::successors(piece(0), move |&(offset, ty)| piece(offset + ty.size()))
    }

    /// The type of the value that stands for it.
    pub fn ty(self) -> Type {
        match self {
            Param::Scalar { ty, .. } => ty,
            Param::Bytes { .. } => Type::Ptr,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// Does not list the pointer to an aggregate result.
    pub params: Vec<Param>,
    pub result: Option<Param>,
}

impl Signature {
    pub fn returns_bytes(&self) -> bool {
        matches!(self.result, Some(Param::Bytes { .. }))
    }

    /// The bytes that the parameters take as a kernel's, with the padding between them.
    pub fn kernel_parameter_bytes(&self) -> u64 {
        self.params.iter().fold(0, |end: u64, param| {
            let (size, align) = match *param {
                Param::Scalar { ty, .. } => (ty.size(), ty.size()),
                Param::Bytes { size, align, .. } => (size.max(1), align),
            };
            end.next_multiple_of(align.into()) + u64::from(size)
        })
    }

    /// The type of a call's value.
    pub fn result_type(&self) -> Option<Type> {
        self.result.filter(|_| !self.returns_bytes()).map(Param::ty)
    }

    /// The types of a call's arguments, the pointer to an aggregate result included.
    pub fn argument_types(&self) -> impl Iterator<Item = Type> {
        self.returns_bytes().then_some(Type::Ptr).into_iter().chain(self.params.iter().map(|param| param.ty()))
    }

    /// The parameter that argument `index` is for; `None` for the pointer to an aggregate result.
    pub fn param_of_argument(&self, index: usize) -> Option<Param> {
        self.params.get(index.checked_sub(usize::from(self.returns_bytes()))?).copied()
    }

    /// Whether a call made with `self` passes what `other` expects.
    pub fn is_compatible(&self, other: &Signature) -> bool {
        let shape = |param: &Param| match *param {
            Param::Scalar { ty, .. } => (Some(ty), 0, 0),
            Param::Bytes { size, align, .. } => (None, size, align),
        };
        self.result.as_ref().map(shape) == other.result.as_ref().map(shape)
            && self.params.iter().map(shape).eq(other.params.iter().map(shape))
    }
}
