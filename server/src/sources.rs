//! Lines and columns for the compiler's byte offsets.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use ptxlens_analysis::Compiler;
use ropey::Rope;

/// Everything counts from 0.
#[derive(Clone, Copy)]
pub struct Point {
    pub line: usize,
    /// In characters.
    pub column: usize,
}

/// The texts that the compiler holds, each indexed on first use.
pub struct Sources<'a> {
    compiler: &'a Compiler,
    ropes: HashMap<Arc<Path>, Rope>,
}

impl<'a> Sources<'a> {
    pub fn new(compiler: &'a Compiler) -> Self {
        Self { compiler, ropes: HashMap::new() }
    }

    pub fn rope(&mut self, path: &Arc<Path>) -> &Rope {
        self.ropes.entry(path.clone()).or_insert_with(|| Rope::from_str(&self.compiler.text(path).unwrap_or_default()))
    }

    pub fn point(&mut self, path: &Arc<Path>, offset: u32) -> Point {
        let rope = self.rope(path);
        let index = rope.byte_to_char((offset as usize).min(rope.len_bytes()));
        let line = rope.char_to_line(index);
        let start = rope.line_to_char(line);
        Point { line, column: index - start }
    }
}
