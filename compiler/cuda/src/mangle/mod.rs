//! Link names, by the Itanium C++ ABI as nvcc applies it on every host.

mod expressions;

use std::fmt::Write;

use ptxlens_source::Name;

use crate::model::{Arg, FunctionType, Int, Item, Kind, Quals, Reference, Scope, Term, TermOp, Type};
use crate::outline::{DeclKind, Flags, Namespace, Parent, names};
use crate::sema::{Res, Sema, operator_code};

/// Nested template arguments repeat, and substitutions keep them short; but expressions have none.
const LONGEST_NAME: usize = 1 << 20;

const INTERNAL: &str = "_INTERNAL_";

/// What a later part of the name can refer back to.
#[derive(Clone, Copy, PartialEq)]
enum Component {
    Namespace(Namespace),
    Template(Arg),
    Type(Type),
}

struct Mangler<'db> {
    cx: Sema<'db>,
    text: String,
    seen: Vec<Component>,
    /// Every part so far is spelled as nvcc would spell it.
    exact: bool,
    in_parameters: bool,
    /// The next constructor or destructor is named as that of a base.
    is_base_variant: bool,
    has_abi_tag: bool,
}

pub fn function(cx: Sema<'_>, function: Item) -> Res<Name> {
    let flags = cx.declarations(function)?.flags;
    if flags.contains(Flags::C_LINKAGE) && function.owner().is_none() && function.args.is_none() {
        return cx.signature(function).map(|_| ptx_identifier(&function.name()));
    }
    let mut mangler = Mangler::new(cx, "_Z");
    mangler.encoding(function)?;
    if flags.contains(Flags::GLOBAL) && (!mangler.exact || mangler.has_abi_tag) {
        return cx
            .at(cx.decl(function.decl).name_site())
            .unsupported(format_args!("naming the kernel `{function}` as nvcc does"));
    }
    Ok(mangler.finish(function))
}

/// What nvcc calls a constructor or destructor for a base. With no virtual bases, it is the same code.
pub fn base_variant(cx: Sema<'_>, function: Item) -> Res<Option<Name>> {
    if ![names::constructor(), names::destructor()].contains(&function.name()) || cx.decl(function.decl).builtin {
        return Ok(None);
    }
    let mut mangler = Mangler { is_base_variant: true, ..Mangler::new(cx, "_Z") };
    mangler.encoding(function)?;
    Ok(mangler.exact.then(|| mangler.finish(function)))
}

pub fn variable(cx: Sema<'_>, variable: Item) -> Res<Name> {
    let is_global = variable.scope == Scope::Namespace(Namespace::GLOBAL) && variable.args.is_none();
    if is_global || cx.has(variable, Flags::C_LINKAGE) {
        return Ok(ptx_identifier(&variable.name()));
    }
    let mut mangler = Mangler::new(cx, "_Z");
    mangler.name(variable, None)?;
    Ok(ptx_identifier(&mangler.text))
}

/// `earlier` counts the function's other static variables of this name.
pub fn static_local(cx: Sema<'_>, function: Item, name: Name, earlier: usize) -> Res<Name> {
    let mut mangler = Mangler::new(cx, "_Z");
    mangler.local_to(function)?;
    mangler.source_name(&name);
    let _ = match earlier {
        0 => Ok(()),
        1..=10 => write!(mangler.text, "_{}", earlier - 1),
        _ => write!(mangler.text, "__{}_", earlier - 1),
    };
    Ok(mangler.finish(function))
}

/// PTX names are ASCII.
fn ptx_identifier(name: &str) -> Name {
    if name.is_ascii() {
        return name.into();
    }
    let escape = |character: char| {
        if character.is_ascii() { character.to_string() } else { format!("$u{:04x}", u32::from(character)) }
    };
    name.chars().map(escape).collect::<String>().as_str().into()
}

