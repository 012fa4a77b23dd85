//! What holds of a source file, whatever is in it.

use std::path::PathBuf;

use ptxlens_analysis::editor::{Compilation, Cursor, SearchScope};
use ptxlens_analysis::{Build, Code, Compiler, Options, Report, Severity, Span};

/// A file in an editor: one compiler sees each of its versions.
pub struct Document {
    compiler: Compiler,
    unit: Compilation,
    /// The last module that was found valid.
    valid: String,
}

/// What `check` and `build` say. PTX cannot be built.
type Answers = (Vec<Report>, Option<Build>);

impl Document {
    pub fn new(path: PathBuf, options: Options) -> Self {
        Self { compiler: Compiler::new(), unit: Compilation { path, options }, valid: String::new() }
    }

    pub fn answers(&mut self, text: &str) -> Answers {
        let Compilation { path, options } = &self.unit;
        self.compiler.set_text(path, Some(text));
        (self.compiler.reports(path, options).unwrap_or_default(), self.compiler.build(path, options).ok())
    }

    /// The module, if `text` builds.
    pub fn ptx(&mut self, text: &str) -> Option<String> {
        Some(self.answers(text).1?.ptx?.text)
    }

    /// Asks all that an editor can, with the cursor at `offset`, and requires sound answers. Gives whether nothing stops
    /// the text from compiling.
    pub fn examine(&mut self, text: &str, offset: usize) -> bool {
        let (reports, build) = self.answers(text);
        reports.iter().for_each(|report| self.assert_sound(report));
        if let Some(build) = build {
            build.reports.iter().for_each(|report| self.assert_sound(report));
            let is_stopped = build.reports.iter().any(Report::blocks_output);
            assert_eq!(build.ptx.is_none(), is_stopped, "PTX is missing just when a diagnostic says why");
            if let Some(ptx) = build.ptx {
                ptx.map.iter().for_each(|(_, span)| self.assert_in_text(span));
                if ptx.text != self.valid {
                    self.assert_valid(&ptx.text, text);
                    self.valid = ptx.text;
                }
            }
        }
        // Offsets count from after a byte order mark.
        let text = self.compiler.text(&self.unit.path).unwrap_or_default();
        self.navigate(text.floor_char_boundary(offset) as u32, text.len() as u32);
        !reports.iter().any(Report::blocks_output)
    }

    pub fn assert_as_if_fresh(&mut self, text: &str) {
        let fresh = Self::new(self.unit.path.clone(), self.unit.options.clone()).answers(text);
        assert_eq!(self.answers(text), fresh, "after an edit to\n{text}");
    }

    fn assert_sound(&self, report: &Report) {
        assert_ne!(report.code, Code::UnsupportedBug, "{}", report.message);
        let edits = report.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.at);
        let notes = report.notes.iter().map(|note| &note.at);
        edits.chain(notes).chain([&report.at]).for_each(|span| self.assert_in_text(span));
    }

    fn assert_in_text(&self, span: &Span) {
        let text = self.compiler.text(&span.path).unwrap_or_default();
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} is not in its file");
    }

    /// The validator, which is held to ptxas's verdicts, judges the emitter.
    fn assert_valid(&self, ptx: &str, source: &str) {
        let (reports, _) = Self::new(self.unit.path.with_extension("ptx"), self.unit.options.clone()).answers(ptx);
        // These tell of what the code does when it runs, which the source may have hidden from the same rules.
        let is_fault =
            |report: &&Report| report.severity == Severity::Error && !matches!(report.code.family(), "space" | "sync");
        // An asm statement may name any variable or function, and is taken at its word.
        let is_users = |report: &&Report| {
            report.code == Code::AsmUndeclared
                && source.contains("asm")
                && source.contains(&ptx[report.at.start as usize..report.at.end as usize])
        };
        if let Some(fault) = reports.iter().filter(is_fault).find(|report| !is_users(report)) {
            let line = ptx[..fault.at.start as usize].lines().count().saturating_sub(1);
            panic!("invalid PTX: {}\n{}", fault.message, ptx.lines().nth(line).unwrap_or_default());
        }
    }

    fn navigate(&self, offset: u32, length: u32) {
        let (unit, path) = (&self.unit, &*self.unit.path);
        let (snapshot, at) =
            (self.compiler.snapshot(Default::default(), Default::default()), Cursor { unit, path, offset });
        if let Some(search) = snapshot.search_name(at, |_| SearchScope::default()) {
            search.references(true).iter().for_each(|span| self.assert_in_text(span));
            snapshot.rename(&search, Some("renamed")).iter().flatten().for_each(|span| self.assert_in_text(span));
        }
        snapshot.hints(unit).iter().flatten().for_each(|hint| self.assert_sound(hint));
        snapshot.pointers(unit, path, 0..length).iter().flatten().for_each(|pointer| self.assert_in_text(&pointer.at));
        if let Ok(Some((name, functions))) = snapshot.functions_named_at(unit, path, offset) {
            self.assert_in_text(&name);
            _ = snapshot.listings(unit, &functions);
        }
        _ = (snapshot.describe_name(at), snapshot.call_help(at), snapshot.name_completions(at));
        _ = (snapshot.ptx_word_at(unit, path, offset), snapshot.ptx_suggestions(unit, path, offset));
        for declared in snapshot.declared_names(unit, path) {
            let (whole, name) = (&declared.range, &declared.name_range);
            // VS Code throws the whole outline away for one such entry.
            assert!(
                !declared.name.trim().is_empty() && whole.start <= name.start && name.end <= whole.end,
                "{declared:?}"
            );
        }
        _ = snapshot.classified_names(unit, path);
        _ = (snapshot.inactive_text(unit, path), snapshot.functions_in(unit, path));
    }
}
