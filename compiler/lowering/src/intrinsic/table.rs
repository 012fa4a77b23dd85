//! The intrinsics that are one PTX instruction each. `nvvm.txt` lists them, and describes its own form.

use std::sync::LazyLock;

use ptxlens_ir::{Asm, AsmInput, AsmOutput, Builder, Constraint, Space, Type, Value};
use rustc_hash::FxHashMap;

use super::Call;
use crate::{Float, Int, Kind, Scalar, integer};

/// One of the names that a pattern stands for.
#[derive(Clone, Default)]
pub(super) struct Spelling {
    pub name: String,
    /// The alternative taken in each pair of braces.
    choices: Vec<&'static str>,
}

struct Row {
    choices: Vec<&'static str>,
    /// The results, the arguments, the effect and the PTX.
    columns: Vec<&'static str>,
}

static ROWS: LazyLock<FxHashMap<String, Vec<Row>>> = LazyLock::new(|| {
    let mut rows = FxHashMap::<String, Vec<Row>>::default();
    for line in include_str!("nvvm.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let columns: Vec<&str> = line.splitn(5, '|').map(str::trim).collect();
        for Spelling { name, choices } in spellings(columns[0]) {
            rows.entry(name).or_default().push(Row { choices, columns: columns[1..].to_vec() });
        }
    }
    rows
});

pub(super) fn spellings(pattern: &'static str) -> Vec<Spelling> {
    let mut all = vec![Spelling::default()];
    for (index, part) in pattern.split(['{', '}']).enumerate() {
        if index % 2 == 0 {
            all.iter_mut().for_each(|spelling| spelling.name += part);
            continue;
        }
        let choose = |Spelling { name, choices }: &Spelling, choice: &'static str| Spelling {
            name: name.clone() + choice.split('=').next().unwrap_or_default(),
            choices: [choices, &[choice][..]].concat(),
        };
        all = all.iter().flat_map(|spelling| part.split(',').map(|choice| choose(spelling, choice))).collect();
    }
    all
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    ROWS.keys().map(String::as_str)
}

pub(super) fn has(name: &str) -> bool {
    ROWS.contains_key(name)
}

/// An operand of the instruction.
#[derive(Clone, Copy)]
struct Operand {
    letter: char,
    /// For a vector in braces, how many registers it has.
    lanes: Option<usize>,
}

impl Operand {
    fn register(self) -> Type {
        match self.letter {
            'p' => Type::I1,
            'h' => Type::I16,
            'r' | 'i' | 'n' | 'w' => Type::I32,
            'f' => Type::F32,
            'd' => Type::F64,
            _ => Type::I64,
        }
    }

    /// How many of the first of `kinds` go in one of its registers, if they suit it.
    fn takes(self, kinds: &[Kind]) -> Option<usize> {
        match (self.letter, kinds) {
            ('w', [first, second, ..]) if first.bits() == 16 && first == second => Some(2),
            ('h', [first, ..]) if first.bits() == 16 => Some(1),
            ('p', [Kind::Int(1), ..]) | ('r' | 'i' | 'n' | 'w', [Kind::Int(32), ..]) | ('l', [Kind::Int(64), ..]) => {
                Some(1)
            }
            ('f', [Kind::Float(Float::Single), ..]) | ('d', [Kind::Float(Float::Double), ..]) => Some(1),
            ('a' | 's' | 'g' | 'm', [Kind::Pointer, ..]) => Some(1),
            _ => None,
        }
    }
}

impl Row {
    fn column(&self, index: usize) -> String {
        let mut text = self.columns[index].to_owned();
        for (number, choice) in (1..).zip(&self.choices) {
            let forms: Vec<&str> = choice.split('=').collect();
            for (mark, form) in [('$', 1), ('#', 2)] {
                text = text.replace(&format!("{mark}{number}"), forms[form.min(forms.len() - 1)]);
            }
        }
        text
    }

    fn operands(&self, column: usize) -> Vec<Operand> {
        let operand = |word: &str| Operand { letter: char::from(word.as_bytes()[0]), lanes: word[1..].parse().ok() };
        self.column(column).split_whitespace().map(operand).collect()
    }

