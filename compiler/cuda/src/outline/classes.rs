//! Outlining classes and enumerations.

use super::skim::{Draft, Place, Skimmed, Skimmer};
use super::{DeclId, DeclKind, Flags, Parent};

impl Skimmer<'_> {
    /// Reads a specifier that starts with `struct`, `class`, `union` or `enum`, as part of the declaration `outer`.
    pub(super) fn tagged_type(&mut self, place: Place, outer: &mut Draft) -> Skimmed {
        let mut draft = self.draft(place);
        if !outer.templates.is_empty() || outer.attributes.flags.contains(Flags::INSTANTIATION) {
            (draft.first, draft.templates, draft.clauses) =
                (outer.first, outer.templates.clone(), outer.clauses.clone());
            draft.attributes.flags |= outer.attributes.flags & (Flags::ELABORATION | Flags::EXTERN);
        }
        let key = self.cursor.bump();
        let kind = if key == "enum" { DeclKind::Enum } else { DeclKind::Class };
        let scoped = kind == DeclKind::Enum && (self.cursor.eat("class") || self.cursor.eat("struct"));
        draft.attributes.flags.set(Flags::SCOPED, scoped);
        draft.attributes.flags.set(Flags::UNION, key == "union");
        draft.attributes.flags.set(Flags::CLASS_KEY, key == "class");
        self.cursor.attributes(&mut draft.attributes);
        (draft.qualifier, draft.name_at) = (self.cursor.pos, self.cursor.pos);
        if let Some(path) = self.qualified_name() {
            (draft.name, draft.name_at) = (path.name, path.name_at);
            draft.attributes.flags.set(Flags::QUALIFIED, path.qualified);
            let is_specialization = path.has_arguments && !draft.attributes.flags.contains(Flags::INSTANTIATION);
            draft.attributes.flags.set(Flags::SPECIALIZATION, is_specialization);
        }
        if self.cursor.at("final") && matches!(self.cursor.nth(1), "{" | ":") {
            self.cursor.bump();
        }
        draft.declarator = self.cursor.pos;
        if self.cursor.at(":") {
            self.skip_expression(&["{"]);
        }
        if self.cursor.at("{") {
            outer.defined_type = Some(self.definition(place, kind, draft)?);
        } else if draft.name.is_empty() {
            return Err("a name or `{`");
        } else if self.cursor.at(";") && !outer.attributes.flags.contains(Flags::FRIEND) {
            self.add(place, kind, &draft, self.cursor.pos);
        } else if let Some(namespace) = place.namespace
            && !draft.attributes.flags.intersects(Flags::ELABORATION)
            && !self.known.is_type(draft.name)
        {
            // The first mention of `struct name` declares it.
            if !self.cursor.at(";") {
                draft.templates.clear();
                draft.clauses.clear();
            }
            self.add(Place { parent: Parent::Namespace(namespace), ..place }, kind, &draft, self.cursor.pos);
        }
        Ok(())
    }

    fn definition(&mut self, place: Place, kind: DeclKind, mut draft: Draft) -> Skimmed<DeclId> {
        draft.attributes.flags |= Flags::DEFINED;
        let body = self.cursor;
        let mut head_end = body.pos;
        // Attributes after the `}` belong to the type. The head must then reach them.
        let mut after = body;
        after.skip();
        while after.at_type_attribute() {
            after.attribute(&mut draft.attributes);
            head_end = after.pos;
        }
        let id = self.add(place, kind, &draft, head_end);
        self.cursor.bump();
        let mut inside = Place { parent: Parent::Member(id), flags: Flags::empty(), ..place };
        let outcome = if kind == DeclKind::Enum {
            self.enumerators(inside, place, draft.attributes.flags.contains(Flags::SCOPED))
        } else {
            inside.flags.set(Flags::NOT_PUBLIC, draft.attributes.flags.contains(Flags::CLASS_KEY));
            self.declarations(inside)
        };
        if outcome.is_err() {
            self.decl_mut(id).kind = DeclKind::Broken;
        }
        outcome?;
        self.cursor.pos = self.cursor.pos.max(head_end);
        self.entry_mut(id).tokens.end = self.cursor.pos;
        Ok(id)
    }

    /// Declares the enumerators of every enumeration of this name. Lookup finds out which is meant.
    pub(super) fn using_enum(&mut self, place: Place, mut draft: Draft) -> Skimmed {
        draft.declarator = self.cursor.pos;
        let path = self.qualified_name().ok_or("a name")?;
        (draft.qualifier, draft.name_at) = (draft.declarator, path.name_at);
        draft.attributes.flags |= Flags::SCOPED;
        let namesakes = self
            .outline
            .entries
            .iter()
            .filter(|entry| entry.decl.kind == DeclKind::Enum && entry.decl.id.name == path.name);
        let members: Vec<DeclId> = namesakes.flat_map(|entry| entry.decl.members.clone()).collect();
        for member in &members {
            draft.name = member.name;
            self.add(place, DeclKind::UsingDeclaration, &draft, self.cursor.pos);
        }
        if members.is_empty() { Err("an enumeration") } else { self.expect(";", "`;`") }
    }

    fn enumerators(&mut self, inside: Place, outside: Place, scoped: bool) -> Skimmed {
        let (mut base, mut distance) = (None, 0);
        while !self.cursor.eat("}") {
            let mut draft = self.draft(inside);
            draft.name = self.cursor.eat_identifier().ok_or("an enumerator")?;
            self.cursor.skip_attributes();
            let has_value = self.cursor.eat("=");
            draft.declarator = self.cursor.pos;
            if has_value {
                draft.attributes.flags |= Flags::DEFINED;
                self.skip_expression(&[","]);
            }
            let id = self.add(inside, DeclKind::Enumerator { base, distance }, &draft, self.cursor.pos);
            (base, distance) = if has_value { (Some(id), 1) } else { (base, distance + 1) };
            match outside.parent {
                Parent::Namespace(namespace) if !scoped => self.publish(namespace, id),
                Parent::Member(class) if !scoped => self.decl_mut(class).members.push(id),
                _ => {}
            }
            if !self.cursor.at("}") {
                self.expect(",", "`,` or `}`")?;
            }
        }
        Ok(())
    }
}
