//! Address spaces.
//!
//! Each space has its own range of addresses, and another range, its window, among the generic addresses. No two
//! ranges meet, so an address shows which space it was made for. As on a GPU, global addresses are generic ones.

use crate::Fault;

/// What unwritten memory and registers hold.
pub(crate) const POISON: u8 = 0xcd;
pub(crate) const POISON_WORD: u64 = u64::from_le_bytes([POISON; 8]);

const SPACE_SIZE: u64 = 1 << 28;
const GLOBAL_BASE: u64 = 0x7000_0000_0000;
const WINDOWS_BASE: u64 = 0x5000_0000_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Shared,
    Local,
    Const,
    Param,
}

impl Space {
    const CONCRETE: [Space; 5] = [Space::Global, Space::Shared, Space::Local, Space::Const, Space::Param];

    pub(crate) fn named(name: &str) -> Option<Space> {
        Some(match name {
            "global" => Space::Global,
            "shared" | "shared::cta" => Space::Shared,
            "local" => Space::Local,
            "const" => Space::Const,
            "param" | "param::entry" | "param::func" => Space::Param,
            _ => return None,
        })
    }

    /// The address of the space's first byte.
    pub(crate) fn base(self) -> u64 {
        match self {
            Space::Generic | Space::Global => GLOBAL_BASE,
            _ => self as u64 * SPACE_SIZE,
        }
    }

    /// What to add to an address in this space to make it generic.
    pub(crate) fn window(self) -> u64 {
        match self {
            Space::Generic | Space::Global => 0,
            _ => WINDOWS_BASE + ((self as u64) << 36),
        }
    }

    pub(crate) fn holds(self, address: u64) -> bool {
        address.wrapping_sub(self.base()) < SPACE_SIZE
    }

    pub(crate) fn of_generic(address: u64) -> Option<Space> {
        Space::CONCRETE.into_iter().find(|space| space.holds(address.wrapping_sub(space.window())))
    }

    /// The space that an access to `address` through `self` reaches, and the offset within it.
    pub(crate) fn resolve(self, address: u64, size: u64) -> Result<(Space, u64), Fault> {
        let found = match self {
            Space::Generic => Space::of_generic(address).map(|space| (space, address - space.window())),
            _ if self.holds(address) => Some((self, address)),
            // The parameters of calls live on the stack.
            Space::Param if Space::Local.holds(address) => Some((Space::Local, address)),
            _ => None,
        };
        match found {
            Some((space, address)) => Ok((space, address - space.base())),
            None if Space::of_generic(address).is_some() || Space::CONCRETE.iter().any(|s| s.holds(address)) => {
                Err(Fault::WrongSpace { space: self, address })
            }
            None => Err(Fault::OutOfBounds { space: self, address, size }),
        }
    }
}

/// Where the variables of one space, or of one stack frame, lie. Gaps between them catch an overrun.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// Start and end of each variable, in order.
    extents: Vec<(u64, u64)>,
    pub size: u64,
}

impl Layout {
    const GAP: u64 = 64;

    /// Gives a variable exactly the alignment that it asks for, so that assuming more is caught.
    pub fn place(&mut self, size: u64, align: u64) -> u64 {
        let start = (self.size + Layout::GAP).next_multiple_of(2 * align) + align;
        self.size = start + size;
        self.extents.push((start, self.size));
        start
    }

    /// Adds a variable in room that was left before all the others.
    pub fn prepend(&mut self, start: u64, size: u64) {
        self.extents.insert(0, (start, start + size));
    }

    pub fn remove(&mut self, start: u64) -> bool {
        let found = self.extents.binary_search_by_key(&start, |extent| extent.0);
        found.map(|index| self.extents.remove(index)).is_ok()
    }

    pub fn contains(&self, offset: u64, size: u64) -> bool {
        let after = self.extents.partition_point(|extent| extent.0 <= offset);
        after > 0 && offset + size <= self.extents[after - 1].1
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Segment {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

impl Segment {
    pub fn poisoned(layout: Layout) -> Segment {
        Segment { bytes: vec![POISON; layout.size as usize], layout }
    }

    pub fn allocate(&mut self, contents: &[u8], align: u64) -> u64 {
        let offset = self.layout.place(contents.len() as u64, align);
        self.bytes.resize(offset as usize, POISON);
        self.bytes.extend_from_slice(contents);
        offset
    }

    pub fn get(&mut self, offset: u64, size: u64) -> Option<&mut [u8]> {
        self.layout.contains(offset, size).then(|| &mut self.bytes[offset as usize..(offset + size) as usize])
    }
}

/// The memory that more than one thread can see.
#[derive(Default)]
pub(crate) struct Memory {
    pub global: Segment,
    pub constant: Segment,
    pub parameters: Segment,
    pub shared: Segment,
}

pub(crate) fn from_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

pub(crate) fn to_bytes(value: u64, bytes: &mut [u8]) {
    for (byte, part) in bytes.iter_mut().zip(value.to_le_bytes()) {
        *byte = part;
    }
}
