//! What a host program can see of a module, as text to compare: kernels, their parameters and bounds, and variables.

use ptxlens_executor::{Function, Module, Parameter, Space, Variable};

/// One sorted line for each kernel and each variable that the program declared at namespace scope.
pub fn describe(module: &Module) -> String {
    let variables = module.variables.iter().filter(|found| found.space != Space::Shared && !is_private(&found.name));
    let mut lines: Vec<String> =
        module.kernels().map(kernel).chain(variables.map(|found| variable(module, found))).collect();
    lines.sort();
    lines.concat()
}

/// One sorted line for each function that other modules can call.
pub fn describe_functions(module: &Module) -> String {
    let list = |parameters: &[Parameter]| {
        parameters.iter().map(|found| format!("{}/{}", found.size, found.align)).collect::<Vec<_>>().join(", ")
    };
    let visible = module.functions.iter().filter(|found| found.is_visible && found.is_defined() && !found.is_kernel);
    let line = |found: &Function| {
        format!("function {}({}) -> ({})\n", found.name, list(&found.parameters), list(&found.results))
    };
    let mut lines: Vec<String> = visible.map(line).collect();
    lines.sort();
    lines.concat()
}

/// The module with empty bodies, which the executor can read whatever instructions they had.
pub fn without_code(ptx: &str) -> String {
    let (mut kept, mut depth) = (String::new(), 0);
    for line in ptx.lines() {
        let code = line.split("//").next().unwrap_or_default();
        match depth {
            0 if !code.starts_with('{') => kept.extend([line, "\n"]),
            _ => {
                kept += if depth == 0 { "{ ret; }\n" } else { "" };
                depth += code.matches('{').count() as isize - code.matches('}').count() as isize;
            }
        }
    }
    kept
}

/// Strings, tables, function-scope statics and libcu++'s own objects, which each compiler names and keeps as it likes.
fn is_private(name: &str) -> bool {
    name.contains('$') || name.starts_with("__") || name.starts_with("_ZZ") || name.contains("4cuda3std")
}

/// nvcc puts a digest of the file into the names of anonymous namespaces, and of what has internal linkage.
pub fn unsalted(name: &str) -> String {
    let mut name = name.to_owned();
    // In this order, because the first digest may end in digits that run into the length of the second.
    for marker in ["_INTERNAL_", "_GLOBAL__N_"] {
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

fn variable(module: &Module, variable: &Variable) -> String {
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
        // A host cannot name a device function. Whether it is the right one shows when a case calls it.
        let is_named = module.variable(&reference.symbol).is_some() && !is_private(&reference.symbol);
        let symbol = if is_named { unsalted(&reference.symbol) } else { "private".into() };
        line += &format!(" [{}] = &{symbol}+{}", reference.offset, reference.addend);
    }
    line + "\n"
}
