//! The ways in which languages name operands in an asm template.

use std::sync::Arc;

use ptxlens_source::Name;

/// A run of an asm template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmPiece<'a> {
    Text(&'a str),
    /// Outputs are numbered first, then inputs. A reference to no operand has a number past the last.
    Operand(usize),
    /// A number that differs between the copies of a statement.
    Unique,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum AsmSyntax {
    /// `%0`, `%%` and `%=`. A `%` before a name, as in `%tid.x`, stands for itself.
    #[default]
    Numbered,
    /// `%` means nothing special, as in a CUDA statement with no operands.
    Verbatim,
    /// `%[name]`, `%%` and `%=`, with the name of each operand. Any other `%` stands for itself.
    Named(Arc<[Name]>),
    /// `$0`, `${0}`, `$$` and `${:uid}`.
    Dollar,
}

impl AsmSyntax {
    /// How a template refers to an operand.
    pub fn spell(&self, number: usize) -> String {
        match self {
            AsmSyntax::Named(names) if number < names.len() => format!("%[{}]", names[number]),
            AsmSyntax::Dollar => format!("${number}"),
            _ => format!("%{number}"),
        }
    }

    /// The piece that `text`, which is not empty, starts with, and its length there.
    pub(crate) fn first_piece<'a>(&self, text: &'a str) -> (AsmPiece<'a>, usize) {
        let mark = if *self == AsmSyntax::Dollar { '$' } else { '%' };
        let plain = text.find(mark).filter(|_| *self != AsmSyntax::Verbatim).unwrap_or(text.len());
        if plain > 0 {
            return (AsmPiece::Text(&text[..plain]), plain);
        }
        let (mark, rest) = text.split_at(1);
        let number = |digits: &str| AsmPiece::Operand(digits.parse().unwrap_or(usize::MAX));
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        // What follows a `:` is a modifier, which changes nothing for PTX's registers.
        let enclosed = |open: char, close: char| {
            let (inside, _) = rest.strip_prefix(open)?.split_once(close)?;
            Some((inside.split(':').next()?, inside.len() + 3))
        };
        match self {
            _ if rest.starts_with(mark) => (AsmPiece::Text(mark), 2),
            AsmSyntax::Dollar if rest.starts_with("{:uid}") => (AsmPiece::Unique, 7),
            AsmSyntax::Dollar if let Some((digits, length)) = enclosed('{', '}') => (number(digits), length),
            AsmSyntax::Numbered | AsmSyntax::Named(_) if rest.starts_with('=') => (AsmPiece::Unique, 2),
            AsmSyntax::Named(names) if let Some((name, length)) = enclosed('[', ']') => {
                (AsmPiece::Operand(names.iter().position(|each| *each == name).unwrap_or(usize::MAX)), length)
            }
            AsmSyntax::Numbered | AsmSyntax::Dollar if digits > 0 => (number(&rest[..digits]), digits + 1),
            _ => (AsmPiece::Text(mark), 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::AsmPiece::*;
    use super::*;
    use crate::Asm;

    fn check(syntax: AsmSyntax, template: &str, expected: &[AsmPiece<'_>]) {
        assert_eq!(Asm::new(template, vec![], vec![]).with_syntax(syntax).pieces().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_template_splits_at_its_operands() {
        let expected = [Text("mov "), Operand(10), Text(", "), Text("%"), Text("a, "), Text("%"), Text("b"), Unique];
        check(AsmSyntax::Numbered, "mov %10, %%a, %b%=", &expected);
        check(AsmSyntax::Verbatim, "%0%%", &[Text("%0%%")]);
        let named = AsmSyntax::Named(["a", "b"].map(Name::from).into());
        check(named, "%[b]%[c]%0%=", &[Operand(1), Operand(usize::MAX), Text("%"), Text("0"), Unique]);
        check(AsmSyntax::Dollar, "$1${2:x}%%$$${:uid}", &[Operand(1), Operand(2), Text("%%"), Text("$"), Unique]);
    }
}
