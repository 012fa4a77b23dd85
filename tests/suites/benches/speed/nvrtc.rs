//! NVRTC, loaded into this process.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::time::Instant;

use anyhow::{Result, ensure};
use libloading::Library;

use crate::measure::median;

type Program = *mut c_void;
type Strings = *const *const c_char;
type Create = unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Strings, Strings) -> c_int;
type Compile = unsafe extern "C" fn(Program, c_int, Strings) -> c_int;
type Destroy = unsafe extern "C" fn(*mut Program) -> c_int;

/// The median time from source to PTX, once the library is loaded and has compiled before.
pub fn warm_seconds(source: &str) -> Result<f64> {
    let folder = ptxlens_suites::toolkit::nvrtc_folder()?;
    let (options, mut times) = ([c"-arch=compute_80".as_ptr(), c"--no-cache".as_ptr()], Vec::new());
    // SAFETY: the types are those that NVRTC documents, and each string outlives the call that takes it.
    unsafe {
        let _builtins = Library::new(folder.join("libnvrtc-builtins.so.13.0"))?;
        let nvrtc = Library::new(folder.join("libnvrtc.so.13"))?;
        let create = nvrtc.get::<Create>(b"nvrtcCreateProgram")?;
        let (compile, destroy) =
            (nvrtc.get::<Compile>(b"nvrtcCompileProgram")?, nvrtc.get::<Destroy>(b"nvrtcDestroyProgram")?);
        let source = CString::new(source)?;
        for _ in 0..51 {
            let (start, mut program) = (Instant::now(), null_mut());
            ensure!(create(&mut program, source.as_ptr(), c"kernel.cu".as_ptr(), 0, null(), null()) == 0);
            ensure!(compile(program, options.len() as c_int, options.as_ptr()) == 0, "NVRTC refuses the kernel");
            times.push(start.elapsed().as_secs_f64());
            destroy(&mut program);
        }
    }
    Ok(median(times))
}
