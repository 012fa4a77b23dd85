//! How a template refers to its operands, and what else follows a `%` there.

use ptxlens_ir::{Asm, AsmInput, AsmPiece, AsmSyntax};
use ptxlens_source::{Code, Edit, Finding, Part, Site};

fn characters(template: Site, start: usize, length: usize) -> Site {
    template.with_part(Part::Text { start: start as u32, end: (start + length) as u32 })
}

/// The `%` that starts `text`, with the name or number after it.
fn word(text: &str) -> &str {
    let length = text[1..].find(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c));
    &text[..length.map_or(text.len(), |length| length + 1)]
}

fn is_in_comment(text: &str, at: usize) -> bool {
    let before = &text[..at];
    before.rsplit('\n').next().is_some_and(|line| line.contains("//")) || before.rfind("/*") > before.rfind("*/")
}

pub(super) fn check(asm: &Asm, template: Site) -> Option<Finding> {
    match asm.syntax() {
        AsmSyntax::Verbatim => doubled(asm.template(), template, "a statement with no operands is copied as it is"),
        AsmSyntax::Numbered => operand_number(asm, template).or_else(|| lone(asm, template)),
        AsmSyntax::Named(_) => operand_name(asm, template).or_else(|| foreign_numbers(asm, template, &['$', '%'])),
        AsmSyntax::Dollar => operand_number(asm, template)
            .or_else(|| foreign_numbers(asm, template, &['%']))
            .or_else(|| doubled(asm.template(), template, "`%` means nothing special in this language")),
    }
}

fn placed_pieces(asm: &Asm) -> impl Iterator<Item = (usize, AsmPiece<'_>, usize)> {
    asm.measured_pieces().scan(0, |end, (piece, length)| {
        *end += length;
        Some((*end - length, piece, length))
    })
}

fn operand_count(asm: &Asm) -> usize {
    asm.outputs.len() + asm.inputs.len()
}

/// The first reference to an operand that the statement does not have, and its place.
fn dangling(asm: &Asm, template: Site) -> Option<(&str, Site)> {
    let is_dangling = |piece| matches!(piece, AsmPiece::Operand(number) if number >= operand_count(asm));
    let (start, _, length) = placed_pieces(asm).find(|&(_, piece, _)| is_dangling(piece))?;
    Some((&asm.template()[start..start + length], characters(template, start, length)))
}

fn operand_number(asm: &Asm, template: Site) -> Option<Finding> {
    dangling(asm, template).map(|(name, at)| missing_operand(asm, name, at))
}

pub(super) fn missing_operand(asm: &Asm, name: &str, at: Site) -> Finding {
    let spelled = |number| format!("`{}`", asm.syntax().spell(number));
    let reason = match (operand_count(asm), asm.syntax()) {
        (0, _) => "the statement has no operands".into(),
        (1, AsmSyntax::Named(_)) => format!("the only operand is {}", spelled(0)),
        (count, AsmSyntax::Named(_)) => {
            format!("the operands are {}", Vec::from_iter((0..count).map(spelled)).join(", "))
        }
        (count, _) => format!("the last operand is {}", spelled(count - 1)),
    };
    Finding::new(Code::AsmOperandNumber, at, format!("the template uses `{name}`, but {reason}"))
}

/// An unknown name is surely meant for the operand that nothing refers to, if there is just one.
fn operand_name(asm: &Asm, template: Site) -> Option<Finding> {
    let (name, at) = dangling(asm, template)?;
    let finding = missing_operand(asm, name, at);
    let is_tied = |number: usize| {
        number.checked_sub(asm.outputs.len()).is_some_and(|input| matches!(asm.inputs[input], AsmInput::Tied(_)))
    };
    let is_unused = |&number: &usize| !is_tied(number) && asm.pieces().all(|piece| piece != AsmPiece::Operand(number));
    let strays: Vec<_> = placed_pieces(asm).filter(|&(_, piece, _)| piece == AsmPiece::Operand(usize::MAX)).collect();
    let is_one_name = strays.iter().all(|&(start, _, length)| asm.template()[start..start + length] == *name);
    Some(match Vec::from_iter((0..operand_count(asm)).filter(is_unused))[..] {
        [unused] if is_one_name => {
            let text = asm.syntax().spell(unused);
            let edit = |&(start, _, length)| Edit { at: characters(template, start, length), text: text.clone() };
            finding.with_fix(format!("use `{text}`"), strays.iter().map(edit))
        }
        _ => finding,
    })
}

