//! What a test sees: a loaded module, its memory, and launches.

use crate::instruction::Operand;
use crate::memory::{Memory, Segment};
use crate::module::{DYNAMIC_SHARED_LIMIT, DYNAMIC_SHARED_START};
use crate::{Fault, Function, Module, Space, Trap, block};

#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The size of dynamic shared memory.
    pub shared_bytes: u32,
}

impl Launch {
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Launch {
        Launch { grid, block, shared_bytes: 0 }
    }

    pub fn linear(blocks: u32, threads: u32) -> Launch {
        Launch::new([blocks, 1, 1], [threads, 1, 1])
    }

    pub fn with_shared(self, shared_bytes: u32) -> Launch {
        Launch { shared_bytes, ..self }
    }
}

/// An allocation in global memory, or a module's global or constant variable.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    space: Space,
    address: u64,
    size: usize,
}

impl Buffer {
    /// The buffer's address, as a kernel's argument.
    pub fn argument(self) -> Vec<u8> {
        self.argument_at(0)
    }

    pub fn argument_at(self, offset: u64) -> Vec<u8> {
        (self.space.window() + self.address + offset).to_le_bytes().to_vec()
    }
}

/// Everything that the threads of a launch share.
pub(crate) struct Machine {
    pub memory: Memory,
    pub printed: String,
    pub steps: u64,
    pub step_limit: u64,
}

pub struct Device<'m> {
    module: &'m Module,
    machine: Machine,
}

impl<'m> Device<'m> {
    pub fn new(module: &'m Module) -> Device<'m> {
        let memory = Memory { global: module.global.clone(), constant: module.constant.clone(), ..Memory::default() };
        Device { module, machine: Machine { memory, printed: String::new(), steps: 0, step_limit: 200_000_000 } }
    }

    /// Limits the instructions of each launch, summed over its threads.
    pub fn set_step_limit(&mut self, limit: u64) {
        self.machine.step_limit = limit;
    }

    /// Copies `contents` to a new allocation, aligned as by `cudaMalloc`.
    pub fn allocate(&mut self, contents: &[u8]) -> Buffer {
        let address = Space::Global.base() + self.machine.memory.global.allocate(contents, 256);
        Buffer { space: Space::Global, address, size: contents.len() }
    }

    pub fn variable(&self, name: &str) -> Option<Buffer> {
        let variable = self.module.variable(name).filter(|variable| variable.space != Space::Shared)?;
        Some(Buffer { space: variable.space, address: variable.address, size: variable.size as usize })
    }

    pub fn read(&self, buffer: Buffer) -> &[u8] {
        let memory = &self.machine.memory;
        let segment = if buffer.space == Space::Const { &memory.constant } else { &memory.global };
        &segment.bytes[(buffer.address - buffer.space.base()) as usize..][..buffer.size]
    }

    /// What `printf` has written.
    pub fn printed(&self) -> &str {
        &self.machine.printed
    }

    /// Runs a kernel, one block after another, and returns how many instructions its threads executed.
    pub fn launch(&mut self, name: &str, launch: Launch, arguments: &[Vec<u8>]) -> Result<u64, Trap> {
        let refuse = |message| Trap { fault: Fault::Invalid(message), line: 0, block: [0; 3], thread: [0; 3] };
        let kernel = self.module.kernel(name).ok_or_else(|| refuse(format!("there is no kernel `{name}`")))?;
        check_shape(kernel, launch).map_err(refuse)?;
        self.machine.memory.parameters = parameters(kernel, arguments).map_err(refuse)?;
        self.machine.steps = 0;
        let mut shared = self.module.shared.clone();
        shared.prepend(DYNAMIC_SHARED_START, launch.shared_bytes.into());
        let [width, height, depth] = launch.grid;
        for rank in 0..width * height * depth {
            self.machine.memory.shared = Segment::poisoned(shared.clone());
            let index = [rank % width, rank / width % height, rank / width / height];
            block::run(self.module, kernel, launch, index, &mut self.machine)?;
        }
        Ok(self.machine.steps)
    }
}

fn check_shape(kernel: &Function, launch: Launch) -> Result<(), String> {
    let threads: u64 = launch.block.iter().map(|&extent| u64::from(extent)).product();
    let limit = kernel.directive("maxntid").map_or(1024, |extents| extents.iter().product());
    if threads == 0 || threads > limit {
        return Err(format!("a block of {threads} threads, where the limit is {limit}"));
    }
    if u64::from(launch.shared_bytes) > DYNAMIC_SHARED_LIMIT {
        return Err("too much dynamic shared memory".into());
    }
    Ok(())
}

fn parameters(kernel: &Function, arguments: &[Vec<u8>]) -> Result<Segment, String> {
    let wanted: Vec<u64> = kernel.parameters.iter().map(|parameter| parameter.size).collect();
    let given: Vec<u64> = arguments.iter().map(|bytes| bytes.len() as u64).collect();
    if wanted != given {
        return Err(format!("`{}` takes parameters of {wanted:?} bytes, not {given:?}", kernel.name));
    }
    let mut segment = Segment::poisoned(kernel.kernel_parameters.clone());
    for (parameter, bytes) in kernel.parameters.iter().zip(arguments) {
        let Operand::Variable { space: Space::Param, address } = parameter.place else {
            return Err("a kernel's parameters must be in `.param`".into());
        };
        segment.bytes[(address - Space::Param.base()) as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    Ok(segment)
}
