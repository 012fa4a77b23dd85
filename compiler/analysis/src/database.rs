//! The salsa database: the files, and the threads that queries run on.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use ptxlens_source::{Contents, Db, SourceFile};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use salsa::{DatabaseKeyIndex, EventKind, Setter};

/// Queries nest as deeply as calls do in the code. Only the pages that are touched take memory.
const STACK_SIZE: usize = 256 << 20;
/// Keeps offsets well within 32 bits.
const MAX_FILE_SIZE: u64 = 1 << 30;

static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    let builder =
        rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).thread_name(|index| format!("ptxlens-{index}"));
    builder.build().expect("the system lets the compiler start its threads")
});

struct Input {
    file: SourceFile,
    is_overlay: bool,
}

type Sink = Box<dyn Fn(&str) + Send + Sync>;

/// Events are named after the request, since the callback that gets them has no database.
struct QueryLog {
    executed: Mutex<Vec<DatabaseKeyIndex>>,
    sink: Sink,
}

#[salsa::db]
#[derive(Clone, Default)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    inputs: Arc<Mutex<FxHashMap<PathBuf, Input>>>,
    log: Option<Arc<QueryLog>>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> SourceFile {
        let mut inputs = lock(&self.inputs);
        let new = |path: &PathBuf| Input { file: SourceFile::new(self, path.clone(), read(path)), is_overlay: false };
        inputs.entry(normalise(path)).or_insert_with_key(new).file
    }
}

/// What these locks guard is whole at every step, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Database {
    pub fn with_log(sink: Sink) -> Self {
        let log = Arc::new(QueryLog { executed: Mutex::default(), sink });
        let recorder = log.clone();
        let storage = salsa::Storage::new(Some(Box::new(move |event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                lock(&recorder.executed).push(database_key);
            }
        })));
        Self { storage, inputs: Arc::default(), log: Some(log) }
    }

    pub fn set_overlay(&mut self, path: &Path, text: Option<&str>) {
        let (file, path) = (self.file(path), normalise(path));
        self.update(file, text.map_or_else(|| read(&path), |text| decode(text.as_bytes())));
        lock(&self.inputs).insert(path, Input { file, is_overlay: text.is_some() });
    }

    pub fn reload(&mut self) {
        let on_disk: Vec<SourceFile> =
            lock(&self.inputs).values().filter(|input| !input.is_overlay).map(|input| input.file).collect();
        for file in on_disk {
            self.update(file, read(file.path(self)));
        }
    }

    /// A setter starts a new revision even if the value is the same.
    fn update(&mut self, file: SourceFile, contents: Contents) {
        if *file.contents(self) != contents {
            file.set_contents(self).to(contents);
        }
    }

    /// Runs a request on the pool.
    pub fn run<T: Send>(&self, request: impl FnOnce(&Self) -> T + Send) -> T {
        let db = self.clone();
        let answer = POOL.install(move || request(&db));
        if let Some(log) = &self.log {
            let executed = std::mem::take(&mut *lock(&log.executed));
            executed.into_iter().for_each(|key| (log.sink)(&crate::queries::describe(self, key)));
        }
        answer
    }

    /// Must not be called from inside a query.
    pub fn map_in_parallel<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&Self, &I) -> T + Send + Sync,
    ) -> Vec<T> {
        // The cost of items differs widely, so each is a task of its own.
        items.par_iter().with_max_len(1).map_with(self.clone(), |db, item| work(db, item)).collect()
    }
}

/// The one absolute spelling of a path that files are known by. Links are followed only where `..` needs it.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component != Component::ParentDir {
            normal.push(component);
            continue;
        }
        if normal.is_symlink() {
            normal = dunce::canonicalize(&normal).unwrap_or(normal);
        }
        normal.pop();
    }
    normal
}

/// A pipe or a device could block for ever, so only regular files are opened. To an `#include`, a folder is no file.
fn read(path: &Path) -> Contents {
    let bytes = match std::fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => return Contents::Missing,
        Ok(metadata) if !metadata.is_file() => return Contents::Unreadable("it is not a regular file".into()),
        Ok(metadata) if metadata.len() > MAX_FILE_SIZE => {
            return Contents::Unreadable("it is larger than 1 GiB".into());
        }
        found => found.and_then(|_| std::fs::read(path)),
    };
    match bytes {
        Ok(bytes) => decode(&bytes),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Contents::Missing,
        Err(error) => Contents::Unreadable(error.to_string()),
    }
}

/// UTF-8, or what a byte order mark says. Bytes that are not valid become U+FFFD.
fn decode(bytes: &[u8]) -> Contents {
    Contents::Text(encoding_rs::UTF_8.decode(bytes).0.into())
}
