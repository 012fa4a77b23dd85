//! Lambdas, and the scope that they and local classes carry with them.
//!
//! A closure's body is compiled later, as a function of its own. So its scope holds a copy of every local name that
//! its tokens mention, and a default capture takes each such variable.

use std::ops::Range;

use internment::Intern;
use ptxlens_source::{Code, Name};

use super::Parser;
use crate::lex::TokenKind;
use crate::model::{Arg, Binding, Element, Expr, ExprKind, Frame, Item, Reference, Scope, Term, TermOp, Type};
use crate::outline::{DeclId, local_outline, names};
use crate::sema::{Res, Sema, Wanted};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Copy,
    Reference,
}

#[derive(Default)]
struct Captures {
    bindings: Vec<(Name, Binding)>,
    /// Each field's type and initialiser.
    fields: Vec<(Type, Expr)>,
}

impl Captures {
    fn add(&mut self, ty: Type, init: Expr) -> Binding {
        self.fields.push((ty, init));
        Binding::Capture { index: self.fields.len() as u32 - 1, ty }
    }

    fn has(&self, name: Name) -> bool {
        self.bindings.iter().any(|&(bound, _)| bound == name)
    }
}

/// A binding as a function inside this one sees it, if it does not capture it.
fn from_inside(binding: Binding) -> Binding {
    match binding {
        Binding::Local { ty, .. } | Binding::Capture { ty, .. } | Binding::Object(ty) => {
            Binding::Unavailable { ty, parameter: None }
        }
        Binding::Constant { ty, value, .. } => Binding::Constant { id: None, ty, value },
        Binding::Pack(elements) => Binding::Pack(Intern::new(elements.iter().copied().map(from_inside).collect())),
        other => other,
    }
}

impl<'db> Parser<'db> {
    /// The lambda, class or enumeration at the cursor, and where it ends.
    pub(super) fn local_declaration(&self) -> Res<(DeclId, usize)> {
        let outline = local_outline(self.cx.db, self.cx.unit, self.decl.id, self.cursor.pos);
        match (outline.errors.first(), outline.entries.first()) {
            (Some(error), _) => {
                self.cx.at(self.decl.site(error.at, error.at + 1)).error(Code::SyntaxUnexpected, &error.message)
            }
            (_, Some(entry)) => Ok((entry.decl.id, entry.tokens.end)),
            _ => self.expected("a definition"),
        }
    }

    /// What `name` is bound to by this function, or by the lambdas around it.
    pub(super) fn visible_binding(&self, name: Name) -> Option<Binding> {
        let find =
            |bindings: &[(Name, Binding)]| self.cx.find_binding(bindings, name, Wanted::Anything, &mut Vec::new());
        let mut scope = self.scope;
        let mut found = find(&self.bindings);
        while found.is_none() {
            scope = match scope {
                Scope::Frame(frame) => {
                    found = find(&frame.bindings);
                    frame.parent
                }
                Scope::Class(closure) if closure.name() == names::lambda() => closure.scope,
                _ => break,
            };
        }
        found
    }

    /// The names in `tokens` that could be variables, each once.
    pub(super) fn mentioned(&self, tokens: Range<usize>) -> Vec<Name> {
        let mut names = Vec::new();
        for pair in self.cursor.tokens[tokens].windows(2) {
            if pair[1].kind == TokenKind::Identifier
                && !matches!(pair[0].text.as_str(), "." | "->")
                && !names.contains(&pair[1].text)
            {
                names.push(pair[1].text);
            }
        }
        names
    }

    /// The current scope as the declaration in `tokens` sees it, with `own` bindings in front.
    pub(super) fn frozen_scope(
        &self,
        tokens: Range<usize>,
        own: Vec<(Name, Binding)>,
        captures: Vec<Type>,
    ) -> Res<Scope> {
        let mut bindings: Vec<_> = self
            .bindings
            .iter()
            .copied()
            .filter(|&(name, _)| name == names::using_directive() || name == names::pack_index())
            .collect();
        for name in self.mentioned(tokens).into_iter().chain([names::this()]) {
            if let Some(binding) = self.visible_binding(name) {
                if matches!(binding, Binding::Pack(_)) && self.packs.index() > 0 {
                    return self.here().unsupported("a lambda that both expands a pack and is expanded");
                }
                bindings.push((name, from_inside(binding)));
            }
        }
        bindings.extend(own);
        Ok(Scope::Frame(Intern::new(Frame { parent: self.scope, function: self.body.function, bindings, captures })))
    }

    pub(super) fn lambda(&mut self) -> Res<Expr> {
        let (id, end) = self.local_declaration()?;
        self.scoped(|parser| match parser.bind_pack_elements(end) {
            true => parser.closure(id, end),
            false => {
                parser.cursor.pos = end;
                Ok(parser.here().unknown())
            }
        })
    }

