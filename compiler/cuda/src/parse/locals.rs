//! Declarations inside functions.

use ptxlens_ir::{Global, Linkage, Space};
use ptxlens_source::{Code, Name};

use super::Parser;
use super::declarators::{Context, Declarator};
use crate::lex::TokenKind;
use crate::mangle;
use crate::model::{Arg, Binding, Category, Expr, Item, Literal, LocalId, Quals, Reference, Stmt, Type};
use crate::outline::cursor::{is_qualifier, specifier_flag};
use crate::outline::{Attributes, Flags};
use crate::sema::{Found, Res, Sema, Wanted, dynamic_shared, intern_global, internal_global};

impl<'db> Parser<'db> {
    /// Whether a declaration, rather than an expression, starts at the cursor.
    pub(super) fn at_declaration(&mut self) -> Res<bool> {
        if specifier_flag(self.cursor.peek()).is_some() || self.cursor.at_attribute() {
            return Ok(true);
        }
        let start = self.cursor.pos;
        let Some(mut end) = self.peek_type()? else { return Ok(false) };
        if self.cursor.at("typename") {
            end = self.at_position(start, |parser| parser.named_type().map(|_| parser.cursor.pos))?;
        }
        let mut after = self.cursor;
        after.pos = end;
        if !after.eat("(") {
            return Ok(!after.at("{") || matches!(self.cursor.peek(), "struct" | "class" | "union" | "enum"));
        }
        // `T(x);` and `T (*p)[4]` declare; `T(x).f()` and `T(*p) + 1` do not.
        let mut group = self.cursor;
        group.pos = end;
        group.skip();
        let is_indirect = matches!(after.peek(), "*" | "&" | "&&");
        while matches!(after.peek(), "*" | "&" | "&&") || is_qualifier(after.peek()) {
            after.bump();
        }
        let holds_declarator =
            after.kind() == TokenKind::Identifier && (after.nth(1) == ")" || is_indirect && after.nth(1) == "[");
        Ok(holds_declarator
            && (matches!(group.peek(), ";" | "=") || is_indirect && matches!(group.peek(), "[" | "(" | ":")))
    }

    /// Declarators with their initialisers, up to but not including the `;`.
    pub(super) fn declaration(&mut self, output: &mut Vec<Stmt>) -> Res<()> {
        let (start, uses) = (self.cursor.pos, self.dependent_uses);
        let specifiers = self.specifiers()?;
        if self.cursor.at(";") {
            return self.anonymous_union(start, specifiers.ty, output);
        }
        loop {
            let mut declarator = self.local_declarator(specifiers.ty, &specifiers.attributes)?;
            let first_local = self.body.locals.len() as u32;
            if self.cursor.at("[") {
                let names = self.binding_names()?;
                let (ty, init) = self.whole_of_binding(declarator.ty, start)?;
                self.bind_parts(self.since(start), &names, ty, init, output)?;
            } else if declarator.attributes.flags.contains(Flags::TYPEDEF) {
                self.refuse_type_attributes(&declarator.attributes, declarator.name_at)?;
                self.bindings.push((declarator.name, Binding::Type(declarator.ty)));
            } else {
                self.variable(&mut declarator, output)?;
                let tokens = start..self.cursor.pos;
                self.body
                    .host
                    .iter_mut()
                    .for_each(|host| host.variables.push((declarator.name, declarator.ty, tokens.clone())));
            }
            if self.dependent_uses > uses {
                self.body.dependent_locals.extend((first_local..self.body.locals.len() as u32).map(LocalId));
            }
            if !self.cursor.eat(",") {
                return Ok(());
            }
        }
    }

    /// Stops before the `[` of a structured binding.
    pub(super) fn local_declarator(&mut self, ty: Type, common: &Attributes) -> Res<Declarator> {
        let references = usize::from(matches!(self.cursor.peek(), "&" | "&&"));
        let mut declarator = if ty.placeholder().is_some() && self.cursor.nth(references) == "[" {
            let ty = self.pointer_operators(ty, &mut Attributes::default())?;
            self.unnamed(ty)
        } else {
            let declarator = self.declarator(ty, Context::Local)?;
            if declarator.name.is_empty() {
                return self.expected("a name");
            }
            declarator
        };
        declarator.attributes.flags |= common.flags;
        declarator.attributes.valued.extend(&common.valued);
        if common.flags.contains(Flags::CONSTEXPR) {
            declarator.ty = declarator.ty.qualified(Quals::CONST);
        }
        Ok(declarator)
    }