    /// With `%0` and so on for the registers.
    fn template(&self, operands: &[Operand], space: Option<Space>) -> String {
        let mut numbers = (0..).map(|number| format!("%{number}"));
        let spell = |operand: &Operand| {
            let registers = numbers.by_ref().take(operand.lanes.unwrap_or(1)).collect::<Vec<_>>().join(", ");
            match operand {
                Operand { lanes: Some(_), .. } => format!("{{{registers}}}"),
                Operand { letter: 'a' | 's' | 'g' | 'm', .. } => format!("[{registers}]"),
                _ => registers,
            }
        };
        let spelled: Vec<String> = operands.iter().map(spell).collect();
        let text =
            self.column(3).replace(".SPACE", &space.map(|space| format!(".{}", space.name())).unwrap_or_default());
        if text.ends_with([';', '}']) {
            let mut parts = text.split('@');
            let start = parts.next().unwrap_or_default().to_owned();
            return parts
                .fold(start, |text, part| text + &spelled[usize::from(part.as_bytes()[0] - b'0')] + &part[1..]);
        }
        format!("{text} {}", spelled.join(", ")).trim_end().to_owned() + ";"
    }
}

/// Each register's operand, with how many of `kinds` it holds, if together they hold all.
fn registers(operands: &[Operand], mut kinds: &[Kind]) -> Option<Vec<(Operand, usize)>> {
    let each = operands.iter().flat_map(|&operand| std::iter::repeat_n(operand, operand.lanes.unwrap_or(1)));
    let registers = each.map(|operand| {
        let count = operand.takes(kinds)?;
        kinds = &kinds[count..];
        Some((operand, count))
    });
    registers.collect::<Option<Vec<_>>>().filter(|_| kinds.is_empty())
}

pub(super) fn lower(b: &mut Builder, call: &Call<'_>) -> Option<Vec<Scalar>> {
    let kinds: Vec<Kind> = call.args.iter().map(Scalar::kind).collect();
    let is_typed_so =
        |row: &&Row| row.columns[2] != "bf16" || call.results.first() == Some(&Kind::Float(Float::BFloat));
    let (row, outputs, inputs) = ROWS.get(call.name)?.iter().filter(is_typed_so).find_map(|row| {
        Some((row, registers(&row.operands(0), call.results)?, registers(&row.operands(1), &kinds)?))
    })?;
    let named = [(".p1", Space::Global), (".p3", Space::Shared)].into_iter().find(|end| call.suffix.starts_with(end.0));
    let space = named.map(|end| end.1);
    let mut args = call.args;
    let argument = |&(operand, count): &(Operand, usize)| input(b, operand, args.split_off(..count)?, space);
    let (constraints, values): (Vec<AsmInput>, Vec<Value>) = inputs.iter().map(argument).collect::<Option<_>>()?;
    let written = outputs.iter().map(|(operand, _)| AsmOutput { register: operand.register(), read: false });
    let template = row.template(&[row.operands(0), row.operands(1)].concat(), space);
    let mut asm = Asm::new(template, written.collect(), constraints);
    (asm.volatile, asm.clobbers_memory) = (matches!(row.columns[2], "volatile" | "memory"), row.columns[2] == "memory");
    let (mut kinds, mut results) = (call.results, Vec::new());
    for (value, (_, count)) in b.asm(asm, &values, &[]).into_iter().zip(outputs) {
        let kind = kinds.split_off(..count)?[0];
        match count {
            1 => results.push(Scalar::new(kind, value)),
            _ => results.extend(
                integer::regroup(b, &[Int::new(32, value)], [16; 2]).iter().map(|half| Scalar::new(kind, half.low())),
            ),
        }
    }
    Some(results)
}

fn input(b: &mut Builder, operand: Operand, held: &[Scalar], space: Option<Space>) -> Option<(AsmInput, Value)> {
    let (first, register) = (held[0].value(), operand.register());
    let value = match (operand.letter, space) {
        ('s', _) => b.to_space(Space::Shared, first),
        ('g', _) => b.to_space(Space::Global, first),
        ('m', Some(space)) => b.to_space(space, first),
        _ if held.len() == 1 => first,
        _ => {
            let halves: Vec<Int> = held.iter().map(|half| half.to_bits(b)).collect();
            integer::regroup(b, &halves, [32]).first()?.low()
        }
    };
    let constraint = match operand.letter {
        'n' => Constraint::Immediate,
        'i' => Constraint::Either(register),
        _ => Constraint::Register(register),
    };
    Some((AsmInput::Operand(constraint), value))
}
