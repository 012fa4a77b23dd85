//! The units beside the cores: asynchronous copies, barriers in memory, textures and tensor cores.
//!
//! The last two are not modelled. Their results are digests of the instruction and its inputs, which shows whether two
//! compilers ask the same of them.

use crate::instruction::{Instruction, Operand, Type};
use crate::memory::{Memory, from_bytes, to_bytes};
use crate::thread::{Thread, lanes};
use crate::{Fault, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Copy,
    Commit,
    WaitForGroups,
    WaitForAll,
    Init,
    Arrive { drops: bool },
    Test { by_parity: bool },
    Compute(u32),
    SurfaceLoad(u32),
    SurfaceStore(u32),
    MatrixLoad(u32),
    MatrixStore(u32),
}

/// What a thread has under way.
#[derive(Default)]
pub(crate) struct UnitState {
    /// The group of each copy, its place in shared memory, and its bytes. It lands only when it is waited for.
    copies: Vec<(u64, u64, Vec<u8>)>,
    committed: u64,
    /// Of what it has stored to surfaces.
    stored: u64,
}

fn mix(state: u64, next: u64) -> u64 {
    (state ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_add(1)
}

impl Unit {
    /// With the least number of operands.
    pub fn named(opcode: &str, modifiers: &[&str]) -> Option<(Unit, usize)> {
        // A surface holds raw bytes, however an instruction groups them.
        let is_grouping =
            |word: &str| opcode.starts_with("su") && (word.starts_with('v') || Type::named(word).is_some());
        let telling =
            modifiers.iter().filter(|word| Space::named(word).is_none() && **word != "rn" && !is_grouping(word));
        let name = || telling.clone().chain([&opcode]).flat_map(|word| word.bytes()).map(u64::from).fold(0, mix) as u32;
        Some(match (opcode, modifiers) {
            ("cp", ["async", "ca" | "cg", ..]) => (Unit::Copy, 3),
            ("cp", ["async", "commit_group"]) => (Unit::Commit, 0),
            ("cp", ["async", "wait_group"]) => (Unit::WaitForGroups, 1),
            ("cp", ["async", "wait_all"] | ["async", "mbarrier", "arrive", "shared", "b64"]) => (Unit::WaitForAll, 0),
            ("mbarrier", ["init", ..]) => (Unit::Init, 2),
            ("mbarrier", [step @ ("arrive" | "arrive_drop"), "shared" | "noComplete" | "b64", ..]) => {
                (Unit::Arrive { drops: *step == "arrive_drop" }, 2)
            }
            ("mbarrier", ["test_wait", next, ..]) => (Unit::Test { by_parity: *next == "parity" }, 3),
            ("tex" | "tld4", _) | ("wmma", ["mma", ..]) => (Unit::Compute(name()), 2),
            ("suld", _) => (Unit::SurfaceLoad(name()), 2),
            ("sust", _) => (Unit::SurfaceStore(name()), 2),
            ("wmma", ["load", ..]) => (Unit::MatrixLoad(name()), 3),
            ("wmma", ["store", ..]) => (Unit::MatrixStore(name()), 3),
            _ => return None,
        })
    }
}

/// The word that is a barrier: its phase, the arrivals that each phase expects, and those that this one still does.
fn barrier_word([phase, expected, pending]: [u64; 3]) -> u64 {
    phase << 48 | expected << 24 | pending
}

impl Thread<'_> {
    fn digest(&self, start: u64, operands: &[Operand]) -> u64 {
        operands.iter().fold(start, |state, operand| match operand {
            Operand::List(parts) => self.digest(state, parts),
            // An immediate has no width, so only the low half of a handle counts.
            _ => mix(state, self.read(operand) as u32 as u64),
        })
    }

    fn write_digests(&mut self, results: &Operand, digest: u64) {
        (0..).zip(lanes(results)).for_each(|(lane, result)| self.write(result, mix(digest, lane)));
    }

    /// Whether the thread should give the others a turn, because what it tests for is theirs to do.
    pub fn use_unit(&mut self, unit: Unit, instruction: &Instruction, memory: &mut Memory) -> Result<bool, Fault> {
        let (operands, space) = (&instruction.operands[..], instruction.space);
        let values: Vec<u64> = operands.iter().map(|operand| self.read(operand)).collect();
        match unit {
            Unit::Copy => {
                let (size, read) = (values[2], *values.get(3).unwrap_or(&values[2]));
                if let Some(&address) = values[..2].iter().find(|address| !address.is_multiple_of(size)) {
                    return Err(Fault::Misaligned { address, size });
                }
                let mut bytes =
                    if read == 0 { Vec::new() } else { self.bytes(memory, Space::Global, values[1], read)?.1.to_vec() };
                bytes.resize(size as usize, 0);
                self.units.copies.push((self.units.committed, values[0], bytes));
            }
            Unit::Commit => self.units.committed += 1,
            Unit::WaitForGroups => self.land_copies(self.units.committed.saturating_sub(values[0]), memory)?,
            Unit::WaitForAll => self.land_copies(u64::MAX, memory)?,
            Unit::Init => to_bytes(barrier_word([0, values[1], values[1]]), self.bytes(memory, space, values[0], 8)?.1),
            Unit::Arrive { drops } => {
                let (word, count) = (self.bytes(memory, space, values[1], 8)?.1, *values.get(2).unwrap_or(&1));
                let [phase, expected, pending] = [48, 24, 0].map(|shift| from_bytes(word) >> shift & 0xff_ffff);
                let too_many = || Fault::invalid("more arrivals than the barrier expects");
                let expected = expected.checked_sub(if drops { count } else { 0 }).ok_or_else(too_many)?;
                let after = match pending.checked_sub(count).ok_or_else(too_many)? {
                    0 => [phase + 1, expected, expected],
                    left => [phase, expected, left],
                };
                to_bytes(barrier_word(after), word);
                self.write(&operands[0], phase);
            }
            Unit::Test { by_parity } => {
                let phase = from_bytes(self.bytes(memory, space, values[1], 8)?.1) >> 48;
                let has_passed = if by_parity { phase & 1 } else { phase } != values[2];
                self.write(&operands[0], has_passed.into());
                return Ok(!has_passed);
            }
            Unit::Compute(name) => {
                self.write_digests(&operands[0], self.digest(mix(name.into(), self.units.stored), &operands[1..]));
            }
            Unit::SurfaceStore(name) => {
                let bytes_of = |lane| self.read(lane).to_le_bytes().into_iter().take(instruction.ty.size() as usize);
                let stored = lanes(&operands[1]).iter().flat_map(bytes_of).map(u64::from);
                self.units.stored = stored.fold(self.digest(mix(name.into(), self.units.stored), &operands[..1]), mix);
            }
            Unit::SurfaceLoad(name) => {
                let (results, width) = (lanes(&operands[0]), instruction.ty.size() as usize);
                let digest = self.digest(mix(name.into(), self.units.stored), &operands[1..]);
                let size = (results.len() * width) as u64;
                let bytes: Vec<u8> = (0..size).map(|index| mix(mix(digest, size), index) as u8).collect();
                results
                    .iter()
                    .zip(bytes.chunks(width))
                    .for_each(|(result, bytes)| self.write(result, from_bytes(bytes)));
            }
            Unit::MatrixLoad(name) => {
                let corner = from_bytes(self.bytes(memory, space, values[1], 4)?.1);
                self.write_digests(&operands[0], self.digest(mix(name.into(), corner), &operands[2..]));
            }
            Unit::MatrixStore(name) => {
                to_bytes(self.digest(name.into(), &operands[1..]), self.bytes(memory, space, values[0], 4)?.1);
            }
        }
        Ok(false)
    }

    fn land_copies(&mut self, groups: u64, memory: &mut Memory) -> Result<(), Fault> {
        for (_, address, bytes) in Vec::from_iter(self.units.copies.extract_if(.., |copy| copy.0 < groups)) {
            self.bytes(memory, Space::Shared, address, bytes.len() as u64)?.1.copy_from_slice(&bytes);
        }
        Ok(())
    }
}