    /// A lambda or `requires` with no `...` of its own is part of an expansion around it, so each pack that it names is
    /// one element. Gives false if a pack has none.
    pub(super) fn bind_pack_elements(&mut self, end: usize) -> bool {
        let tokens = self.cursor.pos..end;
        if self.cursor.tokens[tokens.clone()].iter().any(|token| token.text == "...") {
            return true;
        }
        for name in self.mentioned(tokens) {
            if let Some(Binding::Pack(pack)) = self.visible_binding(name) {
                let Some(element) = self.packs.element(&pack) else { return false };
                let index = Arg::Value(Type::INT, self.packs.index() as i128);
                self.bindings.extend([(name, element), (names::pack_index(), Binding::Arg(index))]);
            }
        }
        true
    }

    fn closure(&mut self, id: DeclId, end: usize) -> Res<Expr> {
        let start = self.cursor.pos;
        let mut captures = Captures::default();
        let default = self.bracketed("[", "]", |parser| parser.capture_list(&mut captures))?;
        let rest = self.cursor.pos - 1..end;
        self.cursor.pos = end;
        let cx = self.since(start);
        if let Some(mode) = default {
            for name in self.mentioned(rest.clone()) {
                self.capture(cx, name, mode, &mut captures)?;
            }
            self.capture(cx, names::this(), Mode::Reference, &mut captures)?;
        }
        let (types, inits): (Vec<_>, Vec<_>) = captures.fields.into_iter().unzip();
        let closure = Item::new(id, self.frozen_scope(rest, captures.bindings, types)?);
        self.note_closure(closure, start..end);
        let fields = cx.layout(closure)?.fields.iter();
        let elements = fields.zip(inits).map(|(field, init)| Element::at(field.offset, init)).collect();
        Ok(cx.prvalue(ExprKind::Aggregate { zeroed: false, elements }, Type::of_class(closure)))
    }

    /// Gives the default mode.
    fn capture_list(&mut self, captures: &mut Captures) -> Res<Option<Mode>> {
        let mut default = None;
        while !self.cursor.at("]") {
            let start = self.cursor.pos;
            let mode = if self.cursor.eat("&") || self.cursor.at("this") { Mode::Reference } else { Mode::Copy };
            if self.cursor.at("...") {
                return self.here().unsupported("capturing a pack with an initialiser");
            }
            if self.cursor.eat("=") || matches!(self.cursor.peek(), "," | "]") {
                default = Some(mode);
            } else {
                self.cursor.eat("*");
                let name = if self.cursor.eat("this") { names::this() } else { self.identifier()? };
                if matches!(self.cursor.peek(), "=" | "(" | "{") {
                    let auto = Type::from(Term::leaf(TermOp::Auto));
                    let declared = if mode == Mode::Reference { auto.reference(Reference::Lvalue) } else { auto };
                    let (ty, init) = self.initialization(declared, start)?;
                    let binding = captures.add(ty, init);
                    captures.bindings.push((name, binding));
                } else if self.visible_binding(name).is_none() {
                    return self
                        .since(start)
                        .invalid(format!("`{name}` is not a local variable, so it cannot be captured"));
                } else {
                    self.cursor.eat("...");
                    self.capture(self.since(start), name, mode, captures)?;
                }
            }
            if !self.cursor.eat(",") {
                break;
            }
        }
        Ok(default)
    }

    fn capture(&mut self, cx: Sema<'db>, name: Name, mode: Mode, captures: &mut Captures) -> Res<()> {
        if let Some(binding) = self.visible_binding(name).filter(|_| !captures.has(name)) {
            let captured = self.capture_binding(cx, name, binding, mode, captures)?;
            captures.bindings.push((name, captured));
        }
        Ok(())
    }

    fn capture_binding(
        &mut self,
        cx: Sema<'db>,
        name: Name,
        binding: Binding,
        mode: Mode,
        captures: &mut Captures,
    ) -> Res<Binding> {
        match binding {
            Binding::Pack(elements) => {
                let captured = elements.iter().map(|&element| self.capture_binding(cx, name, element, mode, captures));
                Ok(Binding::Pack(Intern::new(captured.collect::<Res<_>>()?)))
            }
            // A `constexpr` tag has nothing to copy, and must stay usable in constant expressions.
            Binding::Local { ty, .. } if ty.is_const() && cx.is_empty_class(ty)? && cx.is_trivially_copyable(ty)? => {
                Ok(from_inside(binding))
            }
            Binding::Local { .. } | Binding::Capture { .. } | Binding::Object(_) => {
                let (place, declared) = self.binding_value(cx, name, binding)?;
                Ok(match mode {
                    Mode::Copy if place.ty.as_function().is_none() => {
                        captures.add(declared.referent(), cx.copy_object(place)?)
                    }
                    _ => captures.add(place.ty.reference(Reference::Lvalue), cx.address_of(place)),
                })
            }
            other => Ok(from_inside(other)),
        }
    }

    /// The field of the closure being called that holds a captured variable.
    pub(super) fn captured(&self, cx: Sema<'db>, name: Name, index: u32, ty: Type) -> Res<Expr> {
        let Some((closure, class)) = self.body.closure.and_then(|closure| Some((closure, closure.as_class()?))) else {
            return Ok(cx.lvalue(ExprKind::Unavailable(name), ty.referent()));
        };
        let object = cx.deref(cx.prvalue(ExprKind::This, closure.pointer()));
        Ok(cx.field(object, cx.layout(class)?.fields[index as usize]))
    }
}
