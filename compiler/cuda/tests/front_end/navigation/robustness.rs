//! No text or offset makes a request panic, and an edit leaves the other functions' readings alone.

use std::path::Path;
use std::sync::{Arc, Mutex};

use ptxlens_analysis::editor::{Compilation, Cursor, SearchScope, Snapshot};
use ptxlens_analysis::{Compiler, normalise};

const SOURCE: &str = r#"#define K(N, T) extern "C" __global__ void N##_k(T *p) { é<T>(p)->a[0] = 1; } /* é */
namespace n { template <class T, int N = 2> struct A : B<T> { A(int x) : a{x} {} ~A(); int operator[](int); int a[N]; }; }
template <class T> __device__ n::A<T> *é(T *p) { enum { z }; struct L { int f() { return z; } } l;
#if X
  auto [a, b] = [&, c = p](auto q) -> int { goto e; e: return (int)q.y; };
#endif
  for (auto &v : *p) asm("" : "=r"(v)); return 0; }
K(f, float) int main() { f_k<<<1, dim3(1, 2)>>>(nullptr); }
"#;

fn ask_everything(snapshot: &Snapshot, at: Cursor<'_>) -> usize {
    let search = snapshot.search_name(at, |_| SearchScope::default());
    let renamed = search.and_then(|search| snapshot.rename(&search, Some("p")).ok());
    let described = [snapshot.describe_name(at).is_some(), snapshot.call_help(at).is_some(), renamed.is_some()];
    described.into_iter().filter(|&found| found).count() + snapshot.mentions_nearby(at).len()
}

fn unit() -> Compilation {
    Compilation { path: normalise(Path::new("/project/main.cu")), options: Default::default() }
}

#[test]
fn truncated_text_is_ordinary_input() {
    let (mut compiler, unit, mut answers) = (Compiler::new(), unit(), 0);
    for (end, _) in SOURCE.char_indices().step_by(29) {
        compiler.set_text(&unit.path, Some(&SOURCE[..end]));
        let snapshot = compiler.snapshot(Default::default(), Default::default());
        for offset in [end / 2, end.saturating_sub(1), end + 1] {
            answers += ask_everything(&snapshot, Cursor { unit: &unit, path: &unit.path, offset: offset as u32 });
        }
        answers +=
            snapshot.classified_names(&unit, &unit.path).len() + snapshot.declared_names(&unit, &unit.path).len();
    }
    assert!(answers > 300, "{answers}");
}

#[test]
fn nesting_does_not_multiply_the_work() {
    let (mut compiler, unit) = (Compiler::new(), unit());
    compiler.set_text(
        &unit.path,
        Some(&format!("void k() {{ {} int a; {} }}", "struct { ".repeat(60), "} b; ".repeat(60))),
    );
    let names = compiler.snapshot(Default::default(), Default::default()).classified_names(&unit, &unit.path);
    assert_eq!(names[0].range, 5..6);
}

#[test]
fn an_edit_reads_one_function_again() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let sink = log.clone();
    let (mut compiler, unit) =
        (Compiler::with_query_log(move |query| sink.lock().unwrap().push(query.to_owned())), unit());
    let mut bodies_read = |text: &str| {
        compiler.set_text(&unit.path, Some(text));
        compiler.snapshot(Default::default(), Default::default()).classified_names(&unit, &unit.path);
        log.lock().unwrap().drain(..).filter(|query| query.starts_with("body_reading")).count()
    };
    assert_eq!(bodies_read(SOURCE), 4);
    assert_eq!(bodies_read(&format!("// moved down\n{}", SOURCE.replace("return 0;", "return p ? 0 : 0;"))), 1);
}
