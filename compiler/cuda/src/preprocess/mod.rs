//! The preprocessor. Each token that it gives has an [`Origin`]: where it was spelled, and through which macros.
//!
//! A unit is preprocessed in two queries. The first ends at the main file's last `#include`, so an edit below that
//! line reads no header again.

mod condition;
mod directives;
mod expand;
mod headers;
mod places;
mod plan;
mod predefined;
mod record;

#[cfg(test)]
pub use headers::builtin_paths;
pub use headers::{builtin_header, is_standard_header, may_name_toolkit_feature};
pub use plan::Plan;
pub use record::{MacroDefinition, Spelling};

use std::path::Path;
use std::sync::Arc;

use ptxlens_source::{Code, Contents, Db, Diagnostic, Name, Options, SourceFile, Span, Unit};
use rustc_hash::FxHashSet;
use ustr::UstrMap;

use crate::lex::{Lexeme, Token, TokenKind, lex};
use directives::Conditional;
use expand::{Context, Macro};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    file: u32,
    start: u32,
    end: u32,
    line: u32,
    /// The macro use whose replacement list holds the token.
    expansion: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Expansion {
    name: Name,
    /// From the macro's name to its closing parenthesis.
    used_at: Origin,
    /// An index into the record's macros.
    definition: u32,
}

#[derive(Clone, Debug)]
struct File {
    path: Arc<Path>,
    builtin: bool,
    /// What the last `#line` adds to line numbers, and the name that it gives.
    line_shift: u32,
    presumed_name: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    origins: Vec<Origin>,
    expansions: Vec<Expansion>,
    files: Vec<File>,
    /// Each `#if` on `__CUDA_ARCH__`, up to its `#endif`.
    sided_groups: Vec<Origin>,
    record: record::Record,
    /// The built-in headers, whose text is not among the tokens.
    pub plan: Arc<Plan>,
    /// From which token on each `#pragma pack` value holds.
    pub packing: Vec<(usize, Option<u8>)>,
    /// The headers that were included but not read, those of the C and C++ libraries last.
    pub opaque_headers: Vec<Name>,
    /// Those that were not found and seem to be the project's own.
    pub missing_headers: Vec<(String, Span)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A token on its way through the preprocessor.
#[derive(Clone, Copy, Debug)]
struct PpToken {
    token: Token,
    origin: Origin,
    after_space: bool,
    /// Named a macro inside that macro's own expansion, so it is never expanded.
    painted: bool,
}

impl PpToken {
    fn new(lexeme: Lexeme, file: u32) -> Self {
        let origin = Origin { file, start: lexeme.start, end: lexeme.end, line: lexeme.line, expansion: None };
        Self { token: lexeme.token, origin, after_space: lexeme.after_space, painted: false }
    }

    fn text(&self) -> &'static str {
        self.token.text.as_str()
    }

    /// Another token in the same place.
    fn respelled(self, kind: TokenKind, text: &str) -> Self {
        Self { token: Token::new(kind, text), painted: false, ..self }
    }
}

/// All that carries over from the preamble to the rest of the main file.
#[derive(Clone, Debug, Default)]
struct State {
    output: Preprocessed,
    macros: UstrMap<Arc<Macro>>,
    pushed_macros: Vec<(Name, Option<Arc<Macro>>)>,
    pack_stack: Vec<Option<u8>>,
    conditionals: Vec<Conditional>,
    included_once: FxHashSet<u32>,
    /// The user's headers so far, each with its index.
    user_files: Vec<(SourceFile, u32)>,
    counter: u32,
    /// Tokens read or made so far, which is limited.
    work: usize,
    /// A limit was passed, and nothing more is read.
    stopped: bool,
}

struct OpenFile {
    file: u32,
    /// Its path, if it is a built-in header.
    header: Option<&'static Path>,
    /// The name of its present section.
    section: Name,
    lexemes: Arc<[Lexeme]>,
    next: usize,
    outer_conditionals: usize,
}

