//! Metadata, and the items that are about the whole module.

use super::Parser;
use crate::faults::{Outcome, unsupported};
use crate::lex::{Kind, number_of};

impl Parser<'_> {
    /// Passes over `!1`, `!"text"`, `!{…}` or `!DIFile(…)`.
    pub(super) fn metadata(&mut self) -> Outcome<()> {
        self.eat("distinct");
        let open = match self.eat_kind(Kind::Metadata) {
            Some(name) if number_of(&name.text).is_some() => return Ok(()),
            Some(_) => "(",
            None if !self.eat("!") => return Err(self.unexpected("metadata")),
            None if self.eat_kind(Kind::String).is_some() => return Ok(()),
            None => "{",
        };
        if self.peek().is(open) { self.skip_brackets() } else { Err(self.unexpected(&format!("`{open}`"))) }
    }

    /// Checks an item that is no function, variable, type or group of attributes. `module asm` adds to `declarations`.
    pub fn other_item(&mut self, declarations: &mut Vec<String>) -> Outcome<()> {
        let is_named =
            matches!(self.peek().kind, Kind::Metadata | Kind::Comdat | Kind::Summary) && self.peek_at(1).is("=");
        match (self.peek().kind, self.text()) {
            (kind, _) if is_named => {
                self.next += 2;
                match kind {
                    Kind::Metadata => self.metadata()?,
                    Kind::Comdat => {
                        self.expect("comdat")?;
                        self.expect_kind(Kind::Word, "a kind of comdat, such as `any`")?;
                    }
                    _ => return Ok(()),
                }
            }
            (_, "uselistorder" | "uselistorder_bb") => return Ok(()),
            (_, "module") => {
                self.advance();
                self.expect("asm")?;
                let text = self.expect_kind(Kind::String, "a string")?.string();
                ptxlens_lowering::asm::check_declarations(&text, self.since(0))?;
                declarations.extend((!text.trim().is_empty()).then_some(text));
            }
            (_, "source_filename" | "target") => {
                let key = if self.advance().is("target") { self.eat_any("triple datalayout") } else { Some("") };
                let key = key.ok_or_else(|| self.not_among("`triple` or `datalayout`", "triple datalayout"))?;
                self.expect("=")?;
                let value = self.expect_kind(Kind::String, "a string")?.string();
                let is_short = |part: &str| ["p3:32", "p4:32", "p5:32"].iter().any(|start| part.starts_with(start));
                match key {
                    "triple" if !value.is_empty() && !value.starts_with("nvptx64") => {
                        return unsupported(self.previous(), format!("the target `{value}`, only `nvptx64`"));
                    }
                    "datalayout" if value.split('-').any(is_short) => {
                        return unsupported(self.previous(), "32-bit pointers into shared, constant or local memory");
                    }
                    _ => {}
                }
            }
            _ => return Err(self.stray_item()),
        }
        self.expect_end()
    }
}
