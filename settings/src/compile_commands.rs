//! Finds a file's entry in a `compile_commands.json`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ptxlens_analysis::editor::Stamp;
use ptxlens_analysis::{identity, normalise};
use serde::Deserialize;

use crate::command_line::{self, Flags};
use crate::paths::{joined, read_text, spelled_like};
use crate::{Failure, Settings};

pub const FILE_NAME: &str = "compile_commands.json";
/// Where, under a folder above the source, build systems put it.
const PLACES: [&str; 6] = ["", "build/", "build/*/", "build[-_]*/", "cmake-build-*/", "out/build/*/"];

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The entries of each file, in order.
type Database = HashMap<PathBuf, Vec<Entry>>;
type Stamped = (Stamp, Arc<Database>);

/// A large project's is tens of megabytes, and is asked about at each request.
static DATABASES: LazyLock<Mutex<HashMap<PathBuf, Stamped>>> = LazyLock::new(Mutex::default);

/// `chosen` is the database or its folder. With none, the nearest that has the source is used, and the faults of any that
/// cannot be read go to `warnings`.
pub(super) fn flags_of(
    source: &Path,
    chosen: Option<&Path>,
    warnings: &mut Vec<String>,
) -> Result<Option<Flags>, Failure> {
    if let Some(chosen) = chosen {
        return flags_in(&if chosen.is_dir() { chosen.join(FILE_NAME) } else { chosen.into() }, source, true);
    }
    let in_folder = |folder: &Path| {
        let folder = glob::Pattern::escape(&folder.join("").to_string_lossy());
        PLACES.map(|place| glob::glob(&format!("{folder}{place}{FILE_NAME}"))).into_iter().flatten().flatten().flatten()
    };
    let mut without_entry = Vec::new();
    for folder in source.ancestors().skip(1) {
        for database in in_folder(folder) {
            match flags_in(&database, source, false) {
                Ok(None) => without_entry.push(database),
                Err(failure) => warnings.push(format!("{failure}; it is ignored")),
                found => return found,
            }
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    Ok(without_entry.iter().find_map(|database| flags_in(database, source, true).ok()?))
}

/// A file that is new since the build was configured may borrow the flags of one beside it.
fn flags_in(path: &Path, source: &Path, may_borrow: bool) -> Result<Option<Flags>, Failure> {
    let database = load(path)?;
    let (spelled, source) = (source, identity(source));
    if database.contains_key(&source) || !may_borrow {
        return flags_from(database.get(&source).map_or(&[], Vec::as_slice), path, spelled);
    }
    let is_sibling =
        |file: &&PathBuf| file.parent() == source.parent() && file.extension().is_some_and(|ending| ending == "cu");
    let Some(sibling) = database.keys().filter(is_sibling).min().filter(|_| source.is_file()) else { return Ok(None) };
    let mut flags = flags_from(&database[sibling], path, spelled)?;
    let [name, lender] = [&source, sibling].map(|file| file.file_name().unwrap_or_default().display());
    flags.iter_mut().for_each(|flags| {
        flags.warnings.push(format!("{FILE_NAME} does not list {name}, so it has the flags of {lender}"))
    });
    Ok(flags)
}

fn flags_from(entries: &[Entry], path: &Path, source: &Path) -> Result<Option<Flags>, Failure> {
    for entry in entries {
        let flags = match (&entry.arguments, &entry.command) {
            (Some(arguments), _) => Ok(arguments.clone()),
            (None, command) => command_line::split(command.as_deref().unwrap_or_default()),
        };
        let flags = flags.and_then(|arguments| command_line::read(arguments, &entry.directory));
        if let Some(mut flags) = flags.map_err(|error| format!("in {}: {error}", path.display()))? {
            // The editor may have come through a link that the build did not, and knows the headers by those names.
            if entry.file.parent() != source.parent() {
                let Settings { include, pre_include, .. } = &mut flags.settings;
                let paths = include.iter_mut().chain(pre_include).filter(|path| path.is_absolute());
                paths.for_each(|path| *path = spelled_like(path, source));
            }
            return Ok(Some(Flags { database: Some(path.into()), ..flags }));
        }
    }
    Ok(None)
}

fn load(path: &Path) -> Result<Arc<Database>, Failure> {
    let (stamp, databases) = (Stamp::of(path), || DATABASES.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some((_, database)) = databases().get(path).filter(|known| Some(known.0) == stamp) {
        return Ok(database.clone());
    }
    let entries: Vec<Entry> =
        serde_json::from_str(&read_text(path)?).map_err(|error| format!("in {}: {error}", path.display()))?;
    let mut database = Database::new();
    for mut entry in entries {
        entry.directory = normalise(&joined(&path.with_file_name(""), &entry.directory));
        entry.file = normalise(&joined(&entry.directory, &entry.file));
        database.entry(identity(&entry.file)).or_default().push(entry);
    }
    let database = Arc::new(database);
    databases().extend(stamp.map(|stamp| (path.into(), (stamp, database.clone()))));
    Ok(database)
}
