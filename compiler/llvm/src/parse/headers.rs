//! What comes before a function's body, and around a variable's initialiser.

use ptxlens_ir::{Attributes, Linkage};
use ptxlens_source::{Name, Site};

use super::body::Numbering;
use super::calls::check_passing;
use super::{ATTRIBUTES, Parser, attributes};
use crate::annotations::{self, annotations_of};
use crate::faults::{Outcome, invalid, unsupported};
use crate::lex::Kind;
use crate::tree::{Declared, Header, Operand, Passing, Prototype};
use crate::types::{Shape, Type};

const LINKAGES: &str =
    "private internal external extern_weak weak weak_odr linkonce linkonce_odr common appending available_externally";
const VISIBILITIES: &str = "dso_local dso_preemptable default hidden protected dllimport dllexport";
const ADDRESS_WORDS: &str = "unnamed_addr local_unnamed_addr";
const SANITIZER_WORDS: &str = "no_sanitize_address no_sanitize_hwaddress sanitize_memtag sanitize_address_dyninit";

fn linkage(word: &str, is_defined: bool) -> Linkage {
    match word {
        _ if !is_defined => Linkage::Extern,
        "" | "external" => Linkage::Visible,
        // Another module's copy of an `available_externally` function is the same as one of our own.
        "private" | "internal" | "available_externally" => Linkage::Internal,
        _ => Linkage::Weak,
    }
}

