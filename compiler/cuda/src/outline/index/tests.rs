use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ptxlens_source::{Contents, Db, HostAbi, Options, SourceFile, Unit};

use super::role;
use crate::outline::library;
use crate::outline::{DeclKind, Outline};
use crate::preprocess::{builtin_header, builtin_paths, preprocessed};

#[salsa::db]
#[derive(Clone, Default)]
struct NoFiles {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl salsa::Database for NoFiles {}

#[salsa::db]
impl Db for NoFiles {
    fn file(&self, path: &Path) -> SourceFile {
        SourceFile::new(self, path.into(), Contents::Missing)
    }
}

type Roles = BTreeMap<String, BTreeSet<String>>;

fn add_roles(roles: &mut Roles, outline: &Outline) {
    let mut add = |name: &str, role: &str| _ = roles.entry(name.into()).or_default().insert(role.into());
    for decl in outline.entries.iter().map(|entry| &entry.decl) {
        crate::outline::angles::roles(decl).for_each(|role| add(&decl.id.name, role));
        if matches!(decl.id.parent, crate::outline::Parent::Member(_)) {
            add(&decl.id.name, role::MEMBER);
        }
        if matches!(decl.kind, DeclKind::Namespace(_)) && !decl.id.name.starts_with('<') {
            add(&decl.id.name, role::NAMESPACE);
        }
    }
    outline.tables.named.keys().for_each(|(namespace, name)| add(name, &format!("{namespace}::")));
    outline.tables.elaborations.keys().for_each(|name| add(name, role::ELABORATION));
}

/// One on each side of every number that a header compares `__CUDA_ARCH__` with.
fn tested_architectures() -> BTreeSet<u16> {
    let tests =
        builtin_paths().into_iter().flat_map(|path| builtin_header(path).unwrap().split("__CUDA_ARCH__ ").skip(1));
    let numbers = tests.filter_map(|rest| rest.split([' ', ')', '\r', '\n']).nth(1)?.parse::<u16>().ok());
    numbers.map(|number| number / 10).chain([30, 120]).collect()
}

/// The index, and whatever is wrong in a header.
fn survey() -> (BTreeMap<String, Roles>, Vec<String>) {
    let mut paths: Vec<String> = builtin_paths().iter().map(|path| path.display().to_string()).collect();
    paths.retain(|path| !path.starts_with("ptxlens/") || path == "ptxlens/libdevice.h");
    paths.sort();
    let (db, mut sections, mut faults) = (NoFiles::default(), BTreeMap::<String, Roles>::new(), Vec::new());
    for (index, arch) in tested_architectures().into_iter().enumerate() {
        let mut options = Options::default();
        (options.arch.number, options.cpp_standard) = (arch, [11, 17, 20][index % 3]);
        (options.fast_math, options.host_abi) =
            (index % 4 > 1, if index % 2 == 0 { HostAbi::Linux } else { HostAbi::Windows });
        // Some text goes with whichever of two headers comes second.
        paths.reverse();
        let text: String = paths.iter().map(|path| format!("#include <{path}>\n")).collect();
        let unit = Unit::new(&db, SourceFile::new(&db, "all.cu".into(), Contents::Text(text.into())), options);
        faults.extend(preprocessed(&db, unit).diagnostics.iter().map(|each| format!("{each:?}")));
        for (number, (path, name)) in (0..).zip(&preprocessed(&db, unit).plan.sections) {
            let section = library(&db, unit).section(&db, number).unwrap();
            add_roles(
                sections.entry(format!("{} {name}", path.display()).trim_end().into()).or_default(),
                &section.outline,
            );
            faults.extend(section.text.diagnostics.iter().map(|each| format!("{}: {each:?}", path.display())));
            faults.extend(section.outline.errors.iter().map(|each| format!("{}: {each:?}", path.display())));
        }
    }
    (sections, faults)
}

#[test]
fn the_index_lists_what_the_headers_declare() {
    let (sections, faults) = survey();
    assert!(sections.len() <= u8::MAX.into(), "a byte numbers the sections");
    let mut text = String::from("Generated: PTXLENS_RECORD=1 cargo test -p ptxlens-cuda --lib index\n");
    for (path, names) in sections {
        let mut groups = BTreeMap::<String, Vec<String>>::new();
        for (name, roles) in names {
            groups.entry(Vec::from_iter(roles).join(" ")).or_default().push(if name.is_empty() {
                super::ANONYMOUS.into()
            } else {
                name
            });
        }
        text += &format!("\n[{path}]\n");
        for (roles, names) in groups {
            text.extend(names.chunks(8).map(|some| format!("{roles}\t{}\n", some.join("\t"))));
        }
    }
    if std::env::var_os("PTXLENS_RECORD").is_some() {
        return std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("include/ptxlens/index.txt"), text).unwrap();
    }
    let recorded = builtin_header("ptxlens/index.txt").unwrap().replace("\r\n", "\n");
    assert!(recorded == text, "the index is stale; its first line says how to write it again");
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_headers_can_be_split_by_lines() {
    for path in builtin_paths().into_iter().filter(|path| path.extension().is_none_or(|ending| ending != "txt")) {
        let text = builtin_header(path).unwrap();
        let mut before = "";
        for line in text.lines() {
            let is_indented =
                line.starts_with(' ') && line.trim_start().starts_with('#') && !line.contains("#pragma unroll");
            assert!(!line.contains("/*") && (!is_indented || before.ends_with('\\')), "{}: {line}", path.display());
            before = line;
        }
    }
}
