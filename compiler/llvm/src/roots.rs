//! What a module holds, and what is wrong outside its functions and variables.

use std::sync::Arc;

use ptxlens_ir::{Linkage, Roots, Symbol};
use ptxlens_source::{Code, Db, Finding, SourceFile};

use crate::faults::{Outcome, redefinition, unsupported};
use crate::lex::{Kind, number_of};
use crate::module::{aliasee, header, named_type, symbol};
use crate::outline::{Item, ItemKind, Outline, outline};
use crate::parse::Parser;
use crate::tree::{Declared, Header};

#[salsa::tracked]
pub fn roots(db: &dyn Db, file: SourceFile) -> Arc<Roots> {
    let (outline, mut roots) = (outline(db, file), Roots::default());
    for item in &outline.items {
        let faults =
            [add(db, file, outline, item, &mut roots).err().map(|fault| *fault), dangling_metadata(outline, item)];
        roots.findings.extend(faults.into_iter().flatten());
    }
    Arc::new(roots)
}

fn add(db: &dyn Db, file: SourceFile, outline: &Outline, item: &Item, roots: &mut Roots) -> Outcome<()> {
    let (name, mut parser) = (item.id.name, Parser::of_tokens(db, file, item.id, outline.tokens_of(item)));
    // Groups of attributes and named lists of metadata may come in parts.
    let is_unique = name.starts_with(['@', '%', '$']) || name.starts_with('!') && number_of(&name).is_some();
    if let Some(first) = outline.named(name).filter(|_| is_unique && item.id.ordinal > 0) {
        return Err(redefinition(&name, item.name_site(), first.name_site()).into());
    }
    match item.kind {
        ItemKind::Attributes => parser.attribute_group().map(drop),
        ItemKind::Metadata | ItemKind::Other => parser.other_item(&mut roots.declarations),
        ItemKind::Type => {
            parser.type_definition()?;
            parser.check_type_names(0)?;
            named_type(db, file, name).clone().transpose().map(drop)
        }
        _ if name.is_empty() => parser.header().map(drop),
        _ => match header(db, file, name).clone().transpose() {
            Ok(Some(header)) => add_global(db, file, &header, roots),
            // It stays a function of the module, so that an editor can say why it has no PTX.
            Err(_) if item.kind == ItemKind::Definition => {
                roots.device_functions.push(symbol(db, file, name, Linkage::Visible));
                Ok(())
            }
            Err(fault) if item.kind == ItemKind::Declaration && fault.code.is_unsupported() => Ok(()),
            other => other.map(drop),
        },
    }
}

fn add_global(db: &dyn Db, file: SourceFile, header: &Arc<Header>, roots: &mut Roots) -> Outcome<()> {
    let (own, target): (Symbol, _) = (symbol(db, file, header.name, header.linkage), aliasee(db, file, header)?);
    let is_alias = header.what == Declared::Alias;
    match target.what {
        _ if target.linkage == Linkage::Extern && is_alias => {
            return crate::faults::invalid(
                header.at,
                format!("`{}` is not defined here, so it can have no alias", target.name),
            );
        }
        _ if header.linkage == Linkage::Internal && is_alias => {}
        Declared::Function { .. } if header.linkage == Linkage::Extern => {}
        Declared::Function { attributes, .. } if attributes.kernel => roots.kernels.push(own),
        Declared::Function { .. } => {
            roots.device_functions.push(own);
            roots.exports.extend((header.linkage != Linkage::Internal).then_some(own));
        }
        Declared::Variable { ty, .. } if header.name.starts_with("@llvm.") => {
            if header.name.ends_with("tors") && ty.member_count() > 0 {
                return unsupported(header.at, "global constructors and destructors");
            }
        }
        Declared::Variable { is_defined: false, .. } if header.linkage == Linkage::Internal => {}
        _ if is_alias => return unsupported(header.at, "a visible alias of a variable"),
        _ => roots.variables.push(own),
    }
    Ok(())
}

fn dangling_metadata(outline: &Outline, item: &Item) -> Option<Finding> {
    let is_dangling = |&index: &usize| {
        let token = outline.tokens[index];
        token.kind == Kind::Metadata && number_of(&token.text).is_some() && outline.named(token.text).is_none()
    };
    let index = item.tokens.clone().find(is_dangling)?;
    let message = format!("the metadata `{}` is not defined", outline.tokens[index].text);
    Some(Finding::new(Code::TypeUndeclared, item.site_of(index), message))
}
