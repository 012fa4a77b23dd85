//! Builds a module with the compiler that the settings choose.

use std::path::Path;
use std::time::Duration;

use ptxlens_analysis::{Build, Compiler, Report, Severity};
use ptxlens_settings::{Backend, Configuration};

use crate::Failure;
use crate::vendor::{Leash, Vendor};

pub const NATIVE: &str = concat!("ptxlens ", env!("CARGO_PKG_VERSION"));
const VENDOR_TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

pub struct Module {
    pub text: String,
    /// The compiler that made it, with its version.
    pub compiler: String,
}

#[derive(Default)]
pub struct Outcome {
    pub module: Option<Module>,
    pub diagnostics: Vec<Report>,
    /// Whether the vendor's compiler stood in for the native one, or why it could not.
    pub remark: Option<String>,
    pub vendor_messages: String,
}

/// With `function`, the module holds only that function and what it needs.
pub fn build(
    compiler: &mut Compiler,
    source: &Path,
    configuration: &Configuration,
    function: Option<&str>,
) -> Result<Outcome, Failure> {
    let options = &configuration.options;
    if configuration.backend == Backend::Vendor {
        if function.is_some() {
            return Err("`--function` needs the native backend".into());
        }
        return build_with_vendor(source, configuration);
    }
    let build = match function {
        Some(name) => compiler.build_function(source, options, name)?,
        None => compiler.build(source, options)?,
    };
    let is_only_unsupported = is_only_unsupported(&build);
    let module = build.ptx.map(|ptx| Module { text: ptx.text, compiler: NATIVE.into() });
    let native = Outcome { module, diagnostics: build.reports, ..Outcome::default() };
    if configuration.backend != Backend::Auto || function.is_some() || !is_only_unsupported {
        return Ok(native);
    }
    let tool = Vendor::of(source)?.name();
    Ok(match build_with_vendor(source, configuration) {
        Ok(vendor) => {
            let name = vendor.module.as_ref().map_or(tool, |module| &module.compiler);
            let remark =
                format!("the native compiler does not support all of {}, so {name} was used", source.display());
            Outcome { remark: Some(remark), diagnostics: native.diagnostics, ..vendor }
        }
        Err(reason) => Outcome { remark: Some(format!("{tool} could not stand in: {reason}")), ..native },
    })
}

/// Whether the native compiler made no PTX only because it does not cover the code.
pub fn is_only_unsupported(build: &Build) -> bool {
    let mut blocking = build.reports.iter().filter(|report| report.blocks_output()).peekable();
    blocking.peek().is_some() && blocking.all(|report| report.severity != Severity::Error)
}

fn build_with_vendor(source: &Path, configuration: &Configuration) -> Result<Outcome, Failure> {
    ptxlens_settings::read_text(source)?;
    let leash = Leash { time_limit: VENDOR_TIME_LIMIT, cancellation: None };
    let vendor = Vendor::of(source)?;
    let run = vendor.compile(&vendor.tool.find()?, source, &configuration.options, &leash)?;
    let module = run.ptx.map(|text| Module { text, compiler: run.compiler });
    Ok(Outcome { module, vendor_messages: run.messages, ..Outcome::default() })
}
