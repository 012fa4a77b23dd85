//! A module that has each kind of declaration, call and access, as it is emitted. `ptxas` accepts the snapshot.
//! `UPDATE_EXPECT=1 cargo test` rewrites it.

use std::sync::Arc;

use ptxlens_emit::{Module, emit_function, emit_module};
use ptxlens_ir::{
    Function, Global, Initializer, Linkage, Program, Relocation, RelocationTarget, Space, Symbol, passes, text,
};
use ptxlens_source::{Options, Site};

struct Opaque;

impl Program for Opaque {
    fn function(&self, _: Symbol) -> Option<Arc<Function>> {
        None
    }

    fn global(&self, _: Symbol) -> Option<Arc<Global>> {
        None
    }
}

fn variable(name: &str, space: Space, size: u64, align: u32) -> Global {
    let (symbol, site, linkage) = (Symbol::external(name), Site::none(), Linkage::Visible);
    Global { symbol, site, space, size, align, linkage, managed: false, read_only: false, initializer: None }
}

fn holding(global: Global, bytes: &[u8], addresses: &[(u64, RelocationTarget, i64)]) -> Global {
    let relocations = addresses.iter().map(|&(offset, target, addend)| Relocation { offset, target, addend }).collect();
    Global { initializer: Some(Initializer { bytes: bytes.into(), relocations }), ..global }
}

#[test]
fn a_module_of_everything() {
    let options = Options::default();
    let emit = |lowered: &Function| {
        Arc::new(emit_function(&passes::optimise(&passes::simplify(lowered, &Opaque), &Opaque, &options), &options))
    };
    let functions: Vec<_> = text::parse(include_str!("snapshots/everything.ir")).unwrap().iter().map(emit).collect();
    let address = |global: &Global| RelocationTarget::Global(global.reference());
    let (numbers, ring) = (variable("numbers", Space::Constant, 8, 4), variable("ring", Space::Global, 24, 8));
    let in_ring = [(0, address(&ring), 8), (16, RelocationTarget::Function(Symbol::external("step")), 0)];
    let variables = [
        holding(variable("packed", Space::Global, 9, 1), &[7], &[(1, address(&numbers), 4)]),
        holding(numbers, &[1, 0, 0, 0, 2, 0, 0, 0], &[]),
        holding(ring, &[0, 0, 0, 0, 0, 0, 0, 0, 5, 1], &in_ring),
        variable("tab", Space::Shared, 48, 4),
        Global { linkage: Linkage::Extern, ..variable("dynamic", Space::Shared, 0, 16) },
        Global { managed: true, ..variable("counter", Space::Global, 4, 4) },
    ];
    let calls = functions.iter().flat_map(|function| &function.calls);
    let externals = calls.filter(|call| call.0.name == "vprintf").cloned().collect();
    let module = Module { functions, variables: variables.map(Arc::new).into(), externals, ..Module::default() };
    expect_test::expect_file!["snapshots/everything.ptx"]
        .assert_eq(&emit_module(&module, &options, &mut |_| None).text);
}
