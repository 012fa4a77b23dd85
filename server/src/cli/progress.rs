//! The progress bar. It is drawn only on a terminal, and only once a run has proved slow.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::{LazyLock, Once};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(200);

static BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("[{bar:20}] {pos}/{len} {elapsed} {wide_msg}");
    ProgressBar::hidden().with_style(style.expect("the template is valid").progress_chars("=> "))
});

/// Work starts on `file`, with `done` of `total` files behind it.
pub(super) fn show(file: &Path, done: usize, total: usize) {
    static REVEAL: Once = Once::new();
    if !std::io::stderr().is_terminal() {
        return;
    }
    BAR.set_length(total as u64);
    BAR.set_position(done as u64);
    BAR.set_message(super::shown(file).display().to_string().replace(char::is_control, " "));
    REVEAL.call_once(|| {
        std::thread::spawn(|| {
            std::thread::sleep(DELAY);
            BAR.set_draw_target(ProgressDrawTarget::stderr());
            BAR.enable_steady_tick(TICK);
        });
    });
}

/// Takes the bar away while something else is written.
pub(super) fn hidden<T>(write: impl FnOnce() -> T) -> T {
    BAR.suspend(write)
}

pub(super) fn finish() {
    BAR.finish_and_clear();
}
