//! The salsa database: the files, and the threads that queries run on.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use ptxlens_source::{Contents, Db, Options, SourceFile, Unit};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use salsa::{DatabaseKeyIndex, EventKind, Setter};

use crate::disk::{Stamp, decode, read};
use crate::editor::{Cancellation, Urgency};
use crate::language::within_limit;

/// Queries nest as deeply as calls do in the code. Only the pages that are touched take memory.
const STACK_SIZE: usize = 256 << 20;

static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| new_pool("ptxlens"));
/// A pool takes up no new request until its threads are idle, so urgent ones have their own.
static URGENT_POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| new_pool("ptxlens-urgent"));

fn new_pool(name: &'static str) -> rayon::ThreadPool {
    let builder =
        rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).thread_name(move |index| format!("{name}-{index}"));
    builder.build().expect("the system lets the compiler start its threads")
}

struct Input {
    file: SourceFile,
    is_overlay: bool,
    /// While the file on disk has this stamp, it need not be read again.
    stamp: Option<Stamp>,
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
    units: Arc<Mutex<FxHashMap<(SourceFile, Options), Unit>>>,
    log: Option<Arc<QueryLog>>,
    pub urgency: Urgency,
    pub cancellation: Cancellation,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> SourceFile {
        let mut inputs = lock(&self.inputs);
        let new = |path: &PathBuf| {
            let stamp = Stamp::of(path);
            Input {
                file: SourceFile::new(self, path.clone(), within_limit(path, read(path))),
                is_overlay: false,
                stamp,
            }
        };
        inputs.entry(normalise(path)).or_insert_with_key(new).file
    }

    fn is_same_file(&self, first: SourceFile, second: SourceFile) -> bool {
        first.contents(self) == second.contents(self) && identity(first.path(self)) == identity(second.path(self))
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
        Self { log: Some(log), ..Self::observed(move |key| lock(&recorder.executed).push(key)) }
    }

    /// It calls `observer` as each query starts to run.
    pub fn observed(observer: impl Fn(DatabaseKeyIndex) + Send + Sync + 'static) -> Self {
        let storage = salsa::Storage::new(Some(Box::new(move |event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                observer(database_key);
            }
        })));
        Self { storage, ..Self::default() }
    }

    pub fn set_overlay(&mut self, path: &Path, text: Option<&str>) {
        let (file, path) = (self.file(path), normalise(path));
        self.update(file, text.map_or_else(|| read(&path), |text| decode(text.as_bytes())));
        lock(&self.inputs).insert(path, Input { file, is_overlay: text.is_some(), stamp: None });
    }

    /// Gives the files that had changed.
    pub fn reload(&mut self) -> Vec<PathBuf> {
        let mut suspects = Vec::new();
        for (path, input) in lock(&self.inputs).iter_mut().filter(|(_, input)| !input.is_overlay) {
            let stamp = Stamp::of(path);
            if std::mem::replace(&mut input.stamp, stamp) != stamp || stamp.is_none() {
                suspects.push((path.clone(), input.file));
            }
        }
        suspects.into_iter().filter(|(path, file)| self.update(*file, read(path))).map(|(path, _)| path).collect()
    }

    /// A setter starts a new revision even if the value is the same.
    fn update(&mut self, file: SourceFile, contents: Contents) -> bool {
        let contents = within_limit(file.path(self), contents);
        let is_new = *file.contents(self) != contents;
        if is_new {
            file.set_contents(self).to(contents);
        }
        is_new
    }

    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        match self.file(path).contents(self) {
            Contents::Text(text) => Some(text.clone()),
            _ => None,
        }
    }

    /// The one input for a file under these options.
    pub fn unit(&self, file: SourceFile, options: Options) -> Unit {
        let mut units = lock(&self.units);
        *units.entry((file, options)).or_insert_with_key(|(_, options)| Unit::new(self, file, options.clone()))
    }

    pub fn unit_count(&self) -> usize {
        lock(&self.units).len()
    }

    /// Runs a request on a pool.
    pub fn run<T: Send>(&self, request: impl FnOnce(&Self) -> T + Send) -> T {
        self.cancellation.unwind_if_cancelled();
        let (db, pool) = (self.clone(), if self.urgency == Urgency::Urgent { &URGENT_POOL } else { &POOL });
        // The log is written even after an interruption, since its keys mean nothing in a later revision.
        let answer = catch_unwind(AssertUnwindSafe(|| pool.install(move || request(&db))));
        if let Some(log) = &self.log {
            let executed = std::mem::take(&mut *lock(&log.executed));
            executed.into_iter().for_each(|key| (log.sink)(&crate::queries::describe(self, key)));
        }
        answer.unwrap_or_else(|payload| resume_unwind(payload))
    }

    /// Must not be called from inside a query.
    pub fn map_in_parallel<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&Self, &I) -> T + Send + Sync,
    ) -> Vec<T> {
        // The cost of items differs widely, so each thread takes the next. A clone of the database is too dear for one item.
        let next = AtomicUsize::new(0);
        let take_all = |db: &Self| {
            let taken = std::iter::from_fn(|| {
                db.cancellation.unwind_if_cancelled();
                let index = next.fetch_add(1, Ordering::Relaxed);
                Some((index, work(db, items.get(index)?)))
            });
            taken.collect::<Vec<_>>()
        };
        let mut done = match items.len().min(rayon::current_num_threads()) {
            0 | 1 => take_all(self),
            threads => {
                vec![self.clone(); threads].into_par_iter().with_max_len(1).flat_map_iter(|db| take_all(&db)).collect()
            }
        };
        done.sort_unstable_by_key(|&(index, _)| index);
        done.into_iter().map(|(_, result)| result).collect()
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

/// The one name of a file that several paths lead to.
pub fn identity(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| normalise(path))
}
