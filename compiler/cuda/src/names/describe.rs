//! What hover says of a name: its declaration, its type and value, its comment, and a class's layout.

use ptxlens_ir::names::{Description, LayoutPart, NameKind, Space, TypeLayout};

use super::glossary;
use super::mentions::{Meaning, Occurrences, Spelled};
use super::print::macro_head;
use super::reading::{Holder, Target};
use super::text::Text;
use crate::model::{Item, Kind, Literal, Type};
use crate::outline::{self, DeclId, DeclKind, Flags};
use crate::parse::{Fact, Parser};
use crate::preprocess::{MacroDefinition, Spelling};
use crate::sema::Sema;

const MOST_DECLARATIONS: usize = 12;
const MOST_INSTANCES: usize = 4;
const MOST_MACRO_LINES: usize = 40;

pub fn describe(cx: Sema<'_>, text: &Text<'_>, offset: u32) -> Option<Description> {
    let (occurrences, spelled) = Occurrences::at(cx, text, offset)?;
    let facts = facts(cx, &spelled);
    let mut meanings = spelled.meanings.clone();
    // A built-in has no definition to go and look at, so its other overloads are shown too.
    if let [Meaning::Code(Target::Decl(id)), ..] = meanings[..]
        && cx.decl(id).builtin
        && cx.decl(id).kind == DeclKind::Function
    {
        meanings.extend(
            cx.siblings(id)
                .into_iter()
                .filter(|&id| cx.decl(id).kind == DeclKind::Function)
                .map(|id| Meaning::Code(Target::Decl(id))),
        );
    }
    let mut declarations: Vec<String> = Vec::new();
    for &meaning in &meanings {
        let code = match meaning {
            Meaning::Code(target) => declaration(cx, target, &facts),
            Meaning::Macro(at) => {
                macro_code(cx, occurrences.macros.iter().find(|definition| definition.name_at == at)?)
            }
            Meaning::MacroParameter(_) => format!("{} // a parameter of the macro", occurrences.name),
        };
        declarations.extend((!declarations.contains(&code)).then_some(code));
    }
    if declarations.len() > MOST_DECLARATIONS {
        let more = declarations.split_off(MOST_DECLARATIONS).len();
        declarations.push(format!("// and {more} more"));
    }
    let (comment, layouts) = match *meanings.first()? {
        Meaning::Code(target) => (cx.comment_of(target), layouts(cx, target, &facts)),
        Meaning::Macro(at) if cx.preprocessed().is_builtin_file(at.file) => {
            (glossary::meaning(&occurrences.name).map(String::from), Vec::new())
        }
        Meaning::Macro(at) => (cx.comment_at(at), Vec::new()),
        Meaning::MacroParameter(_) => (None, Vec::new()),
    };
    let span = cx.preprocessed().span_of(text.spelling(spelled.lexeme));
    Some(Description { span, language: "cpp", code: declarations.join("\n"), comment, layouts })
}

/// What the compiler makes of the name here, in each expansion and instantiation.
fn facts(cx: Sema<'_>, spelled: &Spelled<'_>) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (decl, used) in spelled.tokens.iter().filter_map(|token| token.used) {
        let is_function = |&target: &Target| super::kinds::is_function(cx.kind_of(target));
        if used.targets.iter().any(is_function) {
            continue;
        }
        let mut found = cx.facts_at(decl, used.at);
        if let (true, [Target::Local(owner, at)]) = (found.is_empty(), &used.targets[..]) {
            // A template parameter has facts only where it is used, and a local also where it is declared.
            let uses = cx.reading(*owner).uses.iter().filter(|other| other.targets == used.targets || other.at == *at);
            found = uses.map(|other| cx.facts_at(*owner, other.at)).find(|facts| !facts.is_empty()).unwrap_or_default();
        } else if found.is_empty() && used.at < cx.decl(decl).head.len() {
            let parser = cx.concrete_scope(decl).map(|scope| Parser::new(cx, cx.decl(decl), scope));
            found.extend(parser.and_then(|parser| parser.type_named_at(used.at)).map(Fact::Type));
        }
        facts.extend(found);
    }
    facts
}

