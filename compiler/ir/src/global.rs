//! Variables that outlive a call.

use ptxlens_source::Site;

use crate::{GlobalRef, Linkage, Space, Symbol};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Global {
    pub symbol: Symbol,
    pub site: Site,
    pub space: Space,
    /// Zero for an `extern` array of unknown size.
    pub size: u64,
    pub align: u32,
    pub linkage: Linkage,
    pub managed: bool,
    /// Neither the device nor the host writes it, so a load from it may be replaced by its initial value.
    pub read_only: bool,
    /// With `None`, global and constant memory start as zeros.
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Initializer {
    /// Zeros follow, if there are fewer than the variable has. The bytes under a relocation are zero.
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub relocations: Vec<Relocation>,
}

/// Eight bytes that hold the generic address of `target`, plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    pub offset: u64,
    pub target: RelocationTarget,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocationTarget {
    Function(Symbol),
    Global(GlobalRef),
}

impl Global {
    pub fn reference(&self) -> GlobalRef {
        GlobalRef { symbol: self.symbol, space: self.space, align: self.align }
    }

    pub fn relocations(&self) -> &[Relocation] {
        self.initializer.as_ref().map_or(&[], |initializer| &initializer.relocations)
    }

    /// The number that `size` bytes at `offset` always hold, if there is one.
    pub fn constant_at(&self, offset: u64, size: u32) -> Option<u64> {
        let end = offset.checked_add(size.into())?;
        let holds_address = self.relocations().iter().any(|r| r.offset < end && offset < r.offset + 8);
        if !self.read_only || self.linkage == Linkage::Extern || end > self.size || holds_address {
            return None;
        }
        let bytes = self.initializer.as_ref().map_or(&[][..], |initializer| &initializer.bytes);
        Some((offset..end).rev().fold(0, |bits, at| bits << 8 | bytes.get(at as usize).map_or(0, |&b| u64::from(b))))
    }
}
