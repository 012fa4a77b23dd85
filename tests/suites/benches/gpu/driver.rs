//! NVIDIA's driver, loaded at run time, as a [`Machine`].

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

use anyhow::{Context, Result, bail};
use libloading::Library;
use ptxlens_executor::Launch;
use ptxlens_suites::machine::Machine;

type Handle = *mut c_void;

const TIMED_RUNS: usize = 21;
const LAUNCHES_PER_RUN: usize = 10;

/// Calls a function of the driver, and turns its status into a `Result`. Each argument has the type that the driver
/// documents for it, and points to memory that outlives the call.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr => $type:ty),*)) => {{
        // SAFETY: see above.
        let status = unsafe {
            $driver.library.get::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($name).as_bytes())?($($argument),*)
        };
        $driver.check(stringify!($name), status)
    }};
}

/// The first device, with a context that is current on this thread. A kernel that faults spoils it for good.
pub struct Driver {
    library: Library,
    device: c_int,
}

impl Driver {
    pub fn open() -> Result<Self> {
        // SAFETY: loading the driver runs only its own initialisers.
        let library = unsafe { Library::new(if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" }) };
        let driver = Self { library: library.context("cannot load NVIDIA's driver")?, device: 0 };
        let (mut device, mut context) = (0, null_mut());
        call!(driver, cuInit(0 => c_uint))?;
        call!(driver, cuDeviceGet(&mut device => *mut c_int, 0 => c_int))?;
        call!(driver, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => c_int))?;
        call!(driver, cuCtxSetCurrent(context => Handle))?;
        Ok(Self { device, ..driver })
    }

    fn check(&self, function: &str, status: c_int) -> Result<()> {
        if status != 0 {
            bail!("{function} fails with the driver's error {status}");
        }
        Ok(())
    }

    pub fn name(&self) -> Result<String> {
        let mut name = [0u8; 256];
        call!(self, cuDeviceGetName(name.as_mut_ptr() => *mut u8, 255 => c_int, self.device => c_int))?;
        Ok(CStr::from_bytes_until_nul(&name)?.to_string_lossy().into())
    }

    pub fn load(&self, ptx: &str) -> Result<Gpu<'_>> {
        let (text, mut module) = (CString::new(ptx)?, null_mut());
        call!(self, cuModuleLoadData(&mut module => *mut Handle, text.as_ptr() => *const c_char))?;
        Ok(Gpu { driver: self, module, buffers: Vec::new(), last: None })
    }
}

pub struct Gpu<'d> {
    driver: &'d Driver,
    module: Handle,
    /// Each address and size.
    buffers: Vec<(u64, usize)>,
    last: Option<(Handle, Launch, Vec<Vec<u8>>)>,
}

impl Gpu<'_> {
    pub fn free_buffers(&mut self) -> Result<()> {
        let driver = self.driver;
        self.buffers.drain(..).try_for_each(|(address, _)| call!(driver, cuMemFree_v2(address => u64)))
    }

    pub fn unload(mut self) -> Result<()> {
        self.free_buffers()?;
        call!(self.driver, cuModuleUnload(self.module => Handle))
    }

    fn launch_again(&self) -> Result<()> {
        let (function, Launch { grid, block, shared_bytes }, arguments) =
            self.last.as_ref().context("nothing was launched")?;
        let pointers: Vec<*const u8> = arguments.iter().map(|bytes| bytes.as_ptr()).collect();
        call!(self.driver, cuLaunchKernel(
            *function => Handle,
            grid[0] => c_uint, grid[1] => c_uint, grid[2] => c_uint,
            block[0] => c_uint, block[1] => c_uint, block[2] => c_uint,
            *shared_bytes => c_uint, null_mut() => Handle, pointers.as_ptr() => *const *const u8, null_mut() => Handle
        ))
    }
}

impl Machine for Gpu<'_> {
    fn allocate(&mut self, contents: &[u8]) -> Result<Vec<u8>> {
        let mut address = 0;
        call!(self.driver, cuMemAlloc_v2(&mut address => *mut u64, contents.len().max(1) => usize))?;
        self.buffers.push((address, contents.len()));
        call!(self.driver, cuMemcpyHtoD_v2(address => u64, contents.as_ptr() => *const u8, contents.len() => usize))?;
        Ok(address.to_le_bytes().into())
    }

    fn read(&self, buffer: &[u8]) -> Result<Vec<u8>> {
        let &(address, size) =
            self.buffers.iter().find(|each| each.0.to_le_bytes() == buffer).context("there is no such buffer")?;
        let mut bytes = vec![0; size];
        call!(self.driver, cuMemcpyDtoH_v2(bytes.as_mut_ptr() => *mut u8, address => u64, size => usize))?;
        Ok(bytes)
    }

    fn launch(&mut self, kernel: &str, launch: Launch, arguments: &[Vec<u8>]) -> Result<()> {
        let (name, mut function) = (CString::new(kernel)?, null_mut());
        call!(self.driver, cuModuleGetFunction(&mut function => *mut Handle, self.module => Handle, name.as_ptr() => *const c_char))?;
        self.last = Some((function, launch, arguments.into()));
        self.launch_again()?;
        call!(self.driver, cuCtxSynchronize())
    }

    /// The median, in microseconds.
    fn cost(&mut self) -> Result<f64> {
        let (driver, mut events, mut times) = (self.driver, [null_mut(); 2], [0f32; TIMED_RUNS]);
        for event in &mut events {
            call!(driver, cuEventCreate(event => *mut Handle, 0 => c_uint))?;
        }
        for time in &mut times {
            call!(driver, cuEventRecord(events[0] => Handle, null_mut() => Handle))?;
            (0..LAUNCHES_PER_RUN).try_for_each(|_| self.launch_again())?;
            call!(driver, cuEventRecord(events[1] => Handle, null_mut() => Handle))?;
            call!(driver, cuEventSynchronize(events[1] => Handle))?;
            call!(driver, cuEventElapsedTime(time => *mut f32, events[0] => Handle, events[1] => Handle))?;
        }
        events.into_iter().try_for_each(|event| call!(driver, cuEventDestroy_v2(event => Handle)))?;
        times.sort_by(f32::total_cmp);
        Ok(f64::from(times[TIMED_RUNS / 2]) * 1e3 / LAUNCHES_PER_RUN as f64)
    }

    fn printed(&self) -> &str {
        ""
    }
}
