//! Cuts a text into pieces for the parser, and finds the statements again after a mistake.
//!
//! A piece ends at a semicolon, so memory does not grow with the text and a mistake costs only its own piece. Guesses
//! about where a statement starts are made only in a piece that the grammar has refused: they decide how a fault is
//! worded, and never whether there is one.

use ptxlens_source::{Code, Edit};
use tree_sitter::Tree;

use super::items::{Item, Piece};
use super::mistakes::describe;
use super::parser::parse;
use super::tokens::{Kind, Token, Tokens};
use crate::{Fault, TextRange, TextSize};

const LINKAGES: [&str; 4] = [".extern", ".visible", ".weak", ".common"];
/// These start a declaration, but are modifiers and parts of parameters too.
const SPACES: [&str; 7] = [".global", ".shared", ".local", ".const", ".param", ".tex", ".align"];
const DIRECTIVES: [&str; 13] = [
    ".version",
    ".target",
    ".address_size",
    ".file",
    ".loc",
    ".section",
    ".pragma",
    ".alias",
    ".entry",
    ".func",
    ".branchtargets",
    ".calltargets",
    ".callprototype",
];
/// The instructions that need no modifier, and so look like any other name.
const BARE_OPCODES: [&str; 7] = ["ret", "exit", "trap", "brkpt", "bra", "call", "pmevent"];
/// Each guess parses the statement again.
const MAX_GUESSES: usize = 8;
/// Each costs several parses, and a text with so many is not PTX.
const MAX_FAULTS: usize = 1000;

/// Passes on each item of `text` in order, and returns the faults.
pub(super) fn read<'a>(text: &'a str, take: &mut dyn FnMut(Item<'a>)) -> Vec<Fault> {
    if u32::try_from(text.len()).is_err() {
        return vec![Fault::new(Code::AsmSyntax, TextRange::default(), "the text is longer than 4 GiB")];
    }
    // NVRTC's output is often saved with the zero that ends it.
    let text = text.trim_end_matches('\0');
    let mut reader = Reader { text, take, faults: Vec::new() };
    let mut piece = Vec::new();
    let mut in_pragma = false;
    for token in Tokens::new(text) {
        piece.push(token);
        in_pragma |= token.text == ".pragma";
        // A pragma's semicolon may be in the middle of a function's header.
        if token.text == ";" && !std::mem::take(&mut in_pragma) {
            reader.read_piece(&piece);
            piece.clear();
        }
        if reader.faults.len() >= MAX_FAULTS {
            return reader.faults;
        }
    }
    if !piece.is_empty() {
        reader.read_piece(&piece);
    }
    reader.faults
}

struct Reader<'a, 'r> {
    text: &'a str,
    take: &'r mut dyn FnMut(Item<'a>),
    faults: Vec<Fault>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Boundary {
    None,
    /// A statement starts here if what comes before is whole.
    Possible,
    /// One starts here if what comes before is whole and needs no semicolon.
    AfterDirective,
    Certain,
}