    fn variable(&mut self, declarator: &mut Declarator, output: &mut Vec<Stmt>) -> Res<()> {
        let (name, flags) = (declarator.name, declarator.attributes.flags);
        let cx = self.cx.at(self.decl.site(declarator.name_at, declarator.name_at + 1));
        let align = self.alignment(&declarator.attributes)?;
        let is_variable = |&(bound, binding): &(Name, Binding)| {
            bound == name && matches!(binding, Binding::Local { .. } | Binding::Constant { .. })
        };
        if self.bindings[self.block_start..].iter().any(is_variable) {
            return cx.error(Code::TypeRedefinition, format!("`{name}` is already declared in this scope"));
        }
        if flags.contains(Flags::EXTERN | Flags::SHARED) {
            let global = dynamic_shared(name, align.max(cx.align_of(declarator.ty)?));
            self.bindings.push((name, Binding::Static { global, ty: declarator.ty }));
            return Ok(());
        }
        if flags.contains(Flags::FOREIGN_LAYOUT) {
            return cx.unsupported("GNU vector types");
        }
        if flags.contains(Flags::EXTERN) || declarator.ty.as_function().is_some() {
            let Found::Items(items) = cx.qualified_lookup(self.scope.namespace(), name, Wanted::Anything, None)? else {
                return cx.unsupported("a function or `extern` variable that is declared only inside a function");
            };
            self.bindings.push((name, Binding::Items(items.into())));
            return Ok(());
        }
        let id = self.add_local(name, declarator.ty);
        let slot = self.bindings.len();
        // Its own initialiser can name it, unless its type is still to be deduced.
        self.bindings.extend(
            declarator
                .ty
                .placeholder()
                .is_none()
                .then_some((name, Binding::Local { id, ty: declarator.ty, offset: 0 })),
        );
        if self.body.host.is_some() && declarator.ty.as_class().is_some_and(|class| cx.layout(class).is_err()) {
            // Its type is all that its later uses need.
            let start = self.cursor.pos;
            self.skip_argument();
            self.note_unread(start);
            self.salvage(start..self.cursor.pos);
            self.body.host.iter_mut().for_each(|host| host.unmade.push((declarator.ty, declarator.name_at)));
            return Ok(());
        }
        let (written, runtime_uses) = (matches!(self.cursor.peek(), "=" | "(" | "{"), self.runtime_uses);
        let (ty, init) = if flags.contains(Flags::SHARED) && !written {
            (declarator.ty, cx.default_initialize(Type::INT)?)
        } else {
            self.initialization(declarator.ty, declarator.name_at)?
        };
        if ty.is_dependent() || init.is_dependent() {
            return cx.unsupported("a variable whose type or value is not known");
        }
        declarator.ty = ty;
        cx.size_of(ty.stored())?;
        ty.innermost().as_class().map_or(Ok(()), |class| cx.class_assertions(class).copied())?;
        let local = &mut self.body.locals[id.0 as usize];
        (local.ty, local.align) = (ty, align);
        let is_static = flags.intersects(Flags::STATIC | Flags::DEVICE_STORAGE) && self.body.host.is_none();
        let value = self.constant_value(cx, ty, &init, flags, self.runtime_uses == runtime_uses)?;
        self.note_fact(declarator.name_at, super::Fact::Value(ty, value));
        let is_constant_object = flags.contains(Flags::CONSTEXPR) && !ty.is_reference() && !cx.is_empty_class(ty)?;
        let binding = match value {
            Some(value) => Binding::Constant { id: Some(id), ty, value },
            None if is_static || is_constant_object => self.static_local(cx, id, flags, written, &init)?,
            None => Binding::Local { id, ty, offset: 0 },
        };
        if !matches!(binding, Binding::Static { .. }) {
            output.push(Stmt::Declare { local: id, init: value.map_or(init, |value| cx.literal(value, ty)) });
        }
        self.bindings.truncate(slot + usize::from(self.bindings.get(slot).is_some_and(|&(bound, _)| bound != name)));
        self.bindings.push((name, binding));
        Ok(())
    }

