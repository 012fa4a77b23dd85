//! Where kernels run: the executor, or in the GPU harness a real device.

use anyhow::Result;
use ptxlens_executor::{Buffer, Device, Launch, Module};

/// A module, loaded, and its memory. A buffer is known by its address, as a kernel's argument.
pub trait Machine {
    fn allocate(&mut self, contents: &[u8]) -> Result<Vec<u8>>;
    fn read(&self, buffer: &[u8]) -> Result<Vec<u8>>;
    fn launch(&mut self, kernel: &str, launch: Launch, arguments: &[Vec<u8>]) -> Result<()>;
    /// Of the last launch, in instructions or in time. Measuring it may run the kernel again.
    fn cost(&mut self) -> Result<f64>;
    /// What `printf` has written, if that can be known.
    fn printed(&self) -> &str;
}

pub struct Executor<'m> {
    pub device: Device<'m>,
    buffers: Vec<Buffer>,
    steps: u64,
}

impl<'m> Executor<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { device: Device::new(module), buffers: Vec::new(), steps: 0 }
    }
}

impl Machine for Executor<'_> {
    fn allocate(&mut self, contents: &[u8]) -> Result<Vec<u8>> {
        let buffer = self.device.allocate(contents);
        self.buffers.push(buffer);
        Ok(buffer.argument())
    }

    fn read(&self, address: &[u8]) -> Result<Vec<u8>> {
        let buffer = self.buffers.iter().rfind(|buffer| buffer.argument() == address);
        buffer
            .map(|&buffer| self.device.read(buffer).to_vec())
            .ok_or_else(|| anyhow::anyhow!("there is no such buffer"))
    }

    fn launch(&mut self, kernel: &str, launch: Launch, arguments: &[Vec<u8>]) -> Result<()> {
        self.steps = self.device.launch(kernel, launch, arguments)?;
        Ok(())
    }

    fn cost(&mut self) -> Result<f64> {
        Ok(self.steps as f64)
    }

    fn printed(&self) -> &str {
        self.device.printed()
    }
}