/// What holds of a declaration outside all templates, wherever it is named.
fn own_fact(cx: Sema<'_>, id: DeclId) -> Option<Fact> {
    let item = Item::new(id, cx.concrete_scope(id)?);
    match cx.decl(id).kind {
        DeclKind::Variable => {
            Some(Fact::Value(*cx.variable_type(item).ok()?, cx.variable_value(item).ok().copied().flatten()))
        }
        DeclKind::Enumerator { .. } => {
            Some(Fact::Value(Type::INT, Some(Literal::Int(cx.enumerator_value(item).ok()?.0))))
        }
        DeclKind::Alias | DeclKind::Typedef => cx.declared_type(item).ok().map(|&ty| Fact::Type(ty)),
        DeclKind::Class => cx.concrete_item(id).map(|class| Fact::Type(Type::of_class(class))),
        _ => None,
    }
}

fn declaration(cx: Sema<'_>, target: Target, facts: &[Fact]) -> String {
    let shown = match target {
        Target::Decl(id) if cx.decl(id).kind != DeclKind::Function => {
            Target::Decl(cx.family(id).iter().copied().find(|&id| cx.decl(id).is(Flags::DEFINED)).unwrap_or(id))
        }
        _ => target,
    };
    let mut code = cx.print_target(shown);
    let own = if let Target::Decl(id) = shown { own_fact(cx, id) } else { None };
    let (kind, mut types, mut values) = (cx.kind_of(target), Vec::new(), Vec::new());
    for fact in if own.is_some() { own.as_slice() } else { facts } {
        let (ty, value) = match *fact {
            Fact::Value(ty, value) => (ty, value),
            Fact::Type(ty) if matches!(kind, NameKind::Alias | NameKind::TypeParameter) => (ty, None),
            _ => continue,
        };
        let value = value.map(|value| literal(value, ty));
        values.extend(value.filter(|value| !values.contains(value)));
        types.extend(Some(ty).filter(|ty| !ty.is_dependent() && !types.contains(ty)));
    }
    let is_deduced = code
        .split(|character: char| !character.is_alphanumeric() && character != '_')
        .any(|word| matches!(word, "auto" | "decltype"));
    let is_unnamed = |ty: &Type| ty.as_class().is_some_and(|class| class.name().is_empty() || cx.is_closure(*ty));
    let storage = storage(cx, target, &types);
    let mut types: Vec<_> = types.iter().filter(|ty| !is_unnamed(ty)).map(Type::to_string).collect();
    let is_news = is_deduced
        || types.len() > 1
        || matches!(kind, NameKind::Alias | NameKind::TypeParameter) && types.iter().any(|ty| !code.contains(ty));
    types.retain(|_| is_news);
    values.retain(|value| !code.ends_with(&format!("= {value}")));
    for (label, mut all) in [("type", types), ("value", values)].into_iter().filter(|(_, all)| !all.is_empty()) {
        if all.len() > MOST_INSTANCES {
            all.truncate(MOST_INSTANCES);
            all.push("...".to_owned());
        }
        code = format!("{code}\n// {label}: {}", all.join(" | "));
    }
    code.extend(storage);
    match target {
        Target::Decl(id)
            if let Holder::Class(class) = cx.home(id)
                && !cx.decl(class).linkage_name.is_empty() =>
        {
            format!("// in {}\n{code}", cx.decl(class).linkage_name)
        }
        _ => code,
    }
}

/// A line for a variable that is declared to be in an address space, with its size in each instantiation.
fn storage(cx: Sema<'_>, target: Target, types: &[Type]) -> Option<String> {
    let space = match cx.declared_space(target)? {
        Space::Shared => "shared",
        Space::Constant => "constant",
        _ => "global",
    };
    let sizes = || types.iter().filter_map(|&ty| cx.size_of(ty).ok()).filter(|&size| size > 0);
    let size = match sizes().min().zip(sizes().max()) {
        None => String::new(),
        Some((1, 1)) => "1 byte ".to_owned(),
        Some((least, most)) if least == most => format!("{most} bytes "),
        Some((least, most)) => format!("{least} to {most} bytes "),
    };
    Some(format!("\n// {size}in {space} memory"))
}

fn literal(value: Literal, ty: Type) -> String {
    match value {
        Literal::Int(value) if ty.is_bool() => (value != 0).to_string(),
        Literal::Int(value) => value.to_string(),
        Literal::Float(bits) if ty.kind == Kind::Float => format!("{:?}", f64::from_bits(bits) as f32),
        Literal::Float(bits) => format!("{:?}", f64::from_bits(bits)),
    }
}

