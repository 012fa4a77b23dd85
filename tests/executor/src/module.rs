//! A parsed module: its functions, its variables, and the memory that they start with.

use crate::Space;
use crate::instruction::{Instruction, Operand};
use crate::memory::{Layout, Segment};

const FUNCTIONS_BASE: u64 = 0x6000_0000_0000;
/// Dynamic shared memory starts at this offset, and static variables come after the most that it can be.
pub(crate) const DYNAMIC_SHARED_START: u64 = 1024;
pub(crate) const DYNAMIC_SHARED_LIMIT: u64 = 228 * 1024;

#[derive(Debug, Default)]
pub struct Module {
    /// The `.version` and `.target`, as written.
    pub version: String,
    pub target: String,
    pub functions: Vec<Function>,
    /// The variables at module scope.
    pub variables: Vec<Variable>,
    pub(crate) global: Segment,
    pub(crate) constant: Segment,
    pub(crate) shared: Layout,
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub is_kernel: bool,
    /// Whether it is `.visible` or `.weak`.
    pub is_visible: bool,
    pub parameters: Vec<Parameter>,
    pub results: Vec<Parameter>,
    /// `.maxntid`, `.minnctapersm` and the like, each with its numbers.
    pub directives: Vec<(String, Vec<u64>)>,
    /// None for a declaration.
    pub(crate) body: Option<Vec<Instruction>>,
    pub(crate) register_count: usize,
    pub(crate) frame: Layout,
    pub(crate) kernel_parameters: Layout,
}

#[derive(Debug)]
pub struct Parameter {
    pub size: u64,
    pub align: u64,
    pub(crate) place: Operand,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub space: Space,
    pub size: u64,
    pub align: u64,
    pub is_visible: bool,
    pub is_managed: bool,
    /// The initial bytes, with zeros where `references` put an address.
    pub initializer: Vec<u8>,
    pub references: Vec<Reference>,
    pub(crate) address: u64,
}

/// An address inside an initialiser.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub offset: u64,
    pub symbol: String,
    pub addend: u64,
}

impl Module {
    pub fn kernels(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| function.is_kernel && function.is_defined())
    }

    pub fn kernel(&self, name: &str) -> Option<&Function> {
        self.kernels().find(|kernel| kernel.name == name)
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    pub(crate) fn function_address(index: usize) -> u64 {
        FUNCTIONS_BASE + 16 * index as u64
    }

    pub(crate) fn function_at(&self, address: u64) -> Option<&Function> {
        let offset = address.checked_sub(FUNCTIONS_BASE).filter(|offset| offset.is_multiple_of(16))?;
        self.functions.get(usize::try_from(offset / 16).ok()?)
    }
}

impl Function {
    pub fn is_defined(&self) -> bool {
        self.body.is_some()
    }

    pub fn directive(&self, name: &str) -> Option<&[u64]> {
        self.directives.iter().find(|(found, _)| found == name).map(|(_, numbers)| numbers.as_slice())
    }
}
