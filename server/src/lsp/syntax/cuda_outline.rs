//! A CUDA file's outline. The compiler's is exact and knows what macros declare; tree-sitter's adds the inactive branches.

use std::ops::Range;

use ptxlens_analysis::editor::naming::{Declared, NameKind};
use ptxlens_analysis::editor::{Compilation, Snapshot};
use tree_sitter::Node;

use super::trees::{Parsed, bytes};

fn holds(outer: &Range<u32>, inner: &Range<u32>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub fn merged(
    compiler: &Snapshot,
    unit: &Compilation,
    path: &std::path::Path,
    parsed: Option<&Parsed>,
) -> Vec<Declared> {
    let (mut compiled, inactive) = (compiler.declared_names(unit, path), compiler.inactive_text(unit, path));
    let mut written = parsed.map(written).unwrap_or_default();
    written.retain(|declared| {
        let mut around = compiled.iter().filter(|known| holds(&known.range, &declared.name_range));
        if inactive.iter().any(|branch| holds(branch, &declared.name_range)) {
            declared.kind == NameKind::Macro
                || around.all(|known| holds(&known.range, &declared.range) && !is_function(known.kind))
        } else {
            // A function whose head the compiler could not read.
            is_function(declared.kind)
                && around.all(|known| known.kind == NameKind::Namespace)
                && !compiled.iter().any(|known| holds(&declared.range, &known.name_range))
        }
    });
    compiled.extend(written);
    compiled
}

pub fn is_function(kind: NameKind) -> bool {
    matches!(kind, NameKind::Function | NameKind::Kernel | NameKind::Method)
}

/// The name inside a declarator, and whether it is a function's.
fn declared_name(mut declarator: Node<'_>) -> Option<(Node<'_>, bool)> {
    let mut is_function = false;
    while declarator.kind().ends_with("declarator") {
        is_function = declarator.kind() == "function_declarator";
        declarator = declarator.child_by_field_name("declarator").or_else(|| declarator.named_child(0))?;
    }
    Some((declarator, is_function))
}

/// What the grammar alone finds.
pub fn written(parsed: &Parsed) -> Vec<Declared> {
    let mut found = Vec::new();
    let mut class_end = 0;
    parsed.visit(|node| {
        let mut add = |name: Node<'_>, kind| {
            let text = parsed.text(name).split_whitespace().collect::<Vec<_>>().join(" ");
            let range = bytes(node).start..bytes(node).start + parsed.text(node).trim_end().len() as u32;
            let declared = Declared { name: text, kind, detail: String::new(), range, name_range: bytes(name) };
            found.extend(
                (!declared.name.is_empty() && holds(&declared.range, &declared.name_range)).then_some(declared),
            );
        };
        let has_body = node.child_by_field_name("body").is_some();
        let named_kind = match node.kind() {
            "compound_statement" | "initializer_list" | "parameter_list" => return false,
            "namespace_definition" => NameKind::Namespace,
            "struct_specifier" | "union_specifier" | "class_specifier" if has_body => {
                class_end = class_end.max(node.end_byte());
                if node.kind() == "class_specifier" { NameKind::Class } else { NameKind::Struct }
            }
            "enum_specifier" if has_body => NameKind::Enum,
            "enumerator" => NameKind::Enumerator,
            "alias_declaration" => NameKind::Alias,
            "preproc_def" | "preproc_function_def" => NameKind::Macro,
            kind @ ("function_definition" | "declaration" | "field_declaration" | "type_definition") => {
                let is_kernel = node.children(&mut node.walk()).any(|child| child.kind() == "__global__");
                for (name, is_function) in
                    node.children_by_field_name("declarator", &mut node.walk()).filter_map(declared_name)
                {
                    add(
                        name,
                        match (kind, is_function, node.start_byte() < class_end) {
                            ("type_definition", ..) => NameKind::Alias,
                            (_, true, true) => NameKind::Method,
                            (_, true, _) if is_kernel => NameKind::Kernel,
                            (_, true, _) => NameKind::Function,
                            (_, _, true) => NameKind::Field,
                            _ => NameKind::Variable,
                        },
                    );
                }
                return true;
            }
            _ => return true,
        };
        node.child_by_field_name("name").into_iter().for_each(|name| add(name, named_kind));
        true
    });
    found
}
