//! Containers, and the declarations and fields in them.

use ptxlens_source::{Code, Name};
use rustc_hash::FxHashSet;

use super::lex::TokenKind;
use super::parser::{OpenItem, Parser};
use super::tree::{
    Container, ContainerKind, ExprKind, Field, Ident, ItemKind, Linkage, Packing, Param, Prototype, Variable,
};

impl Parser<'_> {
    pub(super) fn file(&mut self) {
        self.item.containers.push(None);
        let mut container = self.empty_container(ContainerKind::Struct, Packing::Auto);
        self.members(0, &mut container);
        while !self.at_end() {
            self.stray("this `}` closes nothing");
            self.members(0, &mut container);
        }
        self.item.containers[0] = Some(container);
        let root = OpenItem::new(self.item.id);
        let open = std::mem::replace(&mut self.item, root);
        self.close(open, Ident::default(), true, Linkage::Internal, ItemKind::File);
    }

    fn empty_container(&self, kind: ContainerKind, packing: Packing) -> Container {
        let (fields, members, eager, captures) = Default::default();
        let at = self.since(self.position());
        Container { kind, packing, argument: None, has_own_tag: false, fields, members, eager, captures, at }
    }

    fn stray(&mut self, message: &str) {
        let start = self.position();
        self.bump();
        self.error(Code::SyntaxUnexpected, self.since(start), message);
    }

    pub(super) fn container(&mut self) -> ExprKind {
        let (index, first) = (self.item.containers.len(), self.next);
        self.item.containers.push(None);
        let mut container = self.empty_container(ContainerKind::Struct, Packing::Auto);
        if self.at_any(&["extern", "packed"]) {
            container.packing = if self.bump().is("extern") { Packing::Extern } else { Packing::Packed };
        }
        if self.eat("enum") {
            container.kind = ContainerKind::Enum;
        } else if self.eat("union") {
            container.kind = ContainerKind::Union;
        } else if self.eat("opaque") {
            container.kind = ContainerKind::Opaque;
        } else {
            self.expect("struct");
        }
        if self.eat("(") {
            container.has_own_tag = self.at("enum") && !self.peek(1).is("{") && self.eat("enum");
            container.argument =
                if container.has_own_tag { self.at("(").then(|| self.parenthesised()) } else { Some(self.expr()) };
            self.expect(")");
        }
        self.expect("{");
        self.members(index as u32, &mut container);
        self.expect("}");
        if container.kind == ContainerKind::Struct && container.fields.iter().any(|field| field.name.name.is_empty()) {
            container.kind = ContainerKind::Tuple;
        }
        let pairs = self.tokens[first..self.next].windows(2);
        let used: FxHashSet<Name> =
            pairs.filter(|pair| pair[1].is_name() && !pair[0].is(".")).map(|pair| pair[1].text).collect();
        for local in &self.item.locals {
            if used.contains(local) && !container.captures.contains(local) {
                container.captures.push(*local);
            }
        }
        container.at.end = self.position();
        self.item.containers[index] = Some(container);
        ExprKind::Container(index as u32)
    }

    fn members(&mut self, index: u32, container: &mut Container) {
        while !self.at("}") && !self.at_end() {
            let before = self.next;
            if self.at_declaration() || self.at_any(&["const", "var"]) || self.at("comptime") && self.peek(1).is("{") {
                self.declaration(index, container);
                continue;
            }
            if self.at_any(&[";", ",", ")", "]"]) {
                self.stray("expected a declaration or a field");
                continue;
            }
            container.fields.push(self.field(container.kind));
            if !self.at("}") && !self.at_end() {
                self.expect(",");
            }
            if self.next == before {
                self.bump();
            }
        }
    }

    /// Whether what follows can only be a container's, and so shows that a block before it was not closed.
    pub(super) fn at_declaration(&self) -> bool {
        let next = self.peek(1);
        self.at_any(&["pub", "export", "threadlocal", "noinline", "test"])
            || self.at("fn") && next.is_name()
            || self.at("inline") && next.is("fn")
            || self.at("extern") && !["struct", "union", "enum"].iter().any(|keyword| next.is(keyword))
            || self.peek(0).text == "usingnamespace" && (next.is_name() || next.kind == TokenKind::Builtin)
    }

    fn field(&mut self, kind: ContainerKind) -> Field {
        let start = self.position();
        let is_comptime = self.eat("comptime");
        let is_named = kind != ContainerKind::Struct || self.peek(0).is_name() && self.peek(1).is(":");
        let name = if is_named { self.ident() } else { Ident::default() };
        let ty = (!is_named || self.eat(":")).then(|| self.type_expr());
        let align = self.attribute("align");
        let value = self.eat("=").then(|| self.expr());
        Field { name, is_comptime, ty, align, value, at: self.since(start) }
    }

    /// The name that the coming declaration will have, which its identity needs before it is read.
    fn coming_name(&self) -> Name {
        let is_named = |&ahead: &usize| ["fn", "const", "var"].iter().any(|keyword| self.peek(ahead).is(keyword));
        let keyword = (0..6).find(is_named).filter(|_| !self.at_any(&["test", "comptime"]));
        keyword.map(|ahead| self.peek(ahead + 1)).filter(|token| token.is_name()).map_or("".into(), |token| token.text)
    }

    fn declaration(&mut self, index: u32, container: &mut Container) {
        let coming = self.coming_name();
        let namesakes = container.members.iter().filter(|member| member.name == coming).count();
        let id = self.item.id.child(index, coming, namesakes as u32);
        let outer = std::mem::replace(&mut self.item, OpenItem::new(id));
        let is_public = self.eat("pub");
        let mut linkage = if self.eat("export") { Linkage::Export } else { Linkage::Internal };
        if self.eat("extern") {
            linkage = Linkage::Extern;
            if self.peek(0).kind == TokenKind::String {
                self.bump();
            }
        }
        let (name, kind) = self.nested(Self::declared);
        if namesakes > 0 && !coming.is_empty() {
            self.error(Code::TypeRedefinition, name.at, format!("`{coming}` is already declared in this container"));
        }
        container.members.push(id);
        if linkage == Linkage::Export || matches!(kind, ItemKind::Comptime(_) | ItemKind::Mixin) {
            container.eager.push(id);
        }
        let open = std::mem::replace(&mut self.item, outer);
        self.close(open, name, is_public, linkage, kind);
    }

    fn declared(&mut self) -> (Ident, ItemKind) {
        let start = self.position();
        let nameless = |parser: &Self| Ident { name: Name::default(), at: parser.since(start) };
        self.eat("threadlocal");
        if self.eat("comptime") {
            return (nameless(self), ItemKind::Comptime(self.block(None)));
        }
        if self.eat("test") {
            if !self.at("{") {
                self.bump();
            }
            return (nameless(self), ItemKind::Test(self.block(None)));
        }
        if self.peek(0).text == "usingnamespace" {
            self.bump();
            let name = nameless(self);
            self.expr();
            self.expect(";");
            return (name, ItemKind::Mixin);
        }
        if self.at_any(&["const", "var"]) {
            let variable = self.variable(false);
            self.item.locals.clear();
            let value = self.eat("=").then(|| self.expr());
            self.expect(";");
            return (variable.name, ItemKind::Variable(variable, value));
        }
        let (is_inline, is_noinline) = (self.eat("inline"), self.eat("noinline"));
        self.expect("fn");
        let name = self.ident();
        let prototype = Prototype { is_inline, is_noinline, ..self.prototype() };
        (name, ItemKind::Function(prototype, (!self.eat(";")).then(|| self.block(None))))
    }

    /// From `const` or `var` to just before any `=`.
    pub(super) fn variable(&mut self, is_comptime: bool) -> Variable {
        let is_const = self.bump().is("const");
        let name = self.local();
        let ty = self.eat(":").then(|| self.type_expr());
        let (align, space) = (self.attribute("align"), self.attribute("addrspace"));
        self.attribute("linksection");
        Variable { name, is_const, is_comptime, ty, align, space }
    }

    /// From the parameters to the result.
    pub(super) fn prototype(&mut self) -> Prototype {
        self.expect("(");
        let mut is_variadic = false;
        let params = self.list(")", |parser| {
            is_variadic = parser.eat("...");
            (!is_variadic).then(|| parser.param())
        });
        for keyword in ["align", "addrspace", "linksection"] {
            self.attribute(keyword);
        }
        let convention = self.attribute("callconv");
        let (infers_errors, result) = (self.eat("!"), self.type_expr());
        let params = params.into_iter().flatten().collect();
        Prototype { params, is_variadic, is_inline: false, is_noinline: false, convention, infers_errors, result }
    }

    fn param(&mut self) -> Param {
        let start = self.position();
        let (is_noalias, is_comptime) = (self.eat("noalias"), self.eat("comptime"));
        let mut name = Ident::default();
        if self.peek(0).is_name() && self.peek(1).is(":") {
            name = self.local();
            self.bump();
        }
        let ty = (!self.eat("anytype")).then(|| self.type_expr());
        Param { name, is_comptime, is_noalias, ty, at: self.since(start) }
    }
}