    /// The value of a `const` scalar, if it is known at compile time. A `constexpr` one must be.
    fn constant_value(
        &self,
        cx: Sema<'db>,
        ty: Type,
        init: &Expr,
        flags: Flags,
        may_be_constant: bool,
    ) -> Res<Option<Literal>> {
        if !ty.is_scalar() || ty.cv() != Quals::CONST || init.is_uninitialized() {
            Ok(None)
        } else if flags.contains(Flags::CONSTEXPR) || init.literal().is_some() {
            cx.scalar_constant(init)
        } else {
            // Only an integer can be used where a constant is needed; the optimiser folds the others.
            Ok((may_be_constant && ty.as_int().is_some()).then(|| cx.scalar_constant(init).ok()).flatten().flatten())
        }
    }

    fn static_local(&mut self, cx: Sema<'db>, id: LocalId, flags: Flags, written: bool, init: &Expr) -> Res<Binding> {
        let crate::model::Local { name, ty, align, .. } = self.body.locals[id.0 as usize];
        let Some(function) = self.body.function.filter(|_| !ty.is_reference()) else {
            return cx.unsupported("a static reference");
        };
        if function.name() == crate::outline::names::invoker() {
            return cx.unsupported("a static variable in a lambda that converts to a function pointer");
        }
        let earlier = self.body.statics.iter().filter(|&&other| other == name).count();
        self.body.statics.push(name);
        let space = cx.only_space(flags)?;
        let link_name = mangle::static_local(cx, function, name, earlier)?;
        // Each module that has an inline function has its variables, and all must share one.
        let is_shared = cx.options().relocatable && cx.function_linkage(function)? == Linkage::Weak;
        let global = intern_global(Global {
            site: cx.site,
            linkage: if is_shared { Linkage::Weak } else { Linkage::Internal },
            space,
            managed: flags.contains(Flags::MANAGED),
            read_only: space != Space::Shared && ty.cv() == Quals::CONST && !cx.has_mutable_member(ty)?,
            initializer: cx.static_initializer(flags, written, Some(init))?,
            ..internal_global(&link_name, cx.size_of(ty)?, align.max(cx.align_of(ty)?))
        });
        Ok(Binding::Static { global, ty })
    }

    /// A variable that no name refers to. Gives the expression for it.
    pub(super) fn hidden_variable(
        &mut self,
        cx: Sema<'db>,
        ty: Type,
        init: Expr,
        output: &mut Vec<Stmt>,
    ) -> (LocalId, Expr) {
        let local = self.add_local(crate::outline::names::anonymous(), ty);
        output.push(Stmt::Declare { local, init });
        (local, cx.lvalue(crate::model::ExprKind::Local(local), ty.referent()))
    }

    /// `union { ... };` declares its members as variables.
    fn anonymous_union(&mut self, start: usize, ty: Type, output: &mut Vec<Stmt>) -> Res<()> {
        let cx = self.since(start);
        let Some(class) = ty.as_class().filter(|&class| class.name().is_empty() && cx.has(class, Flags::UNION)) else {
            return Ok(());
        };
        if self.cursor.tokens[start].text != "union" {
            return cx.unsupported("an anonymous union that is static or shared");
        }
        let (id, _) = self.hidden_variable(cx, ty, cx.default_initialize(ty)?, output);
        self.bind_members(cx, id, class, 0)
    }

    fn bind_members(&mut self, cx: Sema<'db>, id: LocalId, class: Item, base: u64) -> Res<()> {
        for field in &cx.layout(class)?.fields {
            let (name, offset) = (field.item.map(Item::name).unwrap_or_default(), base + field.offset);
            match field.ty.as_class() {
                _ if field.bits.is_some() => return cx.unsupported("a bit-field in a local anonymous union"),
                Some(inner) if name.is_empty() => self.bind_members(cx, id, inner, offset)?,
                _ => self.bindings.push((name, Binding::Local { id, ty: field.ty, offset })),
            }
        }
        Ok(())
    }

