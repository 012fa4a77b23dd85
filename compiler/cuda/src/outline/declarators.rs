//! Outlining functions, variables, fields, typedefs and lambdas.

use ptxlens_source::Name;

use super::angles::Path;
use super::cursor::{is_qualifier, is_type_keyword, specifier_flag};
use super::skim::{Draft, Place, Skimmed, Skimmer};
use super::{DeclKind, Flags, ParamKind, Parent, TemplateParam, names};
use crate::lex::TokenKind;

struct Shape {
    /// The position of the `(` of a function's parameters.
    parameters: Option<usize>,
    pack: bool,
}

impl Skimmer<'_> {
    pub(super) fn simple_declaration(&mut self, place: Place, mut common: Draft) -> Skimmed {
        let has_type = self.specifiers(place, &mut common)?;
        if has_type && self.cursor.eat(";") {
            self.anonymous_member(place, common);
            return Ok(());
        }
        loop {
            let mut draft = common.clone();
            let shape = self.declarator(place, &mut draft)?;
            let is_bit_field = self.cursor.at(":") && matches!(place.parent, Parent::Member(_));
            if draft.name.is_empty() && !is_bit_field {
                return Err(if has_type { "a name" } else { "a declaration" });
            }
            match shape.parameters {
                Some(parameters) if !draft.attributes.flags.contains(Flags::TYPEDEF) => {
                    if self.function(place, draft, parameters, has_type)? {
                        return Ok(());
                    }
                }
                _ if has_type => self.object(place, draft),
                _ => return Err("a type"),
            }
            if !self.cursor.eat(",") {
                return self.expect(";", "`;`");
            }
        }
    }

    /// Returns whether there was a type among them.
    fn specifiers(&mut self, place: Place, draft: &mut Draft) -> Skimmed<bool> {
        let mut has_type = false;
        loop {
            self.cursor.attributes(&mut draft.attributes);
            let word = self.cursor.peek();
            if let Some(flag) = specifier_flag(word) {
                draft.attributes.flags |= flag;
                self.cursor.bump();
                if word == "extern" && self.cursor.kind() == TokenKind::String {
                    draft.attributes.flags.set(Flags::C_LINKAGE, self.cursor.bump() == "\"C\"");
                } else if word == "explicit" && self.cursor.at("(") {
                    self.cursor.skip();
                }
            } else if is_qualifier(word) || is_type_keyword(word) || word == "typename" {
                has_type |= is_type_keyword(word);
                self.cursor.bump();
            } else if has_type {
                return Ok(true);
            } else if matches!(word, "struct" | "class" | "union" | "enum") {
                self.tagged_type(place, draft)?;
                has_type = true;
            } else if matches!(word, "__typeof__" | "__underlying_type") {
                self.cursor.bump();
                self.cursor.skip();
                has_type = true;
            } else {
                let before = self.cursor;
                has_type = self.qualified_name().is_some_and(|path| !self.has_no_return_type(place, &path));
                if !has_type {
                    self.cursor = before;
                    return Ok(false);
                }
            }
        }
    }

    /// Whether `path`, which was just read, names a constructor, destructor or conversion function.
    fn has_no_return_type(&self, place: Place, path: &Path) -> bool {
        let class = match place.parent {
            Parent::Member(class) if !path.qualified => Some(class.name),
            _ => path.owner,
        };
        let is_constructor =
            class == Some(path.name) && self.cursor.at("(") && !matches!(self.cursor.nth(1), "*" | "&");
        is_constructor || path.name == names::destructor() || path.name == names::conversion() || self.is_guide(path)
    }

    fn is_guide(&self, path: &Path) -> bool {
        let mut after = self.cursor;
        self.known.is_type(path.name) && after.at("(") && after.skip() && after.at("->")
    }

    fn declarator(&mut self, place: Place, draft: &mut Draft) -> Skimmed<Shape> {
        draft.declarator = self.cursor.pos;
        let mut shape = Shape { parameters: None, pack: false };
        // For each open parenthesis, whether a `*` or `&` has followed it.
        let mut groups: Vec<bool> = Vec::new();
        loop {
            self.cursor.attributes(&mut draft.attributes);
            match self.cursor.peek() {
                "*" | "&" | "&&" => groups.last_mut().into_iter().for_each(|indirect| *indirect = true),
                "..." => shape.pack = true,
                "(" if matches!(self.cursor.nth(1), "*" | "&" | "&&" | "(") || self.names_follow_parenthesis() => {
                    groups.push(false);
                }
                word if is_qualifier(word) => {}
                _ => {
                    (draft.qualifier, draft.name_at) = (self.cursor.pos, self.cursor.pos);
                    let Some(path) = self.qualified_name() else { break };
                    // The class of a pointer to member.
                    if self.cursor.eat("::") {
                        continue;
                    }
                    let is_constructor = self.has_no_return_type(place, &path) && !path.name.starts_with('<');
                    draft.name = match (self.is_guide(&path), is_constructor) {
                        (true, _) => names::deduction_guide(path.name),
                        (_, true) => names::constructor(),
                        _ => path.name,
                    };
                    draft.name_at = path.name_at;
                    draft.attributes.flags.set(Flags::QUALIFIED, path.qualified);
                    if path.has_arguments && !draft.attributes.flags.contains(Flags::INSTANTIATION) {
                        draft.attributes.flags |= Flags::SPECIALIZATION;
                    }
                    break;
                }
            }
            self.cursor.bump();
        }
        let mut applies_to_name = true;
        loop {
            self.cursor.attributes(&mut draft.attributes);
            match self.cursor.peek() {
                "(" if applies_to_name && groups.is_empty() && self.starts_initializer(place) => return Ok(shape),
                "(" | "[" => {
                    if applies_to_name && self.cursor.at("(") {
                        shape.parameters = Some(self.cursor.pos);
                    }
                    applies_to_name = false;
                    if !self.cursor.skip() {
                        return Err("a closing bracket after this one's contents");
                    }
                }
                ")" if let Some(indirect) = groups.pop() => {
                    applies_to_name &= !indirect;
                    self.cursor.bump();
                }
                "noexcept" | "const" if shape.parameters.is_none() || !groups.is_empty() => drop(self.cursor.bump()),
                _ if groups.is_empty() => return Ok(shape),
                _ => return Err("`)`"),
            }
        }
    }

    fn names_follow_parenthesis(&self) -> bool {
        self.cursor.nth_kind(1) == TokenKind::Identifier && matches!(self.cursor.nth(2), ")" | "::" | "(" | "[")
    }

    /// Whether the `(` after a declared name holds an initialiser rather than parameters.
    fn starts_initializer(&mut self, place: Place) -> bool {
        if matches!(place.parent, Parent::Member(_)) {
            return false;
        }
        let before = self.cursor;
        self.cursor.bump();
        let is_expression = match (self.cursor.kind(), self.cursor.peek()) {
            (TokenKind::Identifier, _) | (_, "::") => self.qualified_name().is_some_and(|path| {
                let goes_on_as_parameter =
                    self.cursor.at_identifier() || self.cursor.at("auto") || is_qualifier(self.cursor.peek());
                self.known.is_value(path.name) && !goes_on_as_parameter
                    || self.cursor.at("{")
                    || self.cursor.at("(") && self.cursor.nth_kind(1) == TokenKind::Number
            }),
            (TokenKind::Keyword, word) => {
                matches!(word, "true" | "false" | "nullptr" | "sizeof" | "new") || word.ends_with("_cast")
            }
            (_, ")" | "...") => false,
            _ => !self.cursor.at_attribute(),
        };
        self.cursor = before;
        is_expression
    }

    /// The name of a non-type template parameter, and whether it is a pack.
    pub(super) fn value_parameter(&mut self) -> Skimmed<(Name, bool)> {
        let place =
            Place { parent: Parent::Namespace(Default::default()), namespace: None, flags: Flags::empty(), depth: 0 };
        let mut draft = self.draft(place);
        if !self.specifiers(place, &mut draft)? {
            return Err("a template parameter");
        }
        let shape = self.declarator(place, &mut draft)?;
        Ok((draft.name, shape.pack))
    }

    fn object(&mut self, place: Place, mut draft: Draft) {
        let flags = draft.attributes.flags;
        if self.cursor.at("asm") && self.cursor.nth(1) == "(" {
            self.cursor.bump();
            self.cursor.skip();
        }
        if self.cursor.eat(":") {
            self.skip_expression(&[",", "=", "{"]);
        }
        if matches!(self.cursor.peek(), "=" | "(" | "{") {
            draft.attributes.flags |= Flags::DEFINED;
            self.skip_expression(&[","]);
        }
        let kind = match place.parent {
            _ if flags.contains(Flags::TYPEDEF) => DeclKind::Typedef,
            Parent::Member(_) if !flags.contains(Flags::STATIC) => DeclKind::Field,
            _ => DeclKind::Variable,
        };
        if let Some(defined) = draft.defined_type
            && kind == DeclKind::Typedef
            && draft.declarator == draft.name_at
            && self.decl_mut(defined).linkage_name.is_empty()
        {
            self.decl_mut(defined).linkage_name = draft.name;
        }
        self.add(place, kind, &draft, self.cursor.pos);
    }

    /// An unnamed struct or union with no declarator is a field whose members are the enclosing class's.
    fn anonymous_member(&mut self, place: Place, mut draft: Draft) {
        if let (Parent::Member(_), Some(defined)) = (place.parent, draft.defined_type)
            && defined.name.is_empty()
            && self.decl_mut(defined).kind == DeclKind::Class
        {
            draft.declarator = self.cursor.pos - 1;
            self.add(place, DeclKind::Field, &draft, self.cursor.pos);
        }
    }

    /// Reads what follows a function's parameters. Returns whether that ended the declaration with a body.
    fn function(&mut self, place: Place, mut draft: Draft, parameters: usize, has_type: bool) -> Skimmed<bool> {
        self.invent_template_params(&mut draft, parameters);
        self.function_qualifiers(&mut draft);
        if self.cursor.eat("=") {
            draft.attributes.flags |= match self.cursor.bump() {
                "default" => Flags::DEFAULTED,
                "delete" => Flags::DELETED,
                _ => Flags::VIRTUAL,
            };
        }
        let head_end = self.cursor.pos;
        let has_body = matches!(self.cursor.peek(), "{" | ":" | "try");
        if has_body {
            draft.attributes.flags |= Flags::DEFINED;
            self.function_body()?;
        }
        if has_type || draft.name.starts_with('<') {
            self.add(place, DeclKind::Function, &draft, head_end);
        }
        Ok(has_body)
    }

    fn function_qualifiers(&mut self, draft: &mut Draft) {
        loop {
            self.cursor.attributes(&mut draft.attributes);
            match self.cursor.peek() {
                "override" | "final" => draft.attributes.flags |= Flags::VIRTUAL,
                "mutable" => draft.attributes.flags |= Flags::MUTABLE,
                "const" | "volatile" | "__restrict__" | "&" | "&&" | "constexpr" | "consteval" => {}
                word @ ("noexcept" | "throw" | "asm") => {
                    let has_operand = self.cursor.nth(1) == "(";
                    draft.attributes.flags |= match (word, has_operand) {
                        ("noexcept", false) => Flags::NOEXCEPT,
                        ("asm", _) => Flags::empty(),
                        _ => Flags::CONDITIONALLY_NOEXCEPT,
                    };
                    self.cursor.pos += usize::from(has_operand);
                }
                "->" => {
                    self.skip_expression(&["{", "=", ",", "requires", "override", "final"]);
                    continue;
                }
                "requires" => {
                    self.requires_clause(None, draft);
                    continue;
                }
                _ => return,
            }
            self.cursor.skip();
        }
    }

    /// Each `auto` among the parameters adds a template parameter.
    fn invent_template_params(&mut self, draft: &mut Draft, parameters: usize) {
        let end = std::mem::replace(&mut self.cursor.pos, parameters + 1);
        let mut invented = Vec::new();
        while self.cursor.pos < end && !self.cursor.at(")") {
            let before = self.cursor.pos;
            let concept = self.eat_concept().then_some(before);
            let cursor = self.cursor;
            if cursor.at("auto") {
                let mut after = (1..).map(|ahead| cursor.nth(ahead));
                let pack = after.find(|word| !matches!(*word, "*" | "&" | "&&" | "const")) == Some("...");
                let name = names::invented(cursor.pos - draft.first);
                invented.push(TemplateParam {
                    name,
                    kind: ParamKind::Type,
                    pack,
                    start: cursor.pos,
                    default: None,
                    concept,
                });
            }
            self.cursor.skip();
        }
        self.cursor.pos = end;
        match draft.templates.last_mut() {
            Some(params) => params.extend(invented),
            None if invented.is_empty() => {}
            None => draft.templates.push(invented),
        }
    }

    fn function_body(&mut self) -> Skimmed {
        self.cursor.eat("try");
        let mut more_initializers = self.cursor.eat(":");
        while more_initializers {
            self.qualified_name().ok_or("a member or base to initialise")?;
            self.cursor.skip();
            self.cursor.eat("...");
            more_initializers = self.cursor.eat(",");
        }
        self.braces()?;
        while self.cursor.eat("catch") {
            self.cursor.skip();
            self.braces()?;
        }
        Ok(())
    }

    /// Moves past a body. One that lacks its `}` ends before the next device declaration, which keeps that one whole.
    fn braces(&mut self) -> Skimmed {
        let opening = self.cursor.pos;
        self.expect("{", "`{`")?;
        let (mut depth, mut statement, mut likely_end) = (1, self.cursor.pos, None);
        while depth > 0 {
            if self.starts_device_declaration() && self.cursor.previous() != "]" {
                likely_end.get_or_insert(statement);
            }
            if self.cursor.at_end() || self.cursor.at("__attribute__") && self.cursor.nth(3) == "global" {
                self.cursor.pos = likely_end.unwrap_or(self.cursor.pos);
                self.report("the `}` of the function before", self.cursor.pos);
                self.outline.errors.last_mut().into_iter().for_each(|error| error.unclosed = Some(opening));
                return Ok(());
            }
            match self.cursor.bump() {
                "{" => depth += 1,
                "}" => depth -= 1,
                ";" => {}
                _ => continue,
            }
            statement = self.cursor.pos;
        }
        Ok(())
    }

    /// A lambda is a class with a call operator. With no captures, it has the same body as a static member too, which
    /// is what it converts to a pointer to.
    pub(super) fn lambda(&mut self, place: Place, mut draft: Draft) -> Skimmed {
        draft.attributes.flags |= Flags::LAMBDA | Flags::DEFINED;
        let closure = Draft { name: names::lambda(), ..draft.clone() };
        let closure = self.add(place, DeclKind::Class, &closure, closure.first);
        let captures_nothing = self.cursor.nth(1) == "]";
        self.cursor.skip();
        if self.cursor.at("<") {
            draft.templates.push(self.template_params(0)?);
            self.header_clause(&mut draft);
        }
        self.cursor.attributes(&mut draft.attributes);
        (draft.name, draft.declarator) = (names::operator("()"), self.cursor.pos);
        if self.cursor.at("(") {
            self.cursor.skip();
            let parameters = draft.declarator;
            self.invent_template_params(&mut draft, parameters);
        }
        self.function_qualifiers(&mut draft);
        let head_end = self.cursor.pos;
        if !self.cursor.at("{") || !self.cursor.skip() {
            return Err("the lambda's body");
        }
        draft.attributes.flags |= Flags::CONSTEXPR;
        let inside = Place { parent: Parent::Member(closure), ..place };
        self.add(inside, DeclKind::Function, &draft, head_end);
        if captures_nothing {
            draft.name = names::invoker();
            draft.attributes.flags |= Flags::STATIC;
            self.add(inside, DeclKind::Function, &draft, head_end);
        }
        self.entry_mut(closure).tokens.end = self.cursor.pos;
        Ok(())
    }
}
