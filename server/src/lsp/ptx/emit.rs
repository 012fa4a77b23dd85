//! The command that writes a document's module, as `ptxlens build` does.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::{MessageType, Uri};

use crate::Failure;
use crate::language::Joining;
use crate::lsp::jobs::key_of;
use crate::lsp::query::Query;
use crate::lsp::workspace::Subject;
use crate::output::{module_name, write_module};
use crate::uris;

pub const EMIT_COMMAND: &str = "ptxlens.emitPtx";

pub fn emit(query: &Query, uri: &Uri) -> Result<Value, Failure> {
    let path = uris::file_path(uri).ok_or("save the document first, so that its PTX has a place beside it")?;
    let (mut subject, within) = (query.subject_alone(&path)?, query.subject_at(&path)?.unit.path);
    // A header that relies on its includer, or a file that a kernel only imports, has no module but that other file's.
    if within != path
        && (query.first_error(&subject).is_some() || subject.language().joining != Joining::Included)
        && query.state.uri_of(&within).as_ref().and_then(uris::file_path).is_some()
    {
        subject = query.subject_alone(&within)?;
    }
    query.require_device_code(&subject)?;
    let (compiler, text) = match query.uses_vendor(&subject)? {
        true => vendor_module(query, &subject)?,
        false => {
            let module = query.module(&subject).map_err(|reason| format!("there is no PTX: {reason}"))?;
            (module.compiler, module.text)
        }
    };
    let destination = subject.path.with_file_name(module_name(&subject.path));
    write_module(&destination, &text, &query.compiler.inputs(&subject.unit)?)?;
    let flags: String = subject.found_folders.iter().map(|folder| format!(" -I {}", folder.display())).collect();
    let with = if flags.is_empty() { flags } else { format!(", with{flags}") };
    query.state.outbox.show(MessageType::INFO, format!("{compiler} wrote {}{with}", destination.display()));
    Ok(json!({"path": destination.to_string_lossy()}))
}

/// Not the preview's, since the line information and the path that is read from both leave marks in the module.
fn vendor_module(query: &Query, subject: &Subject) -> Result<(String, String), Failure> {
    let ((vendor, program), inputs, unit) =
        (query.vendor(subject)?, query.vendor_inputs(subject)?, subject.unit.clone());
    if !inputs.are_saved {
        let name = query.state.name_of(&unit.path);
        return Err(format!(
            "{} writes only what is saved, and {name} or a file that it includes has unsaved changes",
            vendor.name()
        )
        .into());
    }
    let job = query.job(subject, vendor.tool, key_of(&(&program, &unit, &inputs.files)))?;
    let work = move |leash: &_| vendor.compile(&program, &unit.path, &unit.options, leash)?.into_result();
    Ok(query.state.jobs.result(job, &query.state.outbox, work)?.as_ref().clone())
}