struct Preprocessor<'db> {
    db: &'db dyn Db,
    options: &'db Options,
    state: State,
    open_files: Vec<OpenFile>,
    contexts: Vec<Context>,
    /// The section of a plan that is being expanded, and the steps that are left.
    replay: Option<(usize, std::slice::Iter<'db, plan::Step>)>,
}

const MAIN_FILE: u32 = 0;
const WORK_LIMIT: usize = 16_000_000;
/// How often it looks whether an edit is waiting.
const WORK_BETWEEN_LOOKS: usize = 1 << 14;

#[salsa::tracked(returns(clone))]
pub fn lexemes(db: &dyn Db, file: SourceFile) -> Arc<[Lexeme]> {
    match file.contents(db) {
        Contents::Text(text) => lex(text).into(),
        _ => Arc::default(),
    }
}

#[salsa::tracked(returns(clone))]
fn preamble_lexemes(db: &dyn Db, unit: Unit) -> Arc<[Lexeme]> {
    let all = lexemes(db, unit.file(db));
    let is_include =
        |pair: &[Lexeme]| pair[0].starts_line && pair[0].token.text == "#" && pair[1].token.text == "include";
    let end = all.windows(2).rposition(is_include).map_or(0, |hash| line_end(&all, hash));
    all[..end].into()
}

fn line_end(lexemes: &[Lexeme], start: usize) -> usize {
    (start + 1..lexemes.len()).find(|&index| lexemes[index].starts_line).unwrap_or(lexemes.len())
}

#[salsa::tracked(no_eq)]
fn preamble(db: &dyn Db, unit: Unit) -> State {
    let mut preprocessor = Preprocessor::new(db, unit, State::default());
    preprocessor.file_index(unit.file(db).path(db), false);
    preprocessor.open(MAIN_FILE, preamble_lexemes(db, unit), 0);
    let command_line = preprocessor.file_index(Path::new("<command line>"), true);
    preprocessor.open(command_line, lex(&predefined::source(unit.options(db))).into(), 0);
    preprocessor.run()
}

#[salsa::tracked(no_eq)]
pub fn preprocessed(db: &dyn Db, unit: Unit) -> Preprocessed {
    let mut preprocessor = Preprocessor::new(db, unit, preamble(db, unit).clone());
    let (output, expected) = (&mut preprocessor.state.output, lexemes(db, unit.file(db)).len());
    output.tokens.reserve(expected);
    output.origins.reserve(expected);
    preprocessor.open(MAIN_FILE, lexemes(db, unit.file(db)), preamble_lexemes(db, unit).len());
    preprocessor.state = preprocessor.run();
    preprocessor.close_conditionals(0);
    if preprocessor.state.stopped {
        preprocessor.state.output.drop_unfinished_declaration();
    }
    preprocessor.state.output
}

impl Preprocessed {
    /// What a limit cut short is no fault of the syntax.
    fn drop_unfinished_declaration(&mut self) {
        let (mut depth, mut end) = (0, 0);
        for (index, token) in self.tokens.iter().enumerate() {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            if depth == 0 && token.text == ";" {
                end = index + 1;
            }
        }
        self.tokens.truncate(end);
        self.origins.truncate(end);
    }
}

impl<'db> Preprocessor<'db> {
    fn new(db: &'db dyn Db, unit: Unit, state: State) -> Self {
        Self { db, options: unit.options(db), state, open_files: Vec::new(), contexts: Vec::new(), replay: None }
    }

    fn file_index(&mut self, path: &Path, builtin: bool) -> u32 {
        let files = &mut self.state.output.files;
        // The paths of built-in headers are spelled one way, and comparing components is slow.
        let is_same =
            |file: &File| if builtin { file.path.as_os_str() == path.as_os_str() } else { *file.path == *path };
        let known = files.iter().position(|file| file.builtin == builtin && is_same(file));
        known.unwrap_or_else(|| {
            files.push(File { path: path.into(), builtin, line_shift: 0, presumed_name: None });
            files.len() - 1
        }) as u32
    }

