//! LLVM's types, interned, with their layout on nvptx64.

use std::fmt::{self, Display, Formatter};
use std::ops::Deref;

use internment::Intern;
use ptxlens_ir::Space;
use ptxlens_lowering::Float;
use ptxlens_source::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    Label,
    Metadata,
    Token,
    Int(u32),
    Float(Float),
    /// A number that NVPTX cannot compute with, such as `fp128`, and its bits.
    Foreign(Name, u32),
    /// With the number of its address space.
    Pointer(u32),
    Vector(u32, Type),
    Array(u64, Type),
    Struct {
        name: Option<Name>,
        is_packed: bool,
        fields: Vec<Type>,
    },
    Opaque(Name),
    /// A name as it is read, before its definition is looked up.
    Named(Name),
    Function {
        result: Type,
        params: Vec<Type>,
        is_variadic: bool,
    },
}

/// Sizes and counts saturate.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Facts {
    pub shape: Shape,
    pub is_sized: bool,
    /// With the padding at its end.
    pub size: u64,
    pub align: u32,
    /// Of a struct's fields.
    pub offsets: Vec<u64>,
    /// How many numbers and pointers a value of it holds.
    pub scalars: u64,
    pub depth: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(Intern<Facts>);

impl Deref for Type {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.0
    }
}

fn padded(size: u64, align: u32) -> u64 {
    size.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX)
}

impl Type {
    pub fn new(shape: Shape) -> Self {
        let (mut is_sized, mut offsets, mut scalars, mut depth) = (true, Vec::new(), 1, 0);
        let natural = |bits: u64, most: u64| (bits.div_ceil(8), bits.div_ceil(8).next_power_of_two().min(most) as u32);
        let (size, align) = match &shape {
            &Shape::Int(bits) | &Shape::Foreign(_, bits) => natural(bits.into(), 32),
            Shape::Float(float) => natural(float.held_as().bits().into(), 8),
            Shape::Pointer(_) => (8, 8),
            &Shape::Vector(count, element) => {
                (scalars, depth) = (count.into(), 1);
                natural(element.bits().unwrap_or(0) * u64::from(count), 1 << 31)
            }
            &Shape::Array(count, element) => {
                (is_sized, scalars, depth) =
                    (element.is_sized, element.scalars.saturating_mul(count), element.depth + 1);
                (element.size.saturating_mul(count), element.align)
            }
            Shape::Struct { is_packed, fields, .. } => {
                let (mut end, mut align) = (0, 1);
                scalars = 0;
                for field in fields {
                    let own = if *is_packed { 1 } else { field.align };
                    offsets.push(padded(end, own));
                    (end, align) = (padded(end, own).saturating_add(field.size), align.max(own));
                    is_sized &= field.is_sized;
                    (scalars, depth) = (scalars.saturating_add(field.scalars), depth.max(field.depth + 1));
                }
                (end, align)
            }
            _ => {
                (is_sized, scalars) = (false, 0);
                (0, 1)
            }
        };
        Self(Intern::new(Facts { shape, is_sized, size: padded(size, align), align, offsets, scalars, depth }))
    }

    pub fn int(bits: u32) -> Self {
        Self::new(Shape::Int(bits))
    }

    pub fn pointer(space: u32) -> Self {
        Self::new(Shape::Pointer(space))
    }

    pub fn void() -> Self {
        Self::new(Shape::Void)
    }

    pub fn is_void(self) -> bool {
        self.shape == Shape::Void
    }

    /// The element of a vector, or else the type itself.
    pub fn lane(self) -> Type {
        if let Shape::Vector(_, element) = self.shape { element } else { self }
    }

    pub fn lanes(self) -> Option<u32> {
        if let Shape::Vector(count, _) = self.shape { Some(count) } else { None }
    }

    pub fn with_lanes(self, lanes: Option<u32>) -> Type {
        lanes.map_or(self, |count| Self::new(Shape::Vector(count, self)))
    }

