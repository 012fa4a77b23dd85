//! Random well-defined programs must give the same bytes in the interpreter as written, and in the executor once they
//! are optimised and emitted. `PTXLENS_SEEDS=first..end` picks the programs.

mod generate;

use std::sync::Arc;

use ptxlens_emit::{Module, emit_function, emit_module};
use ptxlens_executor::{Device, Launch};
use ptxlens_ir::{Function, Global, Program, Symbol, interpret, passes};
use ptxlens_source::Options;

use generate::OUTPUT_SIZE;

struct Parts {
    /// Each calls only those before it, and the last is the kernel.
    functions: Vec<Arc<Function>>,
    input: Global,
}

impl Program for Parts {
    fn function(&self, symbol: Symbol) -> Option<Arc<Function>> {
        self.functions.iter().find(|function| function.symbol == symbol).cloned()
    }

    fn global(&self, _: Symbol) -> Option<Arc<Global>> {
        Some(Arc::new(self.input.clone()))
    }
}

fn compile(written: &Parts) -> String {
    // The input is constant only to the interpreter, or the whole program would fold.
    let mut simplified = Parts { functions: Vec::new(), input: Global { read_only: false, ..written.input.clone() } };
    for function in &written.functions {
        simplified.functions.push(Arc::new(passes::simplify(function, &simplified)));
    }
    let mut options = Options::default();
    options.fmad = false;
    let emit = |function: &Arc<Function>| {
        Arc::new(emit_function(&passes::optimise(function, &simplified, &options), &options))
    };
    let functions = simplified.functions.iter().map(emit).collect();
    let module = Module { functions, variables: vec![Arc::new(simplified.input.clone())], ..Module::default() };
    emit_module(&module, &options, &mut |_| None).text
}

#[test]
fn optimised_ptx_computes_what_the_ir_says() {
    let seeds = std::env::var("PTXLENS_SEEDS").unwrap_or_else(|_| "0..150".into());
    let (first, end) = seeds.split_once("..").expect("a range of seeds");
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let (functions, input) = generate::program(seed);
        let written = Parts { functions, input };
        let kernel = written.functions.last().unwrap();
        let expected =
            interpret::evaluate(&written, kernel, OUTPUT_SIZE.into()).unwrap_or_else(|e| panic!("seed {seed}: {e:?}"));
        assert!(expected.bytes.iter().any(|&byte| byte != 0), "seed {seed} writes nothing");

        let ptx = compile(&written);
        let module =
            ptxlens_executor::Module::parse(&ptx).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{ptx}"));
        let mut device = Device::new(&module);
        let output = device.allocate(&[0; OUTPUT_SIZE as usize]);
        let run = device.launch("kernel", Launch::linear(1, 1), &[output.argument()]);
        run.unwrap_or_else(|trap| panic!("seed {seed}: {trap}\n{ptx}"));
        assert_eq!(device.read(output), expected.bytes, "seed {seed}\n{kernel}\n{ptx}");
    }
}