impl<'a> Reader<'a, '_> {
    fn read_piece(&mut self, mut tokens: &[Token<'a>]) {
        if self.accept(tokens) {
            return;
        }
        while !tokens.is_empty() && self.faults.len() < MAX_FAULTS {
            tokens = &tokens[self.read_statement(tokens)..];
        }
    }

    /// Passes on the items of `tokens`, if the grammar reads them.
    fn accept(&mut self, tokens: &[Token<'a>]) -> bool {
        // To the grammar, `membar.gl .reg .b32 a;` is one instruction.
        if tokens
            .windows(2)
            .any(|pair| pair[1].text == ".reg" && pair[0].kind == Kind::Name && pair[0].text.contains('.'))
        {
            return false;
        }
        let at = cover(tokens);
        // The parser would pass over a byte order mark at the start of any piece.
        if self.text[at].starts_with('\u{feff}') {
            return false;
        }
        parse(&self.text[at]).map(|tree| self.convert(&tree, at.start())).is_some()
    }

    fn convert(&mut self, tree: &Tree, start: TextSize) {
        let piece = Piece { text: self.text, start };
        for node in super::items::parts(tree.root_node()) {
            match piece.item(node) {
                Ok(item) => (self.take)(item),
                Err(fault) => {
                    self.faults.push(*fault);
                    if node.kind() == "function" {
                        (self.take)(Item::FaultyHeader);
                    }
                }
            }
        }
    }

    /// Reads or reports the first statement of `tokens`, and returns how many tokens it has.
    fn read_statement(&mut self, tokens: &[Token<'a>]) -> usize {
        let keyword = tokens.iter().map(|token| token.text).find(|text| !LINKAGES.contains(text));
        let is_header = matches!(keyword, Some(".entry" | ".func"));
        let end = match tokens {
            [Token { text: "{" | "}" | ";", .. }, ..] => 1,
            [Token { kind: Kind::Name, .. }, Token { text: ":", .. }, ..] if !tokens[0].text.contains('.') => 2,
            [Token { text: ".section", .. }, ..] => {
                tokens.iter().position(|token| token.text == "}").map_or(tokens.len(), |close| close + 1)
            }
            _ => {
                let mut guesses = 0;
                let mut ends = boundaries(tokens, is_header);
                loop {
                    let Some((end, boundary)) = ends.next() else { break tokens.len() };
                    if boundary == Boundary::Certain {
                        break end;
                    }
                    guesses += 1;
                    let statement = &tokens[..end];
                    if guesses <= MAX_GUESSES
                        && (self.accept(statement)
                            || boundary == Boundary::Possible && self.report_semicolon(statement))
                    {
                        return end;
                    }
                }
            }
        };
        let statement = &tokens[..end];
        if !self.accept(statement) && !self.report_semicolon(statement) {
            self.faults.push(describe(self.text, statement));
            if is_header {
                (self.take)(Item::FaultyHeader);
            }
        }
        end
    }

    /// Reports a missing semicolon, if that is all that `statement` lacks.
    fn report_semicolon(&mut self, statement: &[Token<'a>]) -> bool {
        let Some(last) = statement.last() else { return false };
        if parse(&format!("{};", &self.text[cover(statement)])).is_none() {
            return false;
        }
        let edit = Edit { at: TextRange::empty(last.at.end()), text: ";".to_owned() };
        let message = format!("expected `;` after {}", super::mistakes::quote(last.text));
        self.faults.push(Fault::new(Code::AsmSemicolon, last.at, message).with_fix("add `;`", [edit]));
        true
    }
}

pub(super) fn cover(tokens: &[Token]) -> TextRange {
    tokens.first().zip(tokens.last()).map(|(first, last)| first.at.cover(last.at)).unwrap_or_default()
}

/// The places where the statement that `tokens` start with may end.
fn boundaries(tokens: &[Token], is_header: bool) -> impl Iterator<Item = (usize, Boundary)> {
    // A guard's opcode, and what follows a linkage, belong to the same statement.
    let head = match tokens {
        [
            Token { text: "@", .. },
            Token { text: "!", .. },
            Token { kind: Kind::Name, .. },
            Token { kind: Kind::Name, .. },
            ..,
        ] => 4,
        [Token { text: "@", .. }, Token { kind: Kind::Name, .. }, Token { kind: Kind::Name, .. }, ..] => 3,
        _ => 1 + tokens.iter().take_while(|token| LINKAGES.contains(&token.text)).count(),
    };
    let (mut braces, mut parentheses, mut in_pragma) = (0, 0, false);
    (1..tokens.len()).filter_map(move |index| {
        let previous = tokens[index - 1];
        match previous.text {
            "{" => braces += 1,
            "}" => braces -= 1,
            "(" => parentheses += 1,
            ")" => parentheses -= 1,
            ".pragma" => in_pragma = true,
            _ => {}
        }
        let boundary = match tokens[index].text {
            _ if previous.text == ";" && !(is_header && std::mem::take(&mut in_pragma)) => Boundary::Certain,
            _ if index < head => Boundary::None,
            "}" if braces <= 0 => Boundary::Certain,
            "{" if is_header => Boundary::Certain,
            ".pragma" if is_header => Boundary::None,
            ".reg" if parentheses > 0 => Boundary::None,
            _ => boundary_before(previous, &tokens[index..]),
        };
        (boundary != Boundary::None).then_some((index, boundary))
    })
}

fn boundary_before(previous: Token, rest: &[Token]) -> Boundary {
    let token = rest[0];
    // In `mov.u32 a, b.c;` the odd word is a bad operand, and no statement.
    let is_apart = token.starts_line || previous.ends_operand();
    let sure_if = |is_sure| if is_sure { Boundary::Certain } else { Boundary::Possible };
    match token.text {
        "{" => {
            let inside = rest.iter().take(MAX_GUESSES).position(|token| token.text != "{");
            let is_block = inside.is_none_or(|inside| rest[inside].text == "}" || starts_statement(&rest[inside..]));
            if is_block { Boundary::Possible } else { Boundary::None }
        }
        text if SPACES.contains(&text) && previous.kind != Kind::Keyword && !matches!(previous.text, "(" | ",") => {
            // In `ld .global .u32 a b;` it continues the opcode.
            let may_be_modifier = !token.starts_line && previous.kind == Kind::Name && !previous.text.starts_with('%');
            if may_be_modifier { Boundary::AfterDirective } else { Boundary::Possible }
        }
        text if SPACES.contains(&text) => Boundary::None,
        _ if starts_statement(rest) => sure_if(token.starts_line || is_apart && token.kind != Kind::Name),
        _ if token.kind == Kind::Name && token.starts_line => Boundary::AfterDirective,
        _ => Boundary::None,
    }
}

fn starts_statement(tokens: &[Token]) -> bool {
    let (token, next) = (tokens[0], tokens.get(1).map(|next| next.text));
    match token.kind {
        Kind::Keyword => {
            token.text == ".reg"
                || [&LINKAGES[..], &SPACES, &DIRECTIVES].iter().any(|words| words.contains(&token.text))
        }
        Kind::Name if token.text.starts_with('%') || matches!(next, Some("," | "]" | ")" | "|" | "+")) => false,
        Kind::Name => match token.text.split_once('.') {
            // `a.x;` and `a.b0}` are operands.
            Some((_, modifiers)) => !(is_selector(modifiers) && matches!(next, None | Some(";" | "}"))),
            None => next == Some(":") || BARE_OPCODES.contains(&token.text),
        },
        _ => token.text == "@",
    }
}

fn is_selector(word: &str) -> bool {
    word.chars().all(|c| "xyzwrgba".contains(c))
        || word.strip_prefix(['b', 'h']).is_some_and(|digits| digits.chars().all(|c| c.is_ascii_digit()))
}