fn int_code(int: Int) -> &'static str {
    match int {
        Int::Bool => "b",
        Int::Char => "c",
        Int::SChar => "a",
        Int::UChar => "h",
        Int::Short => "s",
        Int::UShort => "t",
        Int::Signed => "i",
        Int::Unsigned => "j",
        Int::Long | Int::Long32 => "l",
        Int::ULong | Int::ULong32 => "m",
        Int::LongLong => "x",
        Int::ULongLong => "y",
        Int::WChar16 | Int::WChar32 => "w",
        Int::Int128 => "n",
        Int::UInt128 => "o",
        Int::Char16 => "Ds",
        Int::Char32 => "Di",
    }
}

fn is_std(namespace: Namespace) -> bool {
    namespace.split().is_some_and(|(parent, name)| parent == Namespace::GLOBAL && name == "std")
}

/// The function that an item is local to, through any classes between.
fn enclosing_function(scope: Scope) -> Option<Item> {
    match scope {
        Scope::Namespace(_) => None,
        Scope::Class(item) | Scope::Enum(item) => enclosing_function(item.scope),
        Scope::Frame(frame) => frame.function.or_else(|| enclosing_function(frame.parent)),
    }
}

impl<'db> Mangler<'db> {
    fn new(cx: Sema<'db>, start: &str) -> Self {
        Self {
            cx,
            text: start.to_owned(),
            seen: Vec::new(),
            exact: true,
            in_parameters: false,
            is_base_variant: false,
            has_abi_tag: false,
        }
    }

