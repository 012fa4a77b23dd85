//! Sizes, alignments and field offsets, as the host compiler lays them out.

use rustc_hash::FxHashSet;

use super::{Res, Sema};
use crate::model::{Bits, Item, Kind, Scope, Type};
use crate::outline::{DeclKind, Flags, names};
use crate::parse::Parser;

/// Keeps every size in bits within a `u64`.
const LARGEST_OBJECT: u64 = 1 << 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// `None` for a closure's capture.
    pub item: Option<Item>,
    pub ty: Type,
    pub offset: u64,
    pub bits: Option<Bits>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
    /// The size without the tail padding that a derived class may use. Zero for an empty class.
    pub data_size: u64,
    pub is_union: bool,
    pub bases: Vec<(Item, u64)>,
    /// Unnamed bit-fields are left out.
    pub fields: Vec<Field>,
}

query! {
    fn layout(cx, class: Item) -> Layout {
        let decl = cx.class_decl(class)?;
        let cx = cx.at(decl.name_site());
        let members = decl.members.iter().map(|&id| cx.decl(id));
        if let Some(member) = members.clone().find(|member| member.is(Flags::VIRTUAL)) {
            return cx.at(member.name_site()).unsupported("virtual functions");
        }
        let is_field = |member: &&crate::outline::Decl| member.kind == DeclKind::Field;
        if let Some(foreign) = members.clone().filter(is_field).chain([decl]).find(|decl| decl.is(Flags::FOREIGN_LAYOUT)) {
            return cx.at(foreign.name_site()).unsupported("this layout attribute");
        }
        let layout = Layout { align: 1, is_union: decl.is(Flags::UNION), ..Layout::default() };
        let packing = if decl.is(Flags::PACKED) { Some(1) } else { decl.packing.map(u32::from) };
        let mut builder = LayoutBuilder { cx, layout, end: 0, packing, open_unit: None, empty_parts: FxHashSet::default() };
        for base in cx.bases(class)? {
            builder.base(base.class)?;
        }
        for field in cx.members_of_kind(class, DeclKind::Field)? {
            builder.declared_field(field)?;
        }
        if let (true, Scope::Frame(frame)) = (decl.is(Flags::LAMBDA), class.scope) {
            for &ty in &frame.captures {
                builder.field(None, ty, cx.align_of(ty.stored())?)?;
            }
        }
        let asked = Parser::new(cx, decl, cx.definition(class)?.scope).alignment(&decl.attributes)?;
        let mut layout = builder.layout;
        layout.align = layout.align.max(asked);
        let data_size = builder.end.div_ceil(8);
        layout.size = layout.size.max(data_size).max(1).next_multiple_of(layout.align.into());
        let reuses_padding = !cx.is_windows() && !cx.is_c_struct(class)?;
        layout.data_size = if data_size == 0 || reuses_padding { data_size } else { layout.size };
        Ok(layout)
    }
}

struct LayoutBuilder<'db> {
    cx: Sema<'db>,
    layout: Layout,
    /// The end of the data so far, in bits.
    end: u64,
    packing: Option<u32>,
    /// Under the Windows ABI, the size and the next free bit of the unit that bit-fields are being put in.
    open_unit: Option<(u64, u64)>,
    /// Empty bases and their offsets: two objects of one type never share an address.
    empty_parts: FxHashSet<(Item, u64)>,
}

