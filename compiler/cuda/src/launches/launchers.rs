//! Which names can lead host code to a kernel template, decided from tokens alone.

use ptxlens_source::Name;
use rustc_hash::FxHashSet;

use super::{is_for_host, mention};
use crate::outline::{self, Decl, DeclKind, Flags, Parent};
use crate::preprocess::preprocessed;
use crate::sema::Sema;

/// What a range `for` or a structured binding calls.
const CALLED_IMPLICITLY: [&str; 3] = ["begin", "end", "get"];

pub(super) fn launcher_names(cx: Sema<'_>) -> FxHashSet<Name> {
    let (outline, tokens) = (outline::outline(cx.db, cx.unit), &preprocessed(cx.db, cx.unit).tokens);
    let class_around =
        |decl: &Decl| if let Parent::Member(class) = decl.id.parent { Some(cx.decl(class)) } else { None };
    let is_generic = |decl: &Decl| {
        decl.templates.iter().any(|params| !params.is_empty())
            || std::iter::successors(class_around(decl), |class| class_around(class)).any(Decl::is_template)
    };
    let users = || outline.entries.iter().filter(|entry| !entry.decl.builtin);
    let kernels = users().filter(|entry| entry.decl.is(Flags::GLOBAL) && is_generic(&entry.decl));
    let mut launchers: FxHashSet<Name> = kernels.map(|entry| entry.decl.id.name).collect();
    // Those that a type can be built from: kernels, classes and aliases.
    let mut in_types = launchers.clone();
    let kernel_names = launchers.clone();
    let classes: FxHashSet<Name> = users()
        .filter(|entry| entry.decl.kind == DeclKind::Class && !launchers.is_empty())
        .map(|entry| entry.decl.id.name)
        .collect();
    let mut others: Vec<_> = users().filter(|entry| !launchers.is_empty() && is_for_host(&entry.decl)).collect();
    loop {
        let mentions_launcher = |entry: &mut &outline::Entry| match entry.decl.kind {
            // What is no template is read whether or not anything uses it, so it passes on only the type that it gives.
            DeclKind::Function | DeclKind::Variable if !is_generic(&entry.decl) => {
                let mut types = entry.decl.head[..entry.decl.name_at].iter().map(|token| token.text);
                !entry.decl.is(Flags::QUALIFIED)
                    && types.any(|name| in_types.contains(&name) && !kernel_names.contains(&name))
            }
            DeclKind::Function => mention(&launchers, &tokens[entry.tokens.clone()]).is_some(),
            DeclKind::Variable => mention(&launchers, &entry.decl.head[entry.decl.name_at + 1..]).is_some(),
            _ => mention(&in_types, &entry.decl.head).is_some(),
        };
        let reaching: Vec<_> = others.extract_if(.., mentions_launcher).collect();
        if reaching.is_empty() {
            return launchers;
        }
        for decl in reaching.into_iter().map(|entry| &entry.decl) {
            match decl.kind {
                DeclKind::Field => {}
                DeclKind::Function | DeclKind::Variable => drop(launchers.insert(decl.id.name)),
                _ => drop(in_types.insert(decl.id.name)),
            }
            // Constructors, operators, fields and overriders are used without being named.
            let is_implicit =
                decl.id.name.starts_with("operator") || CALLED_IMPLICITLY.contains(&decl.id.name.as_str());
            if is_implicit && decl.kind == DeclKind::Function && class_around(decl).is_none() {
                let operands: Vec<_> = decl.head[decl.name_at..]
                    .iter()
                    .map(|token| token.text)
                    .filter(|name| classes.contains(name))
                    .collect();
                // With no class among its parameters, it may take any.
                in_types.extend(if operands.is_empty() { Vec::from_iter(classes.iter().copied()) } else { operands });
            }
            let class = class_around(decl).filter(|class| {
                is_implicit
                    || decl.id.name.starts_with('<')
                    || decl.kind == DeclKind::Field
                    || decl.is(Flags::VIRTUAL)
                    || class.head.len() > class.declarator
            });
            in_types.extend(class.map(|class| class.id.name));
            in_types
                .extend(decl.head.get(decl.qualifier).filter(|_| decl.is(Flags::QUALIFIED)).map(|class| class.text));
        }
        launchers.extend(&in_types);
    }
}
