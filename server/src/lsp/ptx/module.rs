//! A unit's module, from the compiler that the settings choose.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use ptxlens_analysis::editor::read_text;
use ptxlens_analysis::{Build, Report, Severity, Span};
use ptxlens_settings::Backend;

use crate::Failure;
use crate::backend::{NATIVE, is_only_unsupported};
use crate::lsp::jobs::{Job, key_of};
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;
use crate::vendor::listing::{Listing, SourceLine};
use crate::vendor::{Inputs, Tool, Vendor};

/// Runs of lines, counted from 0, each with a place in the source.
pub(super) type LineMap = Vec<(Range<u32>, Span)>;

/// Text to show, and where it came from.
#[derive(Default)]
pub(super) struct Code {
    pub text: String,
    /// With its version.
    pub compiler: String,
    pub map: LineMap,
    /// The calls that lines were inlined through.
    pub calls: LineMap,
}

impl Code {
    pub fn native(build: Build, query: &Query) -> Result<Self, Failure> {
        let reason = why_not(&build.reports, query);
        let ptx = build.ptx.ok_or_else(|| reason.unwrap_or_else(|| "the function is not defined here".into()))?;
        Ok(Self { text: ptx.text, compiler: NATIVE.into(), map: ptx.map, calls: ptx.calls })
    }

    /// `text` is these lines of the module.
    pub fn vendor(module: &VendorModule, text: &str, lines: Range<u32>, query: &Query) -> Self {
        let place = |runs: &[(Range<u32>, SourceLine)]| {
            let inside = runs.iter().filter(|(run, _)| lines.contains(&run.start));
            inside
                .map(|(run, (path, line))| {
                    (run.start - lines.start..run.end - lines.start, query.line_span(path, *line))
                })
                .collect()
        };
        let (map, calls) = (place(&module.listing.map), place(&module.listing.calls));
        Self { text: text.into(), compiler: module.compiler.clone(), map, calls }
    }
}

/// The first reason that there is no PTX, with its place.
pub(super) fn why_not(reports: &[Report], query: &Query) -> Option<String> {
    let mut blocking = reports.iter().filter(|report| report.blocks_output());
    let first = blocking.clone().find(|report| !report.code.is_unsupported()).or(blocking.next())?;
    let line = query.position(&first.at.path, first.at.start).line + 1;
    Some(format!("{}:{line}: {}", query.state.name_of(&first.at.path), first.message))
}

pub(super) struct VendorModule {
    pub compiler: String,
    pub listing: Listing,
}

impl Query {
    pub fn tool(&self, tool: Tool) -> Result<PathBuf, Failure> {
        if !self.state.preferences.vendor_tools {
            return Err(format!(
                "{} is not run, since vendor tools are turned off or the workspace is not trusted",
                tool.name()
            )
            .into());
        }
        tool.find()
    }

    pub(super) fn first_error(&self, subject: &Subject) -> Option<String> {
        let mut reports = self.compiler.reports(&subject.unit).ok()?;
        reports.retain(|report| report.severity == Severity::Error);
        why_not(&reports, self)
    }

    /// The vendor's compiler for the unit, and where it is.
    pub(super) fn vendor(&self, subject: &Subject) -> Result<(Vendor, PathBuf), Failure> {
        let vendor = Vendor::of(&subject.unit.path)?;
        Ok((vendor, self.tool(vendor.tool)?))
    }

    /// Whether the module is the vendor's: by choice, or since it has to be and can be.
    pub(super) fn uses_vendor(&self, subject: &Subject) -> Result<bool, Failure> {
        Ok(match subject.backend {
            Backend::Auto => self.vendor(subject).is_ok() && is_only_unsupported(&self.compiler.build(&subject.unit)?),
            backend => backend == Backend::Vendor,
        })
    }

    pub(super) fn vendor_inputs(&self, subject: &Subject) -> Result<Inputs, Failure> {
        let paths = self.inputs_with_imports(&subject.unit)?.into_iter();
        let files: Vec<_> = paths.filter_map(|path| self.compiler.text(&path).map(|text| (path, text))).collect();
        let mut open = files.iter().filter(|(path, _)| self.state.documents.contains_key(path));
        let are_saved = open.all(|(path, text)| read_text(path).is_ok_and(|saved| saved == *text));
        Ok(Inputs { files, are_saved })
    }

    pub(super) fn job(&self, subject: &Subject, tool: Tool, key: u64) -> Result<Job, Failure> {
        let title = format!("Running {} on {}", tool.name(), self.state.name_of(&subject.unit.path));
        Ok(Job { key, title, inputs: self.inputs_with_imports(&subject.unit)? })
    }

    pub(super) fn vendor_module(&self, subject: &Subject) -> Result<Arc<VendorModule>, Failure> {
        let ((vendor, program), inputs, unit) =
            (self.vendor(subject)?, self.vendor_inputs(subject)?, subject.unit.clone());
        let job = self.job(subject, vendor.tool, key_of(&(&program, &unit, &inputs.files, inputs.are_saved)))?;
        self.state.jobs.result(job, &self.state.outbox, move |leash| {
            let (compiler, listing) = vendor.list(&program, &unit.path, &unit.options, &inputs, leash)?;
            Ok(VendorModule { compiler, listing })
        })
    }

    pub(super) fn module(&self, subject: &Subject) -> Result<Code, Failure> {
        if subject.backend != Backend::Vendor {
            let build = self.compiler.build(&subject.unit)?;
            if subject.backend == Backend::Native || !is_only_unsupported(&build) {
                return Code::native(build, self);
            }
            let tool = Vendor::of(&subject.unit.path)?.tool;
            if let Err(missing) = self.tool(tool) {
                return Code::native(build, self)
                    .map_err(|why| format!("{why}\n{} could not stand in: {missing}", tool.name()).into());
            }
        }
        let module = self.vendor_module(subject)?;
        Ok(Code::vendor(&module, &module.listing.text, 0..u32::MAX, self))
    }
}