impl Parser<'_> {
    pub fn header(&mut self) -> Outcome<Header> {
        if self.peek().kind == Kind::Global { self.variable_header() } else { self.function_header() }
    }

    /// Gives the word for the linkage, if there is one.
    fn linkage_and_visibility(&mut self) -> &'static str {
        let word = self.eat_any(LINKAGES).unwrap_or_default();
        while self.eat_any(VISIBILITIES).is_some() {}
        word
    }

    fn function_header(&mut self) -> Outcome<Header> {
        let is_defined = self.advance().is("define");
        self.attachments()?;
        let (linkage_at, word) = (self.here(), self.linkage_and_visibility());
        let allowed = if is_defined {
            !matches!(word, "extern_weak" | "common" | "appending")
        } else {
            matches!(word, "" | "external" | "extern_weak")
        };
        if !allowed {
            let subject = if is_defined { "definition" } else { "declaration" };
            return invalid(linkage_at, format!("a function's {subject} cannot be `{word}`"));
        }
        let mut attributes = Attributes { kernel: self.calling_convention()?, ..Attributes::default() };
        let (start, returned) = (self.next, self.passing(None)?);
        if self.peek().kind == Kind::Word && !self.starts_type() {
            let words = [LINKAGES, VISIBILITIES, "ptx_kernel ptx_device", ATTRIBUTES, super::TYPE_WORDS].join(" ");
            return Err(self.not_among("a type", &words));
        }
        let result = self.any_type()?;
        let result_at = self.since(start);
        check_passing(result, returned, result_at)?;
        let (name, at) = (self.expect_kind(Kind::Global, "the function's name")?.text, self.previous());
        let (mut prototype, names) = self.parameters((result, returned))?;
        self.eat_any(ADDRESS_WORDS);
        let address_space = self.address_space()?.unwrap_or(0);
        attributes::apply(&self.function_attributes(true)?, &mut attributes)?;
        self.function_options()?;
        annotations::apply(annotations_of(self.db, self.file, name), &mut attributes, &mut prototype);
        attributes.linkage = linkage(word, is_defined);
        attributes.is_instance = word.starts_with("linkonce");
        match self.peek() {
            next if next.kind == Kind::Word && !next.starts_line => {
                return Err(self.not_among("an attribute", ATTRIBUTES));
            }
            next if is_defined && !next.is("{") => return Err(self.unexpected("`{`")),
            _ if !is_defined => self.expect_end()?,
            _ if name.starts_with("@llvm.") => return invalid(at, "an intrinsic cannot be defined"),
            _ => {}
        }
        if attributes.kernel && (!result.is_void() || prototype.is_variadic) {
            return invalid(result_at, "a kernel returns `void`, and has a fixed number of parameters");
        }
        if matches!(result.shape, Shape::Label | Shape::Metadata | Shape::Function { .. }) {
            return invalid(result_at, format!("no function returns a `{result}`"));
        }
        let (linkage, what) = (attributes.linkage, Declared::Function { prototype, names, attributes });
        Ok(Header { name, at, linkage, address_space, what, rest: self.next })
    }

    fn parameters(&mut self, result: (Type, Passing)) -> Outcome<(Prototype, Vec<(Name, Site)>)> {
        let (mut numbering, mut is_variadic) = (Numbering::default(), false);
        self.expect("(")?;
        let params = self.list(")", |p| {
            if p.peek_at(1).is(")") && p.eat("...") {
                is_variadic = true;
                return Ok(None);
            }
            let (start, ty) = (p.next, p.value_type()?);
            let passing = p.passing(Some(start))?;
            check_passing(ty, passing, p.since(start))?;
            if p.peek().kind == Kind::Word && !p.starts_type() {
                return Err(p.not_among("an attribute or a name", ATTRIBUTES));
            }
            let written = p.eat_kind(Kind::Local).map(|token| token.text);
            let at = if written.is_some() { p.previous() } else { p.since(start) };
            Ok(Some(((ty, passing), (numbering.name(written, at)?, at))))
        })?;
        let (params, names) = params.into_iter().flatten().unzip();
        Ok((Prototype { result, params, is_variadic }, names))
    }

    fn function_options(&mut self) -> Outcome<()> {
        loop {
            match self.text() {
                "prefix" | "prologue" => return unsupported(self.here(), format!("`{}` data", self.text())),
                // It matters only to `invoke` and `landingpad`.
                "personality" => {
                    self.advance();
                    self.written_type()?;
                    if self.advance().kind == Kind::Word && self.peek().is("(") {
                        self.skip_brackets()?;
                    }
                }
                _ if self.placement()?.is_some() => {}
                _ => return self.attachments(),
            }
        }
    }

    /// One thing that is said of where a global goes, if it is next. Gives the alignment, if that is it.
    fn placement(&mut self) -> Outcome<Option<Option<u32>>> {
        match self.eat_any("align comdat section partition gc code_model") {
            None => return Ok(self.eat_any(SANITIZER_WORDS).map(|_| None)),
            Some("align") => return Ok(Some(Some(self.alignment()?))),
            Some("comdat") if self.peek().is("(") => self.skip_brackets()?,
            Some("comdat") => {}
            Some(_) => _ = self.expect_kind(Kind::String, "a string")?,
        }
        Ok(Some(None))
    }

    /// Such as `!dbg !1`.
    fn attachments(&mut self) -> Outcome<()> {
        while self.eat_kind(Kind::Metadata).is_some() {
            self.metadata()?;
        }
        Ok(())
    }

    fn variable_header(&mut self) -> Outcome<Header> {
        let (at, name) = (self.here(), self.advance().text);
        self.expect("=")?;
        let word = self.linkage_and_visibility();
        if self.peek().is("thread_local") {
            return unsupported(self.here(), "`thread_local`");
        }
        self.eat_any(ADDRESS_WORDS);
        let mut address_space = self.address_space()?.unwrap_or(0);
        let is_set_by_host = self.eat("externally_initialized");
        let Some(keyword) = self.eat_any("global constant alias ifunc") else {
            return Err(self.not_among("`global` or `constant`", &format!("global constant addrspace {LINKAGES}")));
        };
        if keyword == "ifunc" {
            return unsupported(self.previous(), "`ifunc`");
        }
        let is_defined = keyword == "alias" || !matches!(word, "external" | "extern_weak");
        let ty = if is_defined && keyword != "alias" { self.sized_type()? } else { self.any_type()? };
        if keyword == "alias" {
            self.expect(",")?;
        }
        let rest = self.next;
        let what = if keyword == "alias" {
            address_space = if self.starts_type() { self.any_type()?.address_space().unwrap_or(0) } else { 0 };
            Declared::Alias
        } else {
            // The initialiser may name this very variable, so it is read later.
            while is_defined && !self.peek().is(",") && !matches!(self.peek().kind, Kind::End | Kind::Group) {
                if self.peek().nesting() > 0 { self.skip_brackets()? } else { _ = self.advance() }
            }
            let align = self.variable_options()?.unwrap_or_else(|| preferred_alignment(ty));
            let notes = annotations_of(self.db, self.file, name);
            if let Some((key, _)) = notes.iter().find(|note| matches!(&*note.0, "texture" | "surface" | "sampler")) {
                return unsupported(at, format!("a {key} reference"));
            }
            let is_read_only =
                keyword == "constant" && is_defined && !is_set_by_host && !matches!(word, "weak" | "linkonce");
            Declared::Variable {
                ty,
                align,
                is_defined,
                is_read_only,
                is_managed: notes.iter().any(|note| note.0 == "managed"),
            }
        };
        let linkage = match word {
            "available_externally" => Linkage::Weak,
            // PTX has no weak references, so llc defines the variable. clang declares `threadIdx` so.
            "extern_weak" if ty.size > 0 => Linkage::Internal,
            _ => linkage(word, is_defined),
        };
        Ok(Header { name, at, linkage, address_space, what, rest })
    }

    /// All that follows the initialiser. Gives the alignment.
    fn variable_options(&mut self) -> Outcome<Option<u32>> {
        let mut align = None;
        while self.eat(",") {
            match self.placement()? {
                Some(given) => align = given.or(align),
                None if self.peek().kind == Kind::Metadata => self.attachments()?,
                None => return Err(self.not_among("`align`, `section` or metadata", "align section comdat")),
            }
        }
        self.function_attributes(false)?;
        self.expect_end().map(|()| align)
    }

    /// The initialiser of a variable that is defined here, or what an alias stands for.
    pub fn initializer(mut self, header: &Header) -> Outcome<Operand> {
        self.next = header.rest;
        let value = match header.what {
            Declared::Variable { ty, .. } => self.value(ty),
            _ if self.starts_type() => self.address(),
            _ => self.value(Type::pointer(header.address_space)),
        }?;
        self.variable_options().map(|_| value)
    }
}

/// LLVM prefers eight bytes for any struct, and for an array of them.
fn preferred_alignment(ty: Type) -> u32 {
    match ty.shape {
        Shape::Struct { .. } => ty.align.max(8),
        Shape::Array(_, element) => preferred_alignment(element),
        _ => ty.align,
    }
}