impl LayoutBuilder<'_> {
    fn next_offset(&self, align: u32) -> u64 {
        if self.layout.is_union { 0 } else { self.end.div_ceil(8).next_multiple_of(align.into()) }
    }

    fn packed(&self, align: u32) -> u32 {
        self.packing.map_or(align, |packing| packing.min(align))
    }

    /// Whether an object of `ty` at `offset` would start with an empty class that is already there.
    fn collides(&self, ty: Type, offset: u64) -> Res<bool> {
        let Some(class) = ty.innermost().as_class().filter(|_| !self.empty_parts.is_empty()) else { return Ok(false) };
        let layout = self.cx.layout(class)?;
        let bases = layout.bases.iter().map(|&(base, at)| (Type::of_class(base), at));
        for (part, at) in bases.chain(layout.fields.iter().map(|field| (field.ty, field.offset))) {
            if self.cx.nested(|| self.collides(part, offset + at))? {
                return Ok(true);
            }
        }
        Ok(self.empty_parts.contains(&(class, offset)))
    }

    fn note_empty_parts(&mut self, class: Item, offset: u64) -> Res<()> {
        let layout = self.cx.layout(class)?;
        if layout.data_size == 0 {
            self.empty_parts.insert((class, offset));
        }
        let cx = self.cx;
        layout.bases.iter().try_for_each(|&(base, at)| cx.nested(|| self.note_empty_parts(base, offset + at)))
    }

    fn base(&mut self, class: Item) -> Res<()> {
        let base = self.cx.layout(class)?;
        let align = self.packed(base.align);
        let fits_at_start = base.data_size == 0 && !self.collides(Type::of_class(class), 0)?;
        if self.cx.is_windows() && base.data_size == 0 && !self.layout.bases.is_empty() {
            return self.cx.unsupported("an empty base after another base under the Windows ABI");
        }
        let mut offset = if fits_at_start { 0 } else { self.next_offset(align) };
        while self.collides(Type::of_class(class), offset)? {
            offset += u64::from(align);
        }
        self.note_empty_parts(class, offset)?;
        if base.data_size > 0 {
            self.end = (offset + base.data_size) * 8;
        } else {
            self.layout.size = self.layout.size.max(offset + base.size);
        }
        self.layout.align = self.layout.align.max(align);
        self.layout.bases.push((class, offset));
        Ok(())
    }

    fn declared_field(&mut self, item: Item) -> Res<()> {
        let mut parser = Parser::of_item(self.cx, item);
        let decl = parser.decl;
        self.cx = self.cx.at(decl.name_site());
        let ty = parser.object_declarator()?.ty;
        if let Some(width) = parser.bit_width()? {
            return self.bit_field(item, ty, width);
        }
        let natural = if decl.is(Flags::PACKED) { 1 } else { self.cx.align_of(ty.stored())? };
        let align = self.packed(natural).max(parser.alignment(&decl.attributes)?);
        self.field(Some(item), ty, align)
    }

    fn field(&mut self, item: Option<Item>, ty: Type, align: u32) -> Res<()> {
        let is_flexible = ty.as_array().is_some_and(|array| array.length.is_none());
        let size = if is_flexible { 0 } else { self.cx.size_of(ty.stored())? };
        let mut offset = self.next_offset(align);
        while !self.cx.is_windows() && self.collides(ty, offset)? {
            offset += u64::from(align);
        }
        self.end = self.end.max(self.cx.checked_size(offset.checked_add(size))? * 8);
        self.open_unit = None;
        self.layout.align = self.layout.align.max(align);
        self.layout.fields.push(Field { item, ty, offset, bits: None });
        Ok(())
    }

    fn bit_field(&mut self, item: Item, ty: Type, width: u64) -> Res<()> {
        let Some(int) = ty.as_int() else { return self.cx.mismatch("a bit-field must have an integer type") };
        let unit = u64::from(int.size()) * 8;
        if ty.is_wide() {
            return self.cx.unsupported("bit-fields of `__int128`");
        }
        if width > unit || self.packed(int.size()) < int.size() {
            return self.cx.unsupported("bit-fields that are packed, or wider than their type");
        }
        let mut start = if self.layout.is_union { 0 } else { self.end };
        if self.cx.is_windows() {
            let open = self.open_unit.take().filter(|_| !self.layout.is_union);
            if width == 0 && open.is_none() {
                return Ok(());
            }
            let shared = open.filter(|&(size, free)| size == unit && width > 0 && free + width <= self.end);
            start = shared.map_or(start.next_multiple_of(unit), |(_, free)| free);
            self.open_unit = (width > 0).then_some((unit, start + width));
            self.end = self.end.max((start + width).next_multiple_of(unit));
        } else {
            if width == 0 || start / unit != (start + width - 1) / unit {
                start = start.next_multiple_of(unit);
            }
            self.end = self.end.max(start + width);
        }
        let is_named = !item.name().is_empty();
        if is_named || self.cx.is_windows() {
            self.layout.align = self.layout.align.max(int.size());
        }
        if is_named && width > 0 {
            // The smallest aligned access that covers it, which leaves as many neighbours alone as it can.
            let covers = |size: &u64| start / size == (start + width - 1) / size;
            let size = [8, 16, 32].into_iter().find(covers).unwrap_or(64);
            let bits = Bits { unit: size as u32 / 8, shift: (start % size) as u32, width: width as u32 };
            self.layout.fields.push(Field { item: Some(item), ty, offset: start / size * size / 8, bits: Some(bits) });
        }
        Ok(())
    }
}

