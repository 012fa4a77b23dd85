//! Turns a path and options into the unit that a request is about, or says why there is none.

use std::path::{Path, PathBuf};

use ptxlens_source::{Code, Contents, Db, Options, Report, Span, Unit};

use crate::database::{Database, normalise};
use crate::{Build, Error, language, requests};

impl Database {
    pub fn reports(&self, path: &Path, options: &Options) -> Result<Vec<Report>, Error> {
        self.too_long(path).map_or_else(|| self.request(path, options, requests::check), Ok)
    }

    pub fn build(&self, path: &Path, options: &Options) -> Result<Build, Error> {
        self.build_with(path, options, |db, unit| Ok(requests::build(db, unit)))
    }

    pub fn build_function(&self, path: &Path, options: &Options, name: &str) -> Result<Build, Error> {
        self.build_with(path, options, |db, unit| requests::build_function(db, unit, name))
    }

    fn build_with(
        &self,
        path: &Path,
        options: &Options,
        build: impl FnOnce(&Database, Unit) -> Result<Build, Error> + Send,
    ) -> Result<Build, Error> {
        match self.too_long(language::compilable(path)?) {
            Some(note) => Ok(Build::new(None, note)),
            None => self.request(path, options, build)?,
        }
    }

    pub fn inputs(&self, path: &Path, options: &Options) -> Result<Vec<PathBuf>, Error> {
        let alone = self.too_long(path).map(|_| Ok(vec![normalise(path)]));
        alone.unwrap_or_else(|| self.request(path, options, |db, unit| language::of(db, unit).files(db, unit)))
    }

    /// The code may well be right, so it is unsupported and no error.
    fn too_long(&self, path: &Path) -> Option<Vec<Report>> {
        let Contents::TooLong(limit) = self.file(path).contents(self) else { return None };
        let top = Span { path: normalise(path).into(), start: 0, end: 0 };
        Some(vec![Report::new(Code::UnsupportedLimit, top, format!("this file has more than {limit} tokens"))])
    }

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
        if let Some(reason) = file.contents(self).fault() {
            return Err(Error::Unreadable { path: path.into(), reason });
        }
        language::of_path(path).ok_or_else(|| Error::UnknownLanguage(path.into()))?;
        options.include_dirs.iter_mut().chain(options.modules.values_mut()).for_each(|path| *path = normalise(path));
        options.pre_includes.retain(|header| header != file.path(self));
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