/// Another language's way to name an operand, such as `$0`, reaches the assembler as it stands.
fn foreign_numbers(asm: &Asm, template: Site, marks: &[char]) -> Option<Finding> {
    let text = asm.template();
    let declares = |name: &str| text.split(';').any(|statement| statement.contains(".reg") && statement.contains(name));
    let number_at = |(start, _): (usize, &str)| {
        let name = word(&text[start..]);
        let is_in_name = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || "_$%".contains(c));
        let number: usize = name[1..].parse().ok()?;
        (!is_in_name && !is_in_comment(text, start) && !declares(name)).then_some((start, name, number))
    };
    let found: Vec<_> = text.match_indices(marks).filter_map(number_at).collect();
    let &(start, name, number) = found.first()?;
    let at = characters(template, start, name.len());
    if number >= operand_count(asm) {
        return Some(missing_operand(asm, name, at));
    }
    let message =
        format!("`{name}` does not refer to an operand in this language: write `{}`", asm.syntax().spell(number));
    let finding = Finding::new(Code::AsmPercent, at, message);
    let edit = |&(start, name, number): &(usize, &str, usize)| {
        let at = characters(template, start, name.len());
        (number < operand_count(asm)).then(|| Edit { at, text: asm.syntax().spell(number) })
    };
    Some(match found.iter().map(edit).collect::<Option<Vec<_>>>() {
        Some(edits) => finding.with_fix(format!("write `{}`", asm.syntax().spell(number)), edits),
        None => finding,
    })
}

/// One `%` passes before a name such as `tid`. Before one letter and a digit it asks for an operand with a modifier, and
/// before anything else it is lost.
fn lone(asm: &Asm, template: Site) -> Option<Finding> {
    let text = asm.template();
    let is_misread = |start: &usize| match text.as_bytes()[start + 1..] {
        [letter, digit, ..] if letter.is_ascii_alphabetic() => digit.is_ascii_digit(),
        [letter] if letter.is_ascii_alphabetic() => false,
        _ => !is_in_comment(text, *start),
    };
    let singles = placed_pieces(asm).filter(|&(_, piece, length)| piece == AsmPiece::Text("%") && length == 1);
    let starts: Vec<usize> = singles.map(|(start, ..)| start).filter(is_misread).collect();
    let name = word(&text[*starts.first()?..]);
    let message = match name {
        "%" if text[starts[0]..].starts_with("%[") => "operands have numbers here, not names: write `%0`".into(),
        "%" => "a `%` that is not before an operand's number is written `%%`".into(),
        _ => format!("in a statement with operands, the PTX name `{name}` is written `%{name}`"),
    };
    let finding = Finding::new(Code::AsmPercent, characters(template, starts[0], name.len()), message);
    // An undeclared `%r1` may as well be a slip for `%1`.
    let is_declared = |&start: &usize| {
        let stem = word(&text[start..]).trim_end_matches(|c: char| c.is_ascii_digit());
        stem != "%" && text.split(';').any(|statement| statement.contains(".reg") && statement.contains(stem))
    };
    let edits = starts.iter().map(|&start| Edit { at: characters(template, start, 1), text: "%%".into() });
    Some(if starts.iter().all(is_declared) { finding.with_fix("double the `%`", edits) } else { finding })
}

fn doubled(text: &str, template: Site, reason: &str) -> Option<Finding> {
    let starts: Vec<usize> =
        text.match_indices("%%").map(|(start, _)| start).filter(|&at| !is_in_comment(text, at)).collect();
    let name = word(&text[starts.first()? + 1..]);
    let message = format!("{reason}, so `%{name}` is written `{name}`");
    let edits = starts.iter().map(|&start| Edit { at: characters(template, start, 2), text: "%".into() });
    let finding = Finding::new(Code::AsmPercent, characters(template, starts[0], name.len() + 1), message);
    Some(finding.with_fix("write one `%`", edits))
}
