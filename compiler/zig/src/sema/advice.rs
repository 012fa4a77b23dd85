//! The fixes that come with the analyser's errors.

use ptxlens_source::{Code, Edit, Finding, Name, Part};

use super::{Effect, Outcome, Sema, Stop};
use crate::model::{Decl, Type};
use crate::syntax;
use crate::syntax::tree::Run;

/// The calling conventions' names before Zig 0.14.
const OLD_CONVENTIONS: [(&str, &str); 5] =
    [("PtxKernel", "kernel"), ("Kernel", "kernel"), ("C", "c"), ("Inline", "@\"inline\""), ("Unspecified", "auto")];

impl Sema<'_> {
    /// An error for a name that is none of `known`.
    pub(super) fn undeclared<T>(&self, name: Name, known: &[Name], message: String) -> Outcome<T> {
        let item = self.frame.decl.item;
        let (Some(meant), false) = (ptxlens_source::meant(&name, known.iter().map(Name::as_str)), item.file.is_builtin)
        else {
            return Err(self.stop(Code::TypeUndeclared, message));
        };
        let finding = Finding::new(Code::TypeUndeclared, self.b.site(), format!("{message}; did you mean `{meant}`?"));
        Err(Stop::Failed(self.respelled(finding, name, meant).into()))
    }

    fn respelled(&self, finding: Finding, name: Name, meant: &str) -> Finding {
        // The name may have come here in a string or a constant.
        let (item, run) = (self.frame.decl.item, self.run());
        let parsed = syntax::parsed(self.db, item.file);
        let last = parsed.tokens_of(item, run).and_then(<[_]>::last);
        let is_written = last.is_some_and(|token| token.spelling(&parsed.text) == name.as_str());
        let edit = Edit { at: self.site(Run { start: run.end.saturating_sub(1), ..run }), text: meant.into() };
        if is_written { finding.with_fix(format!("write `{meant}`"), [edit]) } else { finding }
    }

    pub(super) fn warn_if_outdated(&mut self, decl: Decl) {
        let name = decl.item.name;
        if decl.item.file.is_builtin
            && !self.frame.decl.item.file.is_builtin
            && decl.item.parent.is_some_and(|(parent, _)| parent.name == "CallingConvention")
            && let Some((_, today)) = OLD_CONVENTIONS.iter().find(|(old, _)| name == *old)
        {
            let finding =
                Finding::new(Code::SyntaxOutdated, self.b.site(), format!("Zig now spells `.{name}` as `.{today}`"));
            self.record(Effect::Warned(self.respelled(finding, name, today)));
        }
    }

    pub(super) fn declared_names(&self, owner: Type) -> Vec<Name> {
        let container =
            owner.as_declared().and_then(|own| own.item.syntax(self.db)?.containers.get(own.index as usize));
        container.into_iter().flat_map(|container| &container.members).map(|member| member.name).collect()
    }

    /// Adds a cast to the error of a coercion, of the current expression, that lacks only that.
    pub(super) fn with_space_cast(&self, stop: Stop, from: Type, to: Type) -> Stop {
        let (Stop::Failed(finding), Some(from), Some(to)) =
            (&stop, from.innermost().as_pointer(), to.innermost().as_pointer())
        else {
            return stop;
        };
        let elements = from.pointee.as_sequence().map(|array| array.0);
        if finding.code != Code::SpaceMismatch
            || from.space.is_some() == to.space.is_some()
            || from.is_const && !to.is_const
            || from.pointee != to.pointee && elements != Some(to.pointee)
        {
            return stop;
        }
        let edits = [(Part::Before, "@addrSpaceCast("), (Part::After, ")")]
            .map(|(part, text)| Edit { at: self.b.site().with_part(part), text: text.into() });
        Stop::Failed((**finding).clone().with_fix("convert it with `@addrSpaceCast`", edits).into())
    }
}
