//! A unit's files: what `@import` names, and whether any of it is for a GPU.

use std::path::{Component, Path, PathBuf};

use path_clean::PathClean;
use ptxlens_source::{Code, Contents, Db, Unit};

use crate::library;
use crate::syntax::lex::{Token, TokenKind};
use crate::syntax::{self, FileId, FileKey, literal};

pub enum Imported {
    File(FileId),
    /// One that the options do not name.
    Module,
    Unreadable((Code, String)),
}

pub fn root(db: &dyn Db, unit: Unit) -> FileId {
    id_of(db, unit, unit.file(db).path(db))
}

pub fn id_of(db: &dyn Db, unit: Unit, path: &Path) -> FileId {
    let folder = unit.file(db).path(db).parent().unwrap_or(Path::new(""));
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(path.components().skip(shared)).collect();
    let name = relative.with_extension("").to_string_lossy().replace('\\', "/").into();
    FileId::new(FileKey { path: path.into(), name, is_builtin: false })
}

pub fn import(db: &dyn Db, unit: Unit, from: FileId, name: &str) -> Imported {
    let builtin = |name: &str| library::file(name).map_or(Imported::Module, Imported::File);
    match name {
        "std" | "builtin" => builtin(&format!("{name}.zig")),
        "root" => Imported::File(root(db, unit)),
        _ if from.is_builtin => builtin(name),
        _ => {
            let path = match unit.options(db).modules.get(name) {
                Some(module) => module.clone(),
                None if name.ends_with(".zig") => from.path.with_file_name(name).clean(),
                None => return Imported::Module,
            };
            let file = if path == root(db, unit).path.clean() { root(db, unit) } else { id_of(db, unit, &path) };
            read_fault(db, file, ()).clone().map_or(Imported::File(file), Imported::Unreadable)
        }
    }
}

/// So that an edit to a file does not disturb what imports it.
#[salsa::tracked]
fn read_fault(db: &dyn Db, file: FileId, _key: ()) -> Option<(Code, String)> {
    let contents = db.file(&file.path).contents(db);
    Some((
        if matches!(contents, Contents::TooLong(_)) { Code::UnsupportedLimit } else { Code::SyntaxInclude },
        contents.fault()?,
    ))
}

/// What each `@import` in a file names, with the string's token, whether or not it is ever analysed.
pub fn imports(db: &dyn Db, file: FileId) -> impl Iterator<Item = (String, Token)> {
    let parsed = syntax::parsed(db, file);
    let calls = parsed.tokens.windows(3).filter(|run| run[0].kind == TokenKind::Builtin && run[0].text == "@import");
    calls.filter_map(|run| {
        let bytes: Vec<u8> = literal::string(&parsed.text, &run[2..])?.into_iter().map(|(byte, _)| byte).collect();
        Some((String::from_utf8(bytes).ok()?, run[2]))
    })
}

/// The user's files, the unit's own first.
#[salsa::tracked]
pub fn all(db: &dyn Db, unit: Unit) -> Vec<FileId> {
    let (mut files, mut next) = (vec![root(db, unit)], 0);
    while let Some(&file) = files.get(next) {
        for (name, _) in imports(db, file) {
            if let Imported::File(found) = import(db, unit, file, &name)
                && !found.is_builtin
                && !files.contains(&found)
            {
                files.push(found);
            }
        }
        next += 1;
    }
    files
}

/// Whether a file has anything that only code for an NVIDIA GPU has.
#[salsa::tracked(returns(copy))]
pub fn has_gpu_marks(db: &dyn Db, file: FileId, _key: ()) -> bool {
    let tokens = &syntax::parsed(db, file).tokens;
    let is_mark = |run: &[Token]| match (run[0].text.as_str(), run[3].text.as_str()) {
        ("callconv", "kernel" | "Kernel") | ("addrspace", "shared" | "global" | "constant") => run[2].is("."),
        ("nvptx_kernel" | "nvptx_device" | "PtxKernel" | "@workItemId" | "@workGroupId" | "@workGroupSize", _) => true,
        (name, _) => name.starts_with("llvm.nvvm."),
    };
    // A convention that is chosen by a condition is named away from its `callconv`.
    let names_kernel = || {
        tokens.iter().any(|token| token.is("callconv"))
            && tokens.windows(2).any(|pair| pair[0].is(".") && pair[1].text == "kernel")
    };
    tokens.windows(4).any(is_mark) || names_kernel()
}

/// `callconv(.kernel)` serves every maker's GPUs, so only other words tell whose a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vendors {
    pub other: bool,
    /// It names NVIDIA's target, or asks what the target is.
    pub may_be_nvidia: bool,
}

#[salsa::tracked(returns(copy))]
pub fn vendors_named(db: &dyn Db, file: FileId, _key: ()) -> Vendors {
    let tokens = &syntax::parsed(db, file).tokens;
    let names = |stems: &[&str]| tokens.iter().any(|token| stems.iter().any(|stem| token.text.starts_with(stem)));
    Vendors {
        other: names(&["llvm.amdgcn.", "amdgcn_kernel", "spirv_kernel"]),
        may_be_nvidia: names(&["llvm.nvvm.", "nvptx", "PtxKernel"])
            || imports(db, file).any(|(name, _)| name == "builtin"),
    }
}
