//! Inline assembly.

use std::sync::Arc;

use ptxlens_source::{Edit, Finding, Site};

use crate::{AsmPiece, AsmSyntax, Type};

/// Where an operand lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// One of `b`, `h`, `r`, `l`, `f` and `d`, as the type of its register. The value has the register's width, but may be
    /// of another kind; a narrower integer is extended with zeros.
    Register(Type),
    /// `n`
    Immediate,
    /// `rn` and the like: an immediate if the value is constant.
    Either(Type),
}

const REGISTER_LETTERS: [(&str, Type); 6] =
    [("b", Type::I1), ("h", Type::I16), ("r", Type::I32), ("l", Type::I64), ("f", Type::F32), ("d", Type::F64)];

impl Constraint {
    /// Reads letters such as `r` or `rn`, with no `=` or `+` before them.
    pub fn parse(letters: &str) -> Option<Self> {
        let register = |letter| REGISTER_LETTERS.iter().find(|entry| entry.0 == letter).map(|entry| entry.1);
        match letters.strip_suffix('n').or_else(|| letters.strip_prefix('n')) {
            Some("") => Some(Constraint::Immediate),
            Some(rest) => register(rest).map(Constraint::Either),
            None => register(letters).map(Constraint::Register),
        }
    }

    pub fn register(self) -> Option<Type> {
        match self {
            Constraint::Register(ty) | Constraint::Either(ty) => Some(ty),
            Constraint::Immediate => None,
        }
    }

