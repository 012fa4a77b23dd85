//! The functions that the driver provides: `vprintf`, `__assertfail`, `malloc` and `free`.

use crate::device::Machine;
use crate::instruction::Type;
use crate::memory::{Memory, POISON, from_bytes};
use crate::thread::Thread;
use crate::{Fault, Space};

pub(crate) fn call(name: &str, arguments: &[u64], thread: &mut Thread, machine: &mut Machine) -> Result<u64, Fault> {
    let memory = &mut machine.memory;
    match (name, arguments) {
        ("vprintf", &[format, values]) => {
            let (text, count) = Printer { thread, memory, next: values }.print(format)?;
            machine.printed.push_str(&text);
            Ok(count)
        }
        ("__assertfail", &[condition, ..]) => Err(Fault::AssertionFailed(string(thread, memory, condition)?)),
        ("malloc", &[size]) if size > 8 << 20 => Ok(0),
        ("malloc", &[size]) => Ok(Space::Global.base() + memory.global.allocate(&vec![POISON; size as usize], 16)),
        ("free", &[address])
            if address == 0 || memory.global.layout.remove(address.wrapping_sub(Space::Global.base())) =>
        {
            Ok(0)
        }
        ("free", &[address]) => Err(Fault::invalid(format!("{address:#x} was not allocated"))),
        _ => Err(Fault::invalid(format!("`{name}` is not defined"))),
    }
}

fn string(thread: &mut Thread, memory: &mut Memory, start: u64) -> Result<String, Fault> {
    let mut text = Vec::new();
    loop {
        match thread.bytes(memory, Space::Generic, start + text.len() as u64, 1)?.1[0] {
            0 => return Ok(String::from_utf8_lossy(&text).into_owned()),
            byte => text.push(byte),
        }
    }
}

struct Printer<'a, 'm> {
    thread: &'a mut Thread<'m>,
    memory: &'a mut Memory,
    /// The address of the next argument, before aligning it to its size.
    next: u64,
}

/// `%` flags width `.` precision length conversion
#[derive(Default)]
struct Specification {
    flags: String,
    width: usize,
    precision: Option<usize>,
    length: String,
}

impl Printer<'_, '_> {
    fn argument(&mut self, size: u64) -> Result<u64, Fault> {
        let address = self.next.next_multiple_of(size);
        self.next = address + size;
        Ok(from_bytes(self.thread.bytes(self.memory, Space::Generic, address, size)?.1))
    }

    /// The text, and how many arguments it took.
    fn print(&mut self, format: u64) -> Result<(String, u64), Fault> {
        let format = string(self.thread, self.memory, format)?;
        let (mut rest, mut out, mut count) = (format.as_str(), String::new(), 0);
        while let Some((before, after)) = rest.split_once('%') {
            out.push_str(before);
            rest = after;
            let flags = take(&mut rest, "-+ #0").into();
            let width = self.number(&mut rest)?;
            let precision = if take(&mut rest, ".").is_empty() { None } else { Some(self.number(&mut rest)?) };
            let specification = Specification { flags, width, precision, length: take(&mut rest, "hlzjt").into() };
            let mut characters = rest.chars();
            match characters.next() {
                Some('%') => out.push('%'),
                conversion => {
                    out.push_str(&self.convert(conversion.unwrap_or('%'), &specification)?);
                    count += 1;
                }
            }
            rest = characters.as_str();
        }
        Ok((out + rest, count))
    }

    fn number(&mut self, rest: &mut &str) -> Result<usize, Fault> {
        match take(rest, "*") {
            "" => Ok(take(rest, "0123456789").parse().unwrap_or(0)),
            _ => Ok(self.argument(4)?.min(4096) as usize),
        }
    }

    fn convert(&mut self, conversion: char, spec: &Specification) -> Result<String, Fault> {
        let has = |flag: char| spec.flags.contains(flag);
        let sign = |negative: bool| {
            [(negative, "-"), (has('+'), "+"), (has(' '), " ")].iter().find(|s| s.0).map_or("", |s| s.1)
        };
        let bits = match spec.length.as_str() {
            "" => 32,
            "hh" => 8,
            "h" => 16,
            _ => 64,
        };
        let digits = spec.precision.unwrap_or(1);
        let (prefix, body) = match conversion.to_ascii_lowercase() {
            'c' => ("", char::from(self.argument(4)? as u8).to_string()),
            's' => {
                let address = self.argument(8)?;
                let text = string(self.thread, self.memory, address)?;
                ("", text.chars().take(spec.precision.unwrap_or(usize::MAX)).collect())
            }
            'p' => ("0x", format!("{:x}", self.argument(8)?)),
            'd' | 'i' => {
                let value = Type::Signed(bits).integer(self.argument(if bits == 64 { 8 } else { 4 })?);
                (sign(value < 0), format!("{:0digits$}", value.abs()))
            }
            base @ ('u' | 'x' | 'o') => {
                let value = Type::Unsigned(bits).integer(self.argument(if bits == 64 { 8 } else { 4 })?);
                let marked = |prefix| if has('#') && value != 0 { prefix } else { "" };
                match base {
                    'u' => ("", format!("{value:0digits$}")),
                    'x' => (marked("0x"), format!("{value:0digits$x}")),
                    _ => (marked("0"), format!("{value:0digits$o}")),
                }
            }
            style @ ('f' | 'e' | 'g') => {
                let value = f64::from_bits(self.argument(8)?);
                (sign(value.is_sign_negative()), real(value.abs(), style, spec.precision.unwrap_or(6)))
            }
            _ => return Err(Fault::invalid(format!("unknown conversion `%{conversion}`"))),
        };
        let fill = |with: &str| with.repeat(spec.width.saturating_sub(prefix.len() + body.len()));
        let text = match (has('-'), has('0')) {
            (true, _) => [prefix, &body, &fill(" ")].concat(),
            (_, true) => [prefix, &fill("0"), &body].concat(),
            _ => [&fill(" "), prefix, &body].concat(),
        };
        Ok(if conversion.is_ascii_uppercase() { text.to_uppercase() } else { text })
    }
}

/// Splits off the leading characters that are in `set`.
fn take<'a>(rest: &mut &'a str, set: &str) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|c| !set.contains(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn real(value: f64, style: char, precision: usize) -> String {
    if !value.is_finite() {
        return value.to_string().to_lowercase();
    }
    let decimals = if style == 'g' { precision.saturating_sub(1) } else { precision };
    let scientific = format!("{value:.decimals$e}");
    let (digits, exponent) = scientific.split_once('e').expect("Rust always writes an exponent");
    let exponent: i64 = exponent.parse().expect("it is an integer");
    let trim = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    match style {
        'f' => format!("{value:.decimals$}"),
        'e' => format!("{digits}e{exponent:+03}"),
        _ if (-4..=decimals as i64).contains(&exponent) => {
            trim(&format!("{value:.*}", (decimals as i64 - exponent) as usize))
        }
        _ => format!("{}e{exponent:+03}", trim(digits)),
    }
}
