//! Modules as both compilers build them, each with the launches that compare the two.

use anyhow::{Context, Result, ensure};
use ptxlens_executor::Launch;

use crate::compiler::{load, ptxlens};
use crate::machine::Machine;
use crate::projects::Project;
use crate::runner::same_text;
use crate::toolkit::{CANDLE_OPTIONS, candle_file, nvcc};
use crate::workloads::Workloads;
use crate::{candle, language, launch, repository};

pub struct Pair {
    pub name: String,
    /// nvcc's, and ours.
    pub ptx: [String; 2],
    pub trials: Vec<Trial>,
}

pub enum Trial {
    Candle {
        file: &'static str,
        kernel: String,
        variant: u32,
    },
    /// As [`launch`] takes it. A kernel's name may differ by its salt.
    Written([String; 2]),
    Case(String, Launch),
}

impl Trial {
    pub fn kernel(&self) -> &str {
        match self {
            Trial::Candle { kernel, .. } | Trial::Case(kernel, _) => kernel,
            Trial::Written([call, _]) => call.split("<<<").next().unwrap_or(call),
        }
    }

    /// Fails if our results are not nvcc's. The outer error is for nvcc's own PTX.
    pub fn compare(&self, theirs: &mut dyn Machine, ours: &mut dyn Machine) -> Result<Result<()>> {
        let same = |expected: &str, found: &str| {
            same_text(("nvcc", expected), ("ptxlens", &launch::snapped_to(expected, found)))
        };
        Ok(match self {
            Trial::Candle { file, kernel, variant } => {
                let call = candle::prepare(file, kernel, *variant, 1)?;
                let expected = call.run(theirs, kernel)?;
                call.run(ours, kernel).and_then(|found| call.compare(&expected, &found))
            }
            Trial::Written([call, own_call]) => {
                let expected = launch::run(theirs, call)?;
                launch::run(ours, own_call).and_then(|found| same(&expected, &found))
            }
            Trial::Case(kernel, shape) => {
                let expected = language::run_case(theirs, kernel, *shape)?;
                language::run_case(ours, kernel, *shape).and_then(|found| same(&expected, &found))
            }
        })
    }
}

impl Pair {
    pub fn of_candle(file: &'static str) -> Result<Self> {
        let path = candle_file(file)?;
        let ptx = [nvcc(&path, CANDLE_OPTIONS)?, ptxlens(&path, CANDLE_OPTIONS)?];
        let mut trials = Vec::new();
        for kernel in load(&ptx[0])?.kernels() {
            trials.extend((0..candle::variants(file)).map(|variant| Trial::Candle {
                file,
                kernel: kernel.name.clone(),
                variant,
            }));
        }
        Ok(Self { name: format!("candle {file}.cu"), ptx, trials })
    }

    pub fn of_workloads(file: &Workloads, project: &Project) -> Result<Self> {
        let ptx = file.build(project)?;
        let (theirs, ours) = (file.launches(&load(&ptx[0])?)?, file.launches(&load(&ptx[1])?)?);
        ensure!(theirs.len() == ours.len(), "{} kernels, where nvcc has {}", ours.len(), theirs.len());
        let trials = theirs.into_iter().zip(ours).map(|calls| Trial::Written(calls.into())).collect();
        Ok(Self { name: format!("{} {}", file.project, file.file), ptx, trials })
    }

    pub fn of_language(run: &language::Run) -> Result<Self> {
        let ptx = [nvcc(&run.file, &run.options())?, ptxlens(&run.file, &run.options())?];
        let module = load(&ptx[0])?;
        let cases = module.kernels().filter(|kernel| kernel.name.starts_with("case_"));
        let trials = cases.map(|kernel| Trial::Case(kernel.name.clone(), run.launch)).collect();
        Ok(Self { name: format!("language {}", run.name), ptx, trials })
    }

    /// The kernels that are timed, as the comments that start with `size` launch them: `small` or `large`.
    pub fn of_timed(size: &str) -> Result<Self> {
        let (path, prefix) = (repository().join("tests/timed/kernels.cu"), format!("// {size}: "));
        let source = std::fs::read_to_string(&path).context("cannot read the timed kernels")?;
        let calls = source.lines().filter_map(|line| line.strip_prefix(&prefix));
        let trials = calls.map(|call| Trial::Written([call.into(), call.into()])).collect();
        Ok(Self {
            name: "timed kernels".into(),
            ptx: [nvcc(&path, &["-arch=sm_80"])?, ptxlens(&path, &["-arch=sm_80"])?],
            trials,
        })
    }
}