    fn open(&mut self, file: u32, lexemes: Arc<[Lexeme]>, next: usize) {
        let outer_conditionals = if self.open_files.is_empty() { 0 } else { self.state.conditionals.len() };
        self.open_files.push(OpenFile {
            file,
            header: None,
            section: Name::default(),
            lexemes,
            next,
            outer_conditionals,
        });
    }

    fn run(&mut self) -> State {
        while let Some(token) = self.next_expanded() {
            match token.text() {
                "_Pragma" => self.pragma_operator(token),
                "#" => self.pragma_from_macro(token),
                "__extension__" => {}
                ">>" => {
                    self.emit(token.respelled(TokenKind::JoinedAngle, ">"));
                    self.emit(token.respelled(TokenKind::Punctuator, ">"));
                }
                "/*" => self.report(Code::SyntaxToken, token.origin, "this comment is never closed"),
                _ => self.emit(token),
            }
        }
        std::mem::take(&mut self.state)
    }

    fn emit(&mut self, token: PpToken) {
        self.state.output.tokens.push(token.token.canonical());
        self.state.output.origins.push(token.origin);
    }

    /// The next token of the open files, after obeying any directives before it.
    fn next_from_file(&mut self) -> Option<PpToken> {
        while !self.state.stopped && self.contexts.is_empty() {
            let Some(open) = self.open_files.last_mut() else {
                self.open_planned_text()?;
                continue;
            };
            let Some(&lexeme) = open.lexemes.get(open.next) else {
                let closed = self.open_files.pop()?;
                if !self.open_files.is_empty() {
                    self.close_conditionals(closed.outer_conditionals);
                }
                continue;
            };
            if lexeme.starts_line && lexeme.token.text == "#" {
                let end = line_end(&open.lexemes, open.next);
                let line: Vec<_> =
                    open.lexemes[open.next + 1..end].iter().map(|&lexeme| PpToken::new(lexeme, open.file)).collect();
                open.next = end;
                self.directive(&line);
            } else {
                open.next += 1;
                let line = lexeme.line.wrapping_add(self.state.output.files[open.file as usize].line_shift);
                let token = PpToken::new(Lexeme { line, ..lexeme }, open.file);
                match self.is_active() {
                    true if lexeme.token.kind == TokenKind::Unread => self.plan_text(lexeme),
                    true => return Some(token),
                    false => {}
                }
            }
        }
        None
    }

    fn charge(&mut self, tokens: usize, at: Origin) {
        if (self.state.work + tokens + 1) / WORK_BETWEEN_LOOKS != self.state.work / WORK_BETWEEN_LOOKS {
            self.db.unwind_if_revision_cancelled();
        }
        self.state.work += tokens + 1;
        if self.state.work > WORK_LIMIT {
            self.stop(at, format!("preprocessing makes more than {WORK_LIMIT} tokens"));
        }
    }

    fn stop(&mut self, at: Origin, limit: String) {
        self.report(Code::UnsupportedLimit, at, limit);
        self.state.stopped = true;
    }

    fn report(&mut self, code: Code, at: Origin, message: impl Into<String>) {
        if self.state.stopped {
            return;
        }
        let output = &mut self.state.output;
        let mut written = output.outermost(at);
        // The command line and the built-in headers have no text to point at.
        if output.files[written.file as usize].builtin {
            written = Origin { file: MAIN_FILE, start: 0, end: 0, ..written };
        }
        output.diagnostics.push(Diagnostic::new(code, output.span(written), message));
    }
}

/// The tokens as text, with one space wherever there was any.
fn spell(tokens: &[PpToken]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.after_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.text());
    }
    text
}
