//! Runs vendor tools in the background, and remembers what they gave.
//!
//! A request that needs a result which is not there yet fails with [`Pending`]. Its query is then dropped, so edits go on,
//! and it is asked again once the job has ended.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ptxlens_analysis::editor::{self, Cancellation};
use tokio::sync::watch;

use super::outbox::{Outbox, Refresh};
use crate::vendor::Leash;
use crate::vendor::ptxas::Usage;
use crate::{Failure, lock};

const TIME_LIMIT: Duration = Duration::from_secs(5 * 60);
/// How long the text has to stay as it is, so that typing does not start a process at each key.
const QUIET_PERIOD: Duration = Duration::from_millis(250);
const POLL_PERIOD: Duration = Duration::from_millis(10);
const MAX_RUNNING: usize = 2;
const MAX_RESULTS: usize = 24;

pub(super) fn key_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) struct Job {
    /// The hash of all that decides its result.
    pub key: u64,
    pub title: String,
    /// An edit to one of these makes it stale.
    pub inputs: Vec<PathBuf>,
}

#[derive(Debug)]
pub(super) struct Pending(watch::Receiver<()>);

impl Pending {
    pub async fn wait(mut self) {
        _ = self.0.changed().await;
    }
}

impl std::fmt::Display for Pending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a vendor tool is still running")
    }
}

impl std::error::Error for Pending {}

struct Started {
    key: u64,
    inputs: Vec<PathBuf>,
    cancellation: Cancellation,
    ended: watch::Receiver<()>,
}

type Stored = Result<Arc<dyn Any + Send + Sync>, String>;

#[derive(Default)]
struct Table {
    started: Vec<Started>,
    running: usize,
    /// The last to be used is at the back.
    results: VecDeque<(u64, Stored)>,
    is_closed: bool,
}

#[derive(Default)]
pub(super) struct Jobs {
    table: Mutex<Table>,
    /// By kernel rather than by module, so that an edit assembles only what it changed.
    pub usages: Mutex<HashMap<u64, Usage>>,
}

impl Jobs {
    /// The job's result, if it is known. If not, it is started, unless it has been, and this fails with [`Pending`].
    pub fn result<T: Any + Send + Sync>(
        self: &Arc<Self>,
        job: Job,
        outbox: &Outbox,
        work: impl FnOnce(&Leash) -> Result<T, Failure> + Send + 'static,
    ) -> Result<Arc<T>, Failure> {
        let key = key_of(&(job.key, std::any::TypeId::of::<T>()));
        let mut table = lock(&self.table);
        if let Some(known) =
            table.results.iter().position(|known| known.0 == key).and_then(|at| table.results.remove(at))
        {
            table.results.push_back(known.clone());
            return known.1?.downcast().map_err(|_| "two jobs have one key".into());
        }
        if let Some(started) = table.started.iter().find(|started| started.key == key) {
            return Err(Pending(started.ended.clone()).into());
        }
        if table.is_closed {
            return Err("the server is shutting down".into());
        }
        let (cancellation, (end, ended)) = (Cancellation::default(), watch::channel(()));
        table.started.push(Started {
            key,
            inputs: job.inputs,
            cancellation: cancellation.clone(),
            ended: ended.clone(),
        });
        let (jobs, outbox) = (self.clone(), outbox.clone());
        std::thread::spawn(move || {
            let progress = outbox.progress(job.title);
            let result = jobs.run(&cancellation, work);
            let is_kept = jobs.finish(key, result.filter(|_| !cancellation.is_cancelled()));
            drop((progress, end));
            if is_kept {
                outbox.refresh(Refresh::Lenses);
            }
        });
        Err(Pending(ended).into())
    }

    fn run<T: Any + Send + Sync>(
        &self,
        cancellation: &Cancellation,
        work: impl FnOnce(&Leash) -> Result<T, Failure>,
    ) -> Option<Stored> {
        let start = Instant::now();
        while start.elapsed() < QUIET_PERIOD || !self.take_turn() {
            if cancellation.is_cancelled() {
                return None;
            }
            std::thread::sleep(POLL_PERIOD);
        }
        let leash = Leash { time_limit: TIME_LIMIT, cancellation: Some(cancellation.clone()) };
        let result =
            editor::catch(|| work(&leash)).unwrap_or_else(|_| Err("ptxlens hit a bug; its log has more".into()));
        lock(&self.table).running -= 1;
        Some(result.map(|result| Arc::new(result) as _).map_err(|failure| failure.to_string()))
    }

    fn take_turn(&self) -> bool {
        let mut table = lock(&self.table);
        let has_room = table.running < MAX_RUNNING;
        table.running += usize::from(has_room);
        has_room
    }

    fn finish(&self, key: u64, result: Option<Stored>) -> bool {
        let mut table = lock(&self.table);
        table.started.retain(|started| started.key != key);
        let Some(result) = result else { return false };
        table.results.push_back((key, result));
        if table.results.len() > MAX_RESULTS {
            table.results.pop_front();
        }
        true
    }

    /// Kills the jobs whose inputs are stale.
    pub fn stop(&self, is_stale: impl Fn(&[PathBuf]) -> bool) {
        lock(&self.table).started.iter().filter(|job| is_stale(&job.inputs)).for_each(|job| job.cancellation.cancel());
    }

    /// A failure may have had its cause outside the inputs, such as a missing host compiler.
    pub fn forget_failures(&self) {
        lock(&self.table).results.retain(|(_, result)| result.is_ok());
    }

    /// Returns once no tool is running.
    pub fn close(&self) {
        lock(&self.table).is_closed = true;
        self.stop(|_| true);
        while !lock(&self.table).started.is_empty() {
            std::thread::sleep(POLL_PERIOD);
        }
    }
}