fn macro_code(cx: Sema<'_>, definition: &MacroDefinition) -> String {
    let whole = definition.whole;
    if cx.preprocessed().is_builtin_file(whole.file) {
        // CUDA's qualifiers are macros here, but keywords to the reader.
        if definition.body().contains("__attribute__") {
            return macro_head(definition);
        }
        return format!("#define {} {}", macro_head(definition), definition.body()).trim_end().to_owned();
    }
    let written = cx.text(whole.file).source.get(whole.start as usize..whole.end as usize).unwrap_or_default();
    let mut lines: Vec<_> = written.lines().take(MOST_MACRO_LINES + 1).collect();
    lines.iter_mut().skip(MOST_MACRO_LINES).for_each(|line| *line = "...");
    format!("#define {}", lines.join("\n"))
}

fn layouts(cx: Sema<'_>, target: Target, facts: &[Fact]) -> Vec<TypeLayout> {
    if !matches!(cx.kind_of(target), NameKind::Struct | NameKind::Class | NameKind::Alias) {
        return Vec::new();
    }
    let own = if let Target::Decl(id) = target { own_fact(cx, id) } else { None };
    let mut classes = Vec::new();
    for fact in facts.iter().chain(own.iter().filter(|_| !facts.iter().any(|fact| matches!(fact, Fact::Type(_))))) {
        if let Fact::Type(ty) = fact {
            classes.extend(ty.as_class().filter(|class| !class.dependent && !classes.contains(class)));
        }
    }
    if let (true, Target::Decl(id)) = (classes.is_empty() && own.is_none(), target) {
        classes = cx.class_instances(|class| cx.family(id).contains(&class));
    }
    classes.into_iter().filter_map(|class| layout(cx, class)).take(MOST_INSTANCES).collect()
}

fn layout(cx: Sema<'_>, class: Item) -> Option<TypeLayout> {
    let layout = cx.layout(class).ok()?;
    let mut parts = Vec::new();
    for &(base, offset) in &layout.bases {
        parts.push(LayoutPart {
            offset,
            size: cx.layout(base).ok()?.data_size,
            bits: None,
            declaration: Some(format!("{base} (base)")),
        });
    }
    for field in &layout.fields {
        let name = field.item.map(Item::name).unwrap_or_default();
        let (offset, size, bits) = match field.bits {
            Some(bits) => {
                let within = bits.shift % 8..bits.shift % 8 + bits.width;
                (field.offset + u64::from(bits.shift / 8), within.end.div_ceil(8).into(), Some(within))
            }
            None => (field.offset, cx.size_of(field.ty.stored()).unwrap_or(0), None),
        };
        let ty = field.ty.to_string();
        let (element, bounds) =
            ty.split_at(if field.ty.as_array().is_some() { ty.len() - bounds_length(&ty) } else { ty.len() });
        parts.push(LayoutPart {
            offset,
            size,
            bits,
            declaration: Some(format!("{element} {name}{bounds}").trim_end().to_owned()),
        });
    }
    parts.sort_by_key(|part| part.offset);
    let (mut padded, mut end) = (Vec::new(), 0);
    let padding = |from: u64, to: u64| {
        (from < to).then(|| LayoutPart { offset: from, size: to - from, bits: None, declaration: None })
    };
    for part in parts {
        padded.extend(padding(end, part.offset));
        end = end.max(part.offset + part.size);
        padded.push(part);
    }
    padded.extend(padding(end, layout.size));
    let name = if class.name().is_empty() { cx.decl(class.decl).linkage_name.to_string() } else { class.to_string() };
    Some(TypeLayout { name, size: layout.size, align: layout.align, parts: padded })
}

fn bounds_length(ty: &str) -> usize {
    ty.rfind(|character: char| !character.is_ascii_digit() && !"[]".contains(character))
        .and_then(|last| ty[last..].find('[').map(|open| ty.len() - last - open))
        .unwrap_or(0)
}

impl Sema<'_> {
    pub(super) fn comment_at(self, at: Spelling) -> Option<String> {
        (!self.preprocessed().is_builtin_file(at.file)).then(|| self.text(at.file).comment_for(at.start))?
    }

    pub(super) fn comment_of(self, target: Target) -> Option<String> {
        let above = |id: DeclId, at: usize| {
            let token = outline::first_token(self.db, self.unit, id)? + at;
            self.comment_at(self.preprocessed().written(token))
        };
        match target {
            Target::Local(id, at) => {
                matches!(self.kind_of(target), NameKind::Variable | NameKind::Field | NameKind::Struct)
                    .then(|| above(id, at))?
            }
            Target::Decl(id) if self.decl(id).builtin => glossary::meaning(&id.name).map(String::from),
            Target::Decl(id) => self.family(id).iter().find_map(|&id| above(id, 0)),
            Target::Namespace(_) => None,
        }
    }
}