impl Sema<'_> {
    fn checked_size(self, size: Option<u64>) -> Res<u64> {
        size.filter(|&size| size <= LARGEST_OBJECT).map_or_else(|| self.invalid("this type is too large"), Ok)
    }

    pub fn size_of(self, ty: Type) -> Res<u64> {
        match ty.referent().kind {
            Kind::Int(int) | Kind::Enum { underlying: int, .. } => Ok(int.size().into()),
            Kind::Float => Ok(4),
            Kind::LongDouble if !self.is_windows() => Ok(16),
            Kind::Double | Kind::LongDouble | Kind::Pointer(_) | Kind::Nullptr => Ok(8),
            Kind::Class(class) => Ok(self.layout(class)?.size),
            Kind::Array(array) if let Some(count) = array.count() => {
                self.checked_size(self.size_of(array.element)?.checked_mul(count))
            }
            _ => self.mismatch(format!("`{ty}` has no size")),
        }
    }

    pub fn align_of(self, ty: Type) -> Res<u32> {
        let ty = ty.referent().innermost();
        match ty.as_class() {
            Some(class) => Ok(self.layout(class)?.align),
            None => Ok(self.size_of(ty)? as u32),
        }
    }

    pub fn is_empty_class(self, ty: Type) -> Res<bool> {
        ty.as_class().map_or(Ok(false), |class| Ok(self.layout(class)?.data_size == 0))
    }

    /// Whether C could have declared the class, in which case its tail padding is never used for anything else.
    fn is_c_struct(self, class: Item) -> Res<bool> {
        let (mut has_constructor, mut has_default) = (false, false);
        for member in self.class_decl(class)?.members.iter().map(|&id| self.decl(id)) {
            let item = Item::new(member.id, Scope::Class(class));
            let is_plain = match member.kind {
                DeclKind::Field => {
                    let ty = *self.declared_type(item)?;
                    let inner =
                        ty.innermost().as_class().map_or(Ok(true), |inner| self.nested(|| self.is_c_struct(inner)))?;
                    inner && !ty.is_reference() && !member.is(Flags::NOT_PUBLIC | Flags::DEFINED)
                }
                DeclKind::Function if member.id.name == names::constructor() => {
                    has_constructor = true;
                    let is_trivial = member.is(Flags::DEFAULTED | Flags::DELETED) && !member.is(Flags::EXPLICIT);
                    has_default |=
                        is_trivial && self.signature(item).is_ok_and(|signature| signature.ty.params.is_empty());
                    is_trivial && self.options().cpp_standard < 20
                }
                DeclKind::Function if member.is(Flags::DEFAULTED | Flags::DELETED) => true,
                DeclKind::Function if member.id.name == names::operator("=") => {
                    // One that takes a type of an unread library is no copy.
                    !self.copying_members(class, &[item]).is_ok_and(|copying| !copying.is_empty())
                }
                DeclKind::Function => member.id.name != names::destructor(),
                _ => true,
            };
            if !is_plain {
                return Ok(false);
            }
        }
        Ok(self.bases(class)?.is_empty() && has_constructor == has_default)
    }

    /// Where `part`, a base or an anonymous member at any depth, lies in `class`.
    pub fn offset_of_part(self, class: Item, part: Item) -> Res<Option<u64>> {
        if class == part {
            return Ok(Some(0));
        }
        let layout = self.layout(class)?;
        let anonymous = layout.fields.iter().filter(|field| field.item.is_some_and(|item| item.name().is_empty()));
        let anonymous = anonymous.filter_map(|field| Some((field.ty.as_class()?, field.offset)));
        for (inner, offset) in layout.bases.iter().copied().chain(anonymous) {
            if let Some(within) = self.nested(|| self.offset_of_part(inner, part))? {
                return Ok(Some(offset + within));
            }
        }
        Ok(None)
    }

    /// The field `item`, with its offset from the start of `class`.
    pub fn field_in(self, class: Item, item: Item) -> Res<Field> {
        if let Some(owner) = item.owner()
            && let Some(start) = self.offset_of_part(class, owner)?
            && let Some(field) = self.layout(owner)?.fields.iter().find(|field| field.item == Some(item))
        {
            return Ok(Field { offset: start + field.offset, ..*field });
        }
        self.mismatch(format!("`{item}` is not a member of `{class}`"))
    }
}