    pub fn letters(self) -> String {
        let register = REGISTER_LETTERS.iter().find(|entry| Some(entry.1) == self.register());
        let immediate = if matches!(self, Constraint::Register(_)) { "" } else { "n" };
        format!("{}{immediate}", register.map_or("", |entry| entry.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AsmOutput {
    /// The type of the register that the constraint names.
    pub register: Type,
    /// `+`: the statement also reads it.
    pub read: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AsmInput {
    Operand(Constraint),
    /// A digit as the constraint: the input starts out in that output's register.
    Tied(u32),
}

/// What a statement shares with the statements around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AsmScoping {
    /// How many braces it closes that it did not open.
    pub closes: u32,
    /// How many braces it leaves open.
    pub opens: u32,
    /// It declares a name or a label outside its own braces.
    pub declares: bool,
    pub uses_carry: bool,
}

impl AsmScoping {
    /// Whether other statements may use names that this one declares.
    pub fn shares_names(self) -> bool {
        self.closes > 0 || self.opens > 0 || self.declares
    }

    fn of(template: &str) -> Self {
        let mut scoping = Self::default();
        let code = without_comments(template);
        for chunk in code.split_inclusive(['{', '}', ';', '\n']) {
            let words = || chunk.split(|c: char| c.is_whitespace() || "{};".contains(c)).filter(|w| !w.is_empty());
            let is_declaration = words().next().is_some_and(|w| w.starts_with('.') && !w.starts_with(".pragma"));
            let has_label = chunk.split("::").any(|part| part.contains(':'));
            scoping.declares |= scoping.opens == 0 && (is_declaration || has_label);
            scoping.uses_carry |= words().any(|word| {
                let mut parts = word.split('.');
                matches!(parts.next(), Some("addc" | "subc" | "madc")) || parts.any(|part| part == "cc")
            });
            match chunk.chars().next_back() {
                Some('{') => scoping.opens += 1,
                Some('}') if scoping.opens > 0 => scoping.opens -= 1,
                Some('}') => scoping.closes += 1,
                _ => {}
            }
        }
        scoping
    }
}

fn without_comments(mut text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    while let Some(start) = [text.find("//"), text.find("/*")].into_iter().flatten().min() {
        code.push_str(&text[..start]);
        code.push('\n');
        let closer = if text[start..].starts_with("//") { "\n" } else { "*/" };
        text = text[start + 2..].split_once(closer).map_or("", |(_, rest)| rest);
    }
    code + text
}

/// Where the user wrote an operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OperandSource {
    /// The string, with its `=` or `+`.
    pub constraint: Site,
    pub value: Site,
    /// For an input whose type says that it is an offset in this space.
    pub space: Option<crate::Space>,
    /// What is wrong with the constraint. The statement holds the constraint that the finding's fix would give it.
    pub fault: Option<Finding>,
    /// For a pointer: what turns it into an offset in shared memory.
    pub to_shared: Vec<Edit<Site>>,
    /// For an output: what makes the statement read it too, if the language has a plain way.
    pub make_read_write: Option<Edit<Site>>,
}

/// Where the user wrote the parts of a statement, and how its language spells the usual repairs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmSource {
    pub template: Site,
    /// The outputs, and then the inputs.
    pub operands: Vec<OperandSource>,
    pub add_volatile: Edit<Site>,
    pub add_memory_clobber: Edit<Site>,
}

impl AsmSource {
    /// The language's word for `volatile`.
    pub fn volatile_word(&self) -> &str {
        self.add_volatile.text.trim()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asm {
    template: String,
    syntax: AsmSyntax,
    scoping: AsmScoping,
    pub outputs: Vec<AsmOutput>,
    pub inputs: Vec<AsmInput>,
    pub volatile: bool,
    pub clobbers_memory: bool,
    /// `None` in a built-in header, and once optimised.
    pub source: Option<Arc<AsmSource>>,
}

impl Asm {
    /// `template` is as the user wrote it, with `%0` and `%%`.
    pub fn new(template: impl Into<String>, outputs: Vec<AsmOutput>, inputs: Vec<AsmInput>) -> Self {
        let template = template.into();
        let scoping = AsmScoping::of(&template);
        Self {
            template,
            scoping,
            outputs,
            inputs,
            volatile: false,
            clobbers_memory: false,
            syntax: AsmSyntax::default(),
            source: None,
        }
    }

    #[must_use]
    pub fn with_syntax(mut self, syntax: AsmSyntax) -> Self {
        self.syntax = syntax;
        self.scoping = AsmScoping::of(&self.plain_text());
        self
    }

    pub fn syntax(&self) -> &AsmSyntax {
        &self.syntax
    }

    pub fn template(&self) -> &str {
        &self.template
    }

    pub fn scoping(&self) -> AsmScoping {
        self.scoping
    }

    /// A statement with no outputs is volatile without saying so.
    pub fn is_volatile(&self) -> bool {
        self.volatile || self.outputs.is_empty()
    }

    /// Whether the statement is never dropped, merged or moved.
    pub fn is_pinned(&self) -> bool {
        self.is_volatile() || self.clobbers_memory || self.scoping.shares_names() || self.scoping.uses_carry
    }

    pub fn argument_count(&self) -> usize {
        self.inputs.len() + self.outputs.iter().filter(|output| output.read).count()
    }

    pub fn pieces(&self) -> impl Iterator<Item = AsmPiece<'_>> {
        self.measured_pieces().map(|(piece, _)| piece)
    }

    /// Splits the template at its operands, and gives the length that each piece has there.
    pub fn measured_pieces(&self) -> impl Iterator<Item = (AsmPiece<'_>, usize)> {
        let mut rest = self.template.as_str();
        std::iter::from_fn(move || {
            let (piece, length) = (!rest.is_empty()).then(|| self.syntax.first_piece(rest))?;
            rest = &rest[length..];
            Some((piece, length))
        })
    }

    /// The template as PTX, with each operand as `%` and its number.
    pub fn plain_text(&self) -> String {
        let text = |piece| match piece {
            AsmPiece::Text(run) => run.to_owned(),
            AsmPiece::Operand(number) => format!("%{number}"),
            AsmPiece::Unique => "0".to_owned(),
        };
        self.pieces().map(text).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_statement_shares_nothing() {
        for text in ["{ .reg .pred p; L: @p bra L; }", "mov.b32 {%0, %1}, %2; // { a:", "ld.shared::cta.u32 %0, [%1];"]
        {
            assert_eq!(AsmScoping::of(text), AsmScoping::default(), "{text}");
        }
    }

    #[test]
    fn braces_names_and_the_carry_are_shared() {
        assert_eq!(AsmScoping::of("{ .reg.pred %top;").opens, 1);
        assert_eq!(AsmScoping::of("}").closes, 1);
        assert!(AsmScoping::of(".reg .b32 t;").declares);
        assert!(AsmScoping::of("again: add.u32 %0, %0, 1;").declares);
        assert!(AsmScoping::of("@p add.cc.u32 %0, %1, %2;").uses_carry);
        assert!(AsmScoping::of("madc.hi.u32 %0, %1, %2, 0;").uses_carry);
    }
}
