//! What a host program can see of a module, as text to compare: kernels, their parameters and bounds, and variables.

use ptxlens_executor::{Function, Module, Space, Variable};

/// One sorted line for each kernel and each variable that the program declared at namespace scope.
pub fn describe(module: &Module) -> String {
    let variables = module.variables.iter().filter(|found| found.space != Space::Shared && !is_private(&found.name));
    let mut lines: Vec<String> = module.kernels().map(kernel).chain(variables.map(variable)).collect();
    lines.sort();
    lines.concat()
}

/// Strings, tables and function-scope statics, which each compiler names and keeps as it likes.
fn is_private(name: &str) -> bool {
    name.contains('$') || name.starts_with("__") || name.starts_with("_ZZ")
}

/// nvcc puts a digest of the file into the names of anonymous namespaces, and of what has internal linkage.
fn unsalted(name: &str) -> String {
    let mut name = name.to_owned();
    for marker in ["_GLOBAL__N_", "_INTERNAL_"] {
        let Some((before, after)) = name.split_once(marker) else { continue };
        let stem = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let length: usize = before[stem.len()..].parse().unwrap_or(0);
        name = format!("{stem}<{marker}>{}", after.get(length.saturating_sub(marker.len())..).unwrap_or(""));
    }
    name
}

fn kernel(kernel: &Function) -> String {
    let parameters: Vec<_> = kernel.parameters.iter().map(|found| format!("{}/{}", found.size, found.align)).collect();
    let mut line = format!("kernel {}({})", unsalted(&kernel.name), parameters.join(", "));
    for name in ["maxntid", "minnctapersm", "maxnreg", "reqnctapercluster"] {
        if let Some(numbers) = kernel.directive(name) {
            // Trailing extents of 1 may be left out.
            let kept = numbers.iter().rposition(|&number| number != 1).map_or(1, |last| last + 1);
            line += &format!(" {name} {:?}", &numbers[..kept.min(numbers.len())]);
        }
    }
    line + "\n"
}

fn variable(variable: &Variable) -> String {
    let Variable { space, size, align, initializer, .. } = variable;
    let mut line = format!("variable {} {space:?} {size}/{align}", unsalted(&variable.name));
    if variable.is_managed {
        line += " managed";
    }
    if let Some(last) = initializer.iter().rposition(|&byte| byte != 0) {
        line += " = ";
        line.extend(initializer[..=last].iter().map(|byte| format!("{byte:02x}")));
    }
    for reference in &variable.references {
        let symbol = if is_private(&reference.symbol) { "private".into() } else { unsalted(&reference.symbol) };
        line += &format!(" [{}] = &{symbol}+{}", reference.offset, reference.addend);
    }
    line + "\n"
}