    pub(super) fn binding_names(&mut self) -> Res<Vec<Name>> {
        self.bracketed("[", "]", |parser| {
            let mut names = vec![parser.identifier()?];
            while parser.cursor.eat(",") {
                names.push(parser.identifier()?);
            }
            Ok(names)
        })
    }

    /// As for a variable, except that an array is copied rather than made a pointer.
    fn whole_of_binding(&mut self, declared: Type, start: usize) -> Res<(Type, Expr)> {
        let (ty, init) = self.initialization(declared, start)?;
        match &*init.kind {
            crate::model::ExprKind::AddressOf(array) if !declared.is_reference() && array.ty.as_array().is_some() => {
                Ok((array.ty.qualified(declared.cv()), self.since(start).copy_object(array.clone())?))
            }
            _ => Ok((ty, init)),
        }
    }

    /// A structured binding: each name is one element or field of a hidden variable.
    pub(super) fn bind_parts(
        &mut self,
        cx: Sema<'db>,
        names: &[Name],
        ty: Type,
        init: Expr,
        output: &mut Vec<Stmt>,
    ) -> Res<()> {
        let whole = ty.referent();
        let mut parts = Vec::new();
        if let Some(array) = whole.as_array() {
            let size = cx.size_of(array.element)?;
            parts.extend(
                (0..array.count().unwrap_or(0).min(names.len() as u64 + 1)).map(|index| (array.element, index * size)),
            );
        } else if let Some(class) = whole.as_class() {
            match cx.integer_constant(cx.call_helper("__pl_binding_count", Arg::Type(whole), Vec::new())?)? {
                -1 => {}
                count if count == names.len() as i128 => return self.bind_elements(cx, names, ty, init, output),
                count => return cx.mismatch(format!("`{whole}` has {count} parts, not {}", names.len())),
            }
            for owner in cx.ancestry(class)? {
                for field in &cx.layout(owner)?.fields {
                    if field.bits.is_some() || field.ty.is_reference() {
                        return cx.unsupported("a structured binding to a bit-field or a reference");
                    }
                    parts.push((
                        field.ty.qualified(whole.cv()),
                        field.offset + cx.offset_of_part(class, owner)?.unwrap_or(0),
                    ));
                }
            }
        } else {
            return cx.unsupported(format_args!("a structured binding to `{whole}`"));
        }
        if parts.len() != names.len() {
            return cx.mismatch(format!("`{whole}` does not have {} parts", names.len()));
        }
        let (id, _) = self.hidden_variable(cx, ty, init, output);
        self.bindings
            .extend(names.iter().zip(parts).map(|(&name, (ty, offset))| (name, Binding::Local { id, ty, offset })));
        Ok(())
    }

    /// A structured binding through `get`: each name is a reference of its own.
    fn bind_elements(
        &mut self,
        cx: Sema<'db>,
        names: &[Name],
        ty: Type,
        init: Expr,
        output: &mut Vec<Stmt>,
    ) -> Res<()> {
        let (_, whole) = self.hidden_variable(cx, ty, init, output);
        let is_lvalue = ty.reference_kind() == Some(Reference::Lvalue);
        let whole = if is_lvalue { whole } else { Expr { category: Category::Xvalue, ..whole } };
        for (index, &name) in (0..).zip(names) {
            let args = vec![whole.clone(), cx.literal(Literal::Int(0), Type::INT)];
            let part = cx.call_helper("__pl_get", Arg::Value(Type::INT, index), args)?;
            let ty = match part.category {
                Category::Prvalue => part.ty,
                Category::Lvalue => part.ty.reference(Reference::Lvalue),
                Category::Xvalue => part.ty.reference(Reference::Rvalue),
            };
            let id = self.add_local(name, ty);
            output.push(Stmt::Declare { local: id, init: cx.convert(part, ty)? });
            self.bindings.push((name, Binding::Local { id, ty, offset: 0 }));
        }
        Ok(())
    }
}
