//! The passes, in two stages. The checks read what [`simplify`] gives, and the emitter what [`optimise`] gives.
//!
//! No pass reorders instructions that have effects, and only inlining and unrolling copy them. Each pass is close
//! to linear in the size of the function, and none recurses over it.

mod addresses;
mod available;
mod batch;
mod bits;
mod calls;
mod choices;
mod compact;
mod contract;
mod dead;
mod division;
mod edit;
mod flatten;
mod flow;
mod fold;
mod indexed;
mod inline;
mod invariants;
mod legalise;
mod offsets;
mod parameters;
mod promote;
mod read_only;
mod rules;
mod skip;
mod ssa;
mod unroll;
mod vectors;

use std::sync::Arc;

use ptxlens_source::Options;

use crate::{Function, Op, Program};

/// How often passes that feed each other are repeated. Stopping early leaves slower code, never wrong code.
const MAX_ROUNDS: usize = 12;
const FIRST_WITH_READ_ONLY_CACHE: u16 = 32;

/// Inlines, turns slots and variables into values, folds constants and prunes branches. Nothing is merged or moved.
/// `program` gives the simplified body of each function that may be inlined, and none for a recursive one.
pub fn simplify(lowered: &Function, program: &dyn Program) -> Function {
    let mut function = lowered.clone();
    let f = &mut function;
    check(f, "lowering");
    flow::remove_unreachable(f);
    // Inlining can make an indirect call direct, and so give more to inline.
    for round in 0..MAX_ROUNDS {
        if !inline::run(f, program) && round > 0 {
            break;
        }
        check(f, "inlining");
        promote::run(f);
        clean(f, program, fold::Mode::InPlace);
        for _ in 0..MAX_ROUNDS {
            let has_skipped = skip::run(f);
            if has_skipped {
                flow::remove_unreachable(f);
            }
            if !promote::run(f) && !has_skipped {
                break;
            }
            clean(f, program, fold::Mode::InPlace);
        }
    }
    compact::run(f)
}

/// Turns the variables of a function that is otherwise simplified into values, and folds what that allows.
pub fn resolve_variables(function: &mut Function, program: &dyn Program) {
    flow::remove_unreachable(function);
    clean(function, program, fold::Mode::InPlace);
}

/// Makes a simplified function fast, and leaves only what PTX can express.
pub fn optimise(simplified: &Function, program: &dyn Program, options: &Options) -> Function {
    let mut function = simplified.clone();
    let f = &mut function;
    forget_what_the_checks_need(f);
    parameters::own_result(f);
    if !options.optimise {
        parameters::copy_to_slots(f);
        legalise::run(f);
        addresses::run(f);
        clean(f, program, fold::Mode::InPlace);
        return compact::run(f);
    }
    calls::run(f);
    settle(f, program);
    for _ in 0..MAX_ROUNDS {
        if !unroll::run(f) {
            break;
        }
        settle(f, program);
    }
    if parameters::copy_to_slots(f) | indexed::run(f) {
        // The address arithmetic that is left over would keep a slot in memory.
        dead::remove(f);
        promote::run(f);
        clean(f, program, fold::Mode::Merge);
    }
    for _ in 0..MAX_ROUNDS {
        if !flatten::run(f) {
            break;
        }
        clean(f, program, fold::Mode::Merge);
    }
    if options.fmad {
        contract::run(f);
    }
    if invariants::run(f) {
        check(f, "moving invariants");
        if !dead::has_shared_asm_names(f) && batch::run(f) {
            clean(f, program, fold::Mode::Merge);
        }
    }
    legalise::run(f);
    check(f, "legalising");
    if options.arch.number >= FIRST_WITH_READ_ONLY_CACHE {
        read_only::run(f);
    }
    addresses::run(f);
    clean(f, program, fold::Mode::Final);
    vectors::run(f);
    division::narrow(f);
    check(f, "optimising");
    compact::run(f)
}

fn forget_what_the_checks_need(function: &mut Function) {
    for block in function.blocks.values_mut() {
        block.insts.retain(|&value| !matches!(function.values[value].op, Op::Report(_)));
    }
    // Statements that differ only in where they were written may be merged.
    for inst in function.values.values_mut() {
        if let Op::Asm(asm) = &mut inst.op
            && asm.source.is_some()
        {
            Arc::make_mut(asm).source = None;
        }
    }
}

/// Cleans up, and takes out of memory whatever that makes possible.
fn settle(function: &mut Function, program: &dyn Program) {
    clean(function, program, fold::Mode::Merge);
    for _ in 0..MAX_ROUNDS {
        if !(promote::run(function) || parameters::forward_read_only(function, program) || choices::run(function)) {
            break;
        }
        clean(function, program, fold::Mode::Merge);
    }
}

fn clean(function: &mut Function, program: &dyn Program, mode: fold::Mode) {
    ssa::construct(function);
    check(function, "SSA construction");
    for _ in 0..MAX_ROUNDS {
        program.unwind_if_interrupted();
        let is_settled = fold::run(function, program, mode);
        dead::remove(function);
        flow::tidy(function);
        check(function, "folding");
        if is_settled {
            break;
        }
    }
}

fn check(function: &Function, after: &str) {
    if cfg!(debug_assertions)
        && let Err(problem) = crate::verify(function)
    {
        panic!("invalid IR after {after}: {problem}\n{function}");
    }
}
