//! Turns a path and options into the unit that a request is about, or says why there is none.

use std::path::Path;

use ptxlens_source::{Contents, Db, Options, Unit};

use crate::database::{Database, normalise};
use crate::{Error, language};

impl Database {
    pub fn request<T: Send>(
        &self,
        path: &Path,
        options: &Options,
        answer: impl FnOnce(&Database, Unit) -> T + Send,
    ) -> Result<T, Error> {
        let mut options = options.clone();
        options.relocatable |= language::of_path(path).is_some_and(|language| language.is_always_relocatable());
        validate(&options)?;
        let file = self.file(path);
        let unreadable = |reason: &str| Err(Error::Unreadable { path: path.into(), reason: reason.into() });
        match file.contents(self) {
            Contents::Missing => return unreadable("there is no such file"),
            Contents::Unreadable(reason) => return unreadable(reason),
            Contents::Text(_) if language::of_path(path).is_none() => return Err(Error::UnknownLanguage(path.into())),
            Contents::Text(_) => {}
        }
        options.include_dirs.iter_mut().chain(options.modules.values_mut()).for_each(|path| *path = normalise(path));
        let unit = self.unit(file, options);
        Ok(self.run(|db| answer(db, unit)))
    }
}

fn validate(options: &Options) -> Result<(), Error> {
    let arch = options.arch;
    let problem = match (ptxlens_isa::lowest_version(arch), options.ptx_version) {
        (None, _) => format!("there is no architecture {arch}"),
        (Some(lowest), Some(chosen)) if chosen < lowest => {
            format!("{arch} needs PTX {lowest} or newer, but the chosen version is {chosen}")
        }
        (_, Some(chosen)) if options.relocatable && chosen < ptxlens_isa::RELOCATABLE_VERSION => {
            let lowest = ptxlens_isa::RELOCATABLE_VERSION;
            format!("relocatable code needs PTX {lowest} or newer, but the chosen version is {chosen}")
        }
        _ => return Ok(()),
    };
    Err(Error::InvalidOptions(problem))
}