    /// The name of `function`, or of something inside it.
    fn finish(mut self, function: Item) -> Name {
        // Overloads may differ only in a part that was left out.
        if !self.exact {
            let _ = write!(self.text, "${}", function.decl.ordinal);
        }
        ptx_identifier(&self.text)
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Writes `open`, what `inside` writes, and the `E` that closes it.
    fn enclosed(&mut self, open: &str, inside: impl FnOnce(&mut Self) -> Res<()>) -> Res<()> {
        self.push(open);
        inside(self).map(|()| self.push("E"))
    }

    /// Zero is written as nothing, and the others as one less.
    fn sequence_number(&mut self, prefix: &str, number: usize, radix: u32) {
        let mut digits = Vec::new();
        let mut rest = number.checked_sub(1);
        while let Some(value) = rest {
            digits.extend(
                char::from_digit((value % radix as usize) as u32, radix).map(|digit| digit.to_ascii_uppercase()),
            );
            rest = Some(value / radix as usize).filter(|&rest| rest > 0);
        }
        self.push(prefix);
        self.text.extend(digits.into_iter().rev().chain(['_']));
    }

    /// Refers back to `component`, or writes it and remembers it.
    fn substitutable(&mut self, component: Component, write: impl FnOnce(&mut Self) -> Res<()>) -> Res<()> {
        if let Some(index) = self.seen.iter().position(|&seen| seen == component) {
            self.sequence_number("S", index, 36);
            return Ok(());
        }
        if self.text.len() > LONGEST_NAME {
            return self.cx.error(ptxlens_source::Code::UnsupportedLimit, "a mangled name is too long");
        }
        crate::with_stack(|| write(self)).map(|()| self.seen.push(component))
    }

    fn source_name(&mut self, name: &str) {
        let _ = write!(self.text, "{}{name}", name.len());
    }

    /// nvcc puts hashes where these zeros are, to keep modules apart when they are linked.
    fn salted(&mut self, prefix: &str) {
        let path = self.cx.unit.file(self.cx.db).path(self.cx.db);
        let file =
            path.file_name().unwrap_or_default().to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        self.source_name(&format!("{prefix}00000000_{}_{file}_00000000", file.len()));
    }

    fn namespace_name(&mut self, name: &str) {
        match name {
            "" => self.salted("_GLOBAL__N__"),
            INTERNAL => self.salted(INTERNAL),
            _ => self.source_name(name),
        }
    }

    /// nvcc puts what has internal linkage, kernels aside, inside a namespace of the module's own.
    fn internal_name(&mut self, item: Item) -> Res<()> {
        self.enclosed("N", |mangler| {
            let is_known = |namespace| mangler.seen.contains(&Component::Namespace(namespace));
            if !item.scope.namespace().ancestors().any(is_known) {
                mangler.prefix(Scope::Namespace(Namespace::GLOBAL.child(INTERNAL.into())))?;
            }
            mangler.components(item)
        })
    }

    fn encoding(&mut self, function: Item) -> Res<()> {
        let ty = self.cx.signature(function.template())?.ty;
        self.name(function, Some(ty))?;
        if function.args.is_some() && !function.name().starts_with('<') {
            self.ty(ty.result)?;
        }
        let outer = std::mem::replace(&mut self.in_parameters, true);
        self.parameters(ty).map(|()| self.in_parameters = outer)
    }

    fn parameters(&mut self, function: &FunctionType) -> Res<()> {
        function.params.iter().try_for_each(|&param| self.ty(param))?;
        self.push(if function.variadic {
            "z"
        } else if function.params.is_empty() {
            "v"
        } else {
            ""
        });
        Ok(())
    }

    fn local_to(&mut self, function: Item) -> Res<()> {
        self.enclosed("Z", |mangler| {
            match mangler.cx.declarations(function)?.flags.contains(Flags::C_LINKAGE) && function.owner().is_none() {
                true => {
                    mangler.source_name(&function.name());
                    Ok(())
                }
                false => mangler.encoding(function),
            }
        })
    }

    fn qualifiers(&mut self, quals: Quals) {
        for (flag, code) in [(Quals::RESTRICT, "r"), (Quals::VOLATILE, "V"), (Quals::CONST, "K")] {
            self.push(if quals.contains(flag) { code } else { "" });
        }
    }

    fn name(&mut self, item: Item, function: Option<&FunctionType>) -> Res<()> {
        let decl = self.cx.decl(item.decl);
        if matches!((item.scope, decl.kind), (Scope::Namespace(_), DeclKind::Function | DeclKind::Variable))
            && !decl.is(Flags::GLOBAL)
            && self.cx.has_internal_linkage(item)?
        {
            return self.internal_name(item);
        }
        if let Some(function) = enclosing_function(item.scope) {
            self.local_to(function)?;
        }
        let is_nested = match self.scope_of(item) {
            Scope::Namespace(namespace) => namespace != Namespace::GLOBAL && !is_std(namespace),
            Scope::Frame(frame) => frame.function.is_none(),
            Scope::Class(_) | Scope::Enum(_) => true,
        };
        if !is_nested {
            return self.components(item);
        }
        self.enclosed("N", |mangler| {
            if let Some(function) = function {
                mangler.qualifiers(function.quals);
                mangler.push(
                    function.reference.map_or("", |reference| if reference == Reference::Lvalue { "R" } else { "O" }),
                );
            }
            mangler.components(item)
        })
    }

    /// A friend that is defined in a class belongs to the namespace around it.
    fn scope_of(&self, item: Item) -> Scope {
        if self.cx.has(item, Flags::FRIEND) && !item.scope.enclosing_item().is_some_and(Item::is_instantiated) {
            Scope::Namespace(item.scope.namespace())
        } else {
            item.scope
        }
    }

    fn components(&mut self, item: Item) -> Res<()> {
        let Some(args) = item.args else {
            self.prefix(self.scope_of(item))?;
            return self.unqualified(item);
        };
        self.substitutable(Component::Template(Arg::Template(item.template())), |mangler| {
            mangler.components(item.template())
        })?;
        self.args(&args)
    }

    fn prefix(&mut self, scope: Scope) -> Res<()> {
        match scope {
            Scope::Namespace(namespace) if is_std(namespace) => {
                self.push("St");
                Ok(())
            }
            Scope::Namespace(namespace) => namespace.split().map_or(Ok(()), |(parent, name)| {
                self.substitutable(Component::Namespace(namespace), |mangler| {
                    mangler.prefix(Scope::Namespace(parent))?;
                    mangler.namespace_name(&name);
                    Ok(())
                })
            }),
            Scope::Class(item) | Scope::Enum(item) => self.type_prefix(Type::of_class(item)),
            Scope::Frame(frame) if frame.function.is_some() => Ok(()),
            // A lambda in the initialiser of a variable template, or in a default argument.
            Scope::Frame(frame) => {
                self.exact = false;
                self.prefix(frame.parent)?;
                let args = frame.bindings.iter().filter_map(|(_, binding)| {
                    if let crate::model::Binding::Arg(arg) = binding { Some(*arg) } else { None }
                });
                self.args(&args.collect::<Vec<_>>())
            }
        }
    }

    /// A type before `::`.
    fn type_prefix(&mut self, ty: Type) -> Res<()> {
        let ty = ty.unqualified();
        match (ty.as_class(), ty.as_term()) {
            (Some(class), _) => self.substitutable(Component::Type(ty), |mangler| mangler.components(class)),
            (_, Some(term)) if let TermOp::Member(name) = term.op => {
                self.substitutable(Component::Type(ty), |mangler| mangler.member(term, name))
            }
            _ => self.ty(ty),
        }
    }

    fn member(&mut self, term: Term, name: Name) -> Res<()> {
        let Arg::Type(qualifier) = term.operands[0] else { return Ok(()) };
        let named = |mangler: &mut Self| mangler.type_prefix(qualifier).map(|()| mangler.source_name(&name));
        let Some(Arg::Pack(args)) = term.operands.get(1) else { return named(self) };
        self.substitutable(Component::Template(Arg::Term(Term::new(term.op, vec![term.operands[0]]))), named)?;
        self.args(args)
    }

    fn unqualified(&mut self, item: Item) -> Res<()> {
        let (decl, name) = (self.cx.decl(item.decl), item.name());
        let operator = name.strip_prefix("operator").filter(|_| {
            decl.kind == DeclKind::Function && decl.head.get(decl.name_at).is_none_or(|token| token.text != name)
        });
        self.has_abi_tag |= decl.is(Flags::ABI_TAG);
        if name == names::constructor() || name == names::destructor() {
            let variant = if std::mem::take(&mut self.is_base_variant) { "2" } else { "1" };
            self.text.extend([if name == names::constructor() { "C" } else { "D" }, variant]);
        } else if name == names::invoker() {
            self.source_name("_FUN");
        } else if let Some(suffix) = name.strip_prefix("operator\"\"") {
            self.push("li");
            self.source_name(suffix);
        } else if name == names::conversion() {
            self.push("cv");
            self.ty(self.cx.signature(item)?.ty.result)?;
        } else if let Some(spelling) = operator {
            let operands = self.cx.signature(item)?.ty.params.len() + usize::from(self.cx.has_object(item));
            self.push(operator_code(spelling, operands == 1).unwrap_or("v0"));
        } else if let Parent::Local(owner, position) = item.decl.parent {
            // nvcc numbers these in order of appearance; the position keeps them as distinct.
            self.exact = false;
            let word = if name.starts_with('<') { "lambda" } else { &name };
            let owner_name = owner.name.replace(|c: char| !c.is_alphanumeric(), "_");
            let bindings = if let Scope::Frame(frame) = item.scope { &frame.as_ref().bindings[..] } else { &[] };
            let element = bindings.iter().find_map(|&(bound, binding)| match binding {
                crate::model::Binding::Arg(index) if bound == names::pack_index() => Some(format!("_{index}")),
                _ => None,
            });
            self.source_name(&format!(
                "{word}${owner_name}{}_{position}{}",
                owner.ordinal,
                element.unwrap_or_default()
            ));
        } else if decl.linkage_name.is_empty() {
            self.sequence_number("Ut", item.decl.ordinal as usize, 10);
            self.exact = false;
        } else {
            self.source_name(&decl.linkage_name);
        }
        Ok(())
    }

    fn args(&mut self, args: &[Arg]) -> Res<()> {
        self.enclosed("I", |mangler| args.iter().try_for_each(|&arg| mangler.arg(arg)))
    }

    fn arg(&mut self, arg: Arg) -> Res<()> {
        match arg {
            Arg::Type(ty) => self.ty(ty),
            Arg::Pack(elements) => {
                self.enclosed("J", |mangler| elements.iter().try_for_each(|&element| mangler.arg(element)))
            }
            Arg::Template(template) => {
                self.substitutable(Component::Template(arg), |mangler| mangler.name(template, None))
            }
            Arg::Value(..) => self.expression(arg),
            Arg::Address(ty, _) if ty.is_reference() => self.expression(arg),
            _ if let Some(pattern @ Arg::Type(_)) = arg.pattern() => {
                self.ty(Term::new(TermOp::Expansion, vec![pattern]).into())
            }
            _ if let Some(pattern) = arg.pattern() => self.arg(pattern),
            Arg::Term(term) if term.op == TermOp::Variable => self.expression(arg),
            _ => self.enclosed("X", |mangler| mangler.expression(arg)),
        }
    }

    fn ty(&mut self, ty: Type) -> Res<()> {
        let fundamental = match ty.kind {
            Kind::Void => "v",
            Kind::Int(int) => int_code(int),
            Kind::Float => "f",
            Kind::Double => "d",
            Kind::LongDouble => "e",
            Kind::Nullptr => "Dn",
            Kind::Dependent(term) if term.op == TermOp::Auto => "Da",
            Kind::Dependent(term) if term.op == TermOp::DecltypeAuto => "Dc",
            _ => "",
        };
        let is_qualified = !ty.quals().is_empty() && ty.as_array().is_none();
        if !is_qualified && !fundamental.is_empty() {
            self.push(fundamental);
            return Ok(());
        }
        // A prefix and a whole type are one component, whichever kind of type it is.
        let key =
            if let (Kind::Enum { item, .. }, false) = (ty.kind, is_qualified) { Type::of_class(item) } else { ty };
        self.substitutable(Component::Type(key), |mangler| {
            if is_qualified {
                mangler.qualifiers(ty.quals());
                return mangler.ty(ty.unqualified());
            }
            mangler.compound(ty)
        })
    }

    fn compound(&mut self, ty: Type) -> Res<()> {
        let (code, inner) = match ty.kind {
            Kind::Pointer(inner) => ("P", *inner),
            Kind::Reference(Reference::Lvalue, inner) => ("R", *inner),
            Kind::Reference(Reference::Rvalue, inner) => ("O", *inner),
            Kind::Array(array) => {
                self.push("A");
                match array.count() {
                    Some(count) => self.push(&count.to_string()),
                    None => array.length.map_or(Ok(()), |length| self.expression(length))?,
                }
                ("_", array.element)
            }
            Kind::Function(function) => {
                self.push(if function.noexcept { "Do" } else { "" });
                return self
                    .enclosed("F", |mangler| mangler.ty(function.result).and_then(|()| mangler.parameters(&function)));
            }
            Kind::Class(item) | Kind::Enum { item, .. } => return self.name(item, None),
            Kind::Dependent(term) => return self.dependent_type(term),
            _ => return Ok(()),
        };
        self.push(code);
        self.ty(inner)
    }

    fn dependent_type(&mut self, term: Term) -> Res<()> {
        match (term.op, &term.operands[..]) {
            (TermOp::Param { index, .. }, _) => {
                self.sequence_number("T", index as usize, 10);
                Ok(())
            }
            (TermOp::Member(name), _) => self.enclosed("N", |mangler| mangler.member(term, name)),
            (TermOp::Apply, [Arg::Term(template), args @ ..]) => {
                self.ty((*template).into()).and_then(|()| self.args(args))
            }
            (TermOp::Decltype { entity }, &[operand]) => {
                self.enclosed(if entity { "Dt" } else { "DT" }, |mangler| mangler.expression(operand))
            }
            (TermOp::Expansion, &[Arg::Type(pattern)]) => {
                self.push("Dp");
                self.ty(pattern)
            }
            _ => self.inexact("u7unknown"),
        }
    }

    fn inexact(&mut self, stand_in: &str) -> Res<()> {
        self.exact = false;
        self.push(stand_in);
        Ok(())
    }
}
