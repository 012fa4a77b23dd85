//! The ways in which a launch can fail.

use std::fmt;

use crate::Space;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The address belongs to another space than the instruction names, or the space cannot be used this way.
    WrongSpace {
        space: Space,
        address: u64,
    },
    Misaligned {
        address: u64,
        size: u64,
    },
    OutOfBounds {
        space: Space,
        address: u64,
        size: u64,
    },
    /// Every thread that has not exited waits for one that will never come.
    Deadlock,
    /// Threads of one warp wait at different `bar` instructions.
    DivergentBarrier,
    /// A thread took part in a warp operation whose mask leaves it out.
    NotInMask(u32),
    StepLimit,
    StackOverflow,
    TrapInstruction,
    AssertionFailed(String),
    /// A launch, call or instruction that cannot be carried out as written.
    Invalid(String),
}

impl Fault {
    pub(crate) fn invalid(message: impl Into<String>) -> Fault {
        Fault::Invalid(message.into())
    }
}

/// A fault, and where it happened. `line` counts lines of the PTX, and is 0 when the launch itself was refused.
#[derive(Clone, Debug, PartialEq)]
pub struct Trap {
    pub fault: Fault,
    pub line: u32,
    pub block: [u32; 3],
    pub thread: [u32; 3],
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::WrongSpace { space, address } => write!(f, "{address:#x} cannot be used so as a {space:?} address"),
            Fault::Misaligned { address, size } => write!(f, "misaligned access of {size} bytes at {address:#x}"),
            Fault::OutOfBounds { space, address, size } => {
                write!(f, "{space:?} access of {size} bytes at {address:#x} is out of bounds")
            }
            Fault::Deadlock => f.write_str("deadlock"),
            Fault::DivergentBarrier => f.write_str("one warp waits at two different barrier instructions"),
            Fault::NotInMask(mask) => write!(f, "the thread is not in its own member mask {mask:#x}"),
            Fault::StepLimit => f.write_str("the step limit was reached"),
            Fault::StackOverflow => f.write_str("stack overflow"),
            Fault::TrapInstruction => f.write_str("trap"),
            Fault::AssertionFailed(condition) => write!(f, "assertion failed: {condition}"),
            Fault::Invalid(message) => f.write_str(message),
        }
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (PTX line {}, block {:?}, thread {:?})", self.fault, self.line, self.block, self.thread)
    }
}

impl std::error::Error for Trap {}
