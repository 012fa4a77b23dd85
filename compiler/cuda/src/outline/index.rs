//! Which section of the built-in headers declares each name, so that only those that a file uses are read.
//!
//! `include/ptxlens/index.txt` has each section's path and name in brackets, and then lines of some roles and the names that have them.
//! It covers every set of options. The test here writes it.

use std::path::Path;

use ptxlens_source::Name;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::preprocess::builtin_header;

/// The roles that a name has in any scope. Any other role is a namespace that declares it, such as `std::` or `::`.
pub mod role {
    pub const TEMPLATE: &str = "template";
    pub const CONCEPT: &str = "concept";
    pub const TYPE: &str = "type";
    pub const VALUE: &str = "value";
    #[cfg(test)]
    pub const MEMBER: &str = "member";
    pub const NAMESPACE: &str = "namespace";
    /// A specialisation, or a definition outside its class.
    pub const ELABORATION: &str = "elaboration";
}

const ANONYMOUS: &str = "<anonymous>";

/// Each name's sections, in order, with its roles there.
#[derive(Default)]
pub struct Index(FxHashMap<&'static str, SmallVec<[(u8, &'static str); 2]>>);

impl Index {
    pub fn of(sections: &[(&Path, Name)]) -> Self {
        let text = builtin_header("ptxlens/index.txt").unwrap_or_default();
        let mut parts: Vec<(u8, &'static str)> = (text.split("\n[").skip(1))
            .filter_map(|part| {
                let (title, lines) = part.split_once(']')?;
                let (path, name) = title.split_once(' ').unwrap_or((title, ""));
                Some((sections.iter().position(|each| each.1 == name && each.0.as_os_str() == path)? as u8, lines))
            })
            .collect();
        parts.sort_unstable_by_key(|&(section, _)| section);
        let mut index = Self::default();
        index.0.reserve(parts.iter().map(|(_, lines)| lines.len() / 16).sum());
        for (section, line) in
            parts.into_iter().flat_map(|(section, lines)| lines.lines().map(move |line| (section, line)))
        {
            let mut words = line.split('\t');
            let (roles, names) = (words.next().unwrap_or_default(), words);
            names.for_each(|name| index.0.entry(name).or_default().push((section, roles)));
        }
        index
    }

    /// The sections where `name` has any role that is wanted. One may come twice.
    pub fn sections(&self, name: &str, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = u8> {
        let found = self.0.get(if name.is_empty() { ANONYMOUS } else { name }).into_iter().flatten();
        found.filter(move |(_, roles)| roles.split(' ').any(&is_wanted)).map(|&(section, _)| section)
    }
}

#[cfg(test)]
mod tests;