    pub fn is_int(self) -> bool {
        matches!(self.shape, Shape::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self.shape, Shape::Float(_) | Shape::Foreign(..))
    }

    pub fn is_pointer(self) -> bool {
        self.address_space().is_some()
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.shape, Shape::Array(..) | Shape::Struct { .. })
    }

    pub fn address_space(self) -> Option<u32> {
        if let Shape::Pointer(space) = self.shape { Some(space) } else { None }
    }

    /// The width of a number, a pointer or a vector.
    pub fn bits(self) -> Option<u64> {
        Some(match self.shape {
            Shape::Int(bits) | Shape::Foreign(_, bits) => bits.into(),
            Shape::Float(float) => float.held_as().bits().into(),
            Shape::Pointer(_) => 64,
            Shape::Vector(count, element) => element.bits()? * u64::from(count),
            _ => return None,
        })
    }

    /// How many fields, elements or lanes it has.
    pub fn member_count(self) -> u64 {
        match &self.shape {
            &Shape::Vector(count, _) => count.into(),
            &Shape::Array(count, _) => count,
            Shape::Struct { fields, .. } => fields.len() as u64,
            _ => 0,
        }
    }

    /// The type and the offset of a field or an element.
    pub fn member(self, index: u64) -> Option<(Type, u64)> {
        match &self.shape {
            _ if index >= self.member_count() => None,
            &Shape::Vector(_, element) | &Shape::Array(_, element) => Some((element, element.size.wrapping_mul(index))),
            Shape::Struct { fields, .. } => Some((fields[index as usize], self.offsets[index as usize])),
            _ => None,
        }
    }

    /// The members that hold something. An array of empty structs may be very long.
    pub fn members(self) -> impl Iterator<Item = (Type, u64)> {
        (0..if self.scalars == 0 { 0 } else { self.member_count() }).filter_map(move |index| self.member(index))
    }

    /// The types of the numbers and pointers in it, in order.
    pub fn leaves(self) -> Vec<Type> {
        match self.member_count() {
            0 => vec![self; self.scalars as usize],
            _ => self.members().flat_map(|(member, _)| member.leaves()).collect(),
        }
    }
}

/// The PTX space of an address space other than the generic one, if it is covered.
pub fn space_of(number: u32) -> Option<Space> {
    let spaces = [(1, Space::Global), (3, Space::Shared), (4, Space::Constant), (5, Space::Local), (101, Space::Param)];
    spaces.into_iter().find(|space| space.0 == number).map(|space| space.1)
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>();
        match &self.shape {
            Shape::Void => f.write_str("void"),
            Shape::Label => f.write_str("label"),
            Shape::Metadata => f.write_str("metadata"),
            Shape::Token => f.write_str("token"),
            Shape::Int(bits) => write!(f, "i{bits}"),
            Shape::Float(float) => f.write_str(["half", "bfloat", "float", "double"][*float as usize]),
            Shape::Pointer(0) => f.write_str("ptr"),
            Shape::Pointer(space) => write!(f, "ptr addrspace({space})"),
            Shape::Vector(count, element) => write!(f, "<{count} x {element}>"),
            Shape::Array(count, element) => write!(f, "[{count} x {element}]"),
            Shape::Foreign(name, _) | Shape::Opaque(name) | Shape::Named(name) => f.write_str(name),
            Shape::Struct { name: Some(name), .. } => f.write_str(name),
            Shape::Struct { is_packed, fields, .. } => {
                let body = if fields.is_empty() { "{}".into() } else { format!("{{ {} }}", list(fields).join(", ")) };
                if *is_packed { write!(f, "<{body}>") } else { f.write_str(&body) }
            }
            Shape::Function { result, params, is_variadic } => {
                let params = [list(params), Vec::from_iter(is_variadic.then(|| "...".into()))].concat();
                write!(f, "{result} ({})", params.join(", "))
            }
        }
    }
}
