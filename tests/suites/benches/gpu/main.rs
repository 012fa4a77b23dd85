//! Runs our PTX and nvcc's on a GPU: first the execution suites, for their results, and then the timed kernels.
//! See docs/performance.md.

mod driver;

use anyhow::{Context, Result, ensure};
use driver::Driver;
use ptxlens_suites::compiler::{binary, use_binary};
use ptxlens_suites::machine::Machine;
use ptxlens_suites::pairs::Pair;
use ptxlens_suites::projects::Project;
use ptxlens_suites::toolkit::CANDLE_FILES;
use ptxlens_suites::{language, workloads};

/// Only the executor can run these: their textures are made up, or what they print or trap on cannot be read back.
fn is_for_the_executor(ptx: &str) -> bool {
    ["tex.", "suld.", "sust.", "vprintf"].iter().any(|word| ptx.contains(word))
}

fn suites() -> Result<Vec<Pair>> {
    let mut pairs = CANDLE_FILES.into_iter().map(Pair::of_candle).collect::<Result<Vec<_>>>()?;
    for name in ["dfdx", "ggml"] {
        let project = Project::named(name)?;
        for file in workloads::all().iter().filter(|file| file.project == name) {
            pairs.push(Pair::of_workloads(file, &project)?);
        }
    }
    for run in language::runs()?.iter().filter(|run| run.works_with_nvcc && !run.options().contains(&"-rdc=true")) {
        pairs.extend(Some(Pair::of_language(run)?).filter(|pair| !is_for_the_executor(&pair.ptx[0])));
    }
    Ok(pairs)
}

/// Gives how many launches differ. With `is_timed`, prints what each costs.
fn compare(driver: &Driver, pair: &Pair, is_timed: bool) -> Result<usize> {
    let Ok(mut theirs) = driver.load(&pair.ptx[0]) else {
        println!("{}: left out, since this device does not take nvcc's PTX", pair.name);
        return Ok(0);
    };
    let (mut ours, mut differences) = (driver.load(&pair.ptx[1]).context("the driver refuses our PTX")?, 0);
    for trial in &pair.trials {
        let kernel = trial.kernel();
        match trial.compare(&mut theirs, &mut ours).with_context(|| format!("nvcc's {kernel} does not run"))? {
            Err(difference) => {
                println!("{}, {kernel}: {:.600}", pair.name, format!("{difference:#}"));
                differences += 1;
            }
            Ok(()) if is_timed => {
                let (theirs, ours) = (theirs.cost()?, ours.cost()?);
                println!("| `{kernel}` | {ours:.1} | {theirs:.1} | {:.2} |", ours / theirs);
            }
            Ok(()) => {}
        }
        theirs.free_buffers().and(ours.free_buffers()).with_context(|| format!("{kernel} has faulted"))?;
    }
    theirs.unload().and(ours.unload()).map(|()| differences)
}

fn main() -> Result<()> {
    let driver = Driver::open()?;
    use_binary(&binary("release")?)?;
    let filter = std::env::args().skip(1).find(|argument| argument != "--bench").unwrap_or_default();
    let (mut launches, mut differences) = (0, 0);
    for pair in suites()?.iter().filter(|pair| pair.name.contains(&filter)) {
        differences += compare(&driver, pair, false).context(pair.name.clone())?;
        launches += pair.trials.len();
    }
    println!("On {}, {differences} of {launches} launches differ from nvcc's.", driver.name()?);
    println!("\n| Microseconds | ptxlens | nvcc | Ratio |\n|---|---|---|---|");
    differences += compare(&driver, &Pair::of_timed("large")?, true)?;
    ensure!(differences == 0, "results differ");
    Ok(())
}
