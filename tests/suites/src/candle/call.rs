//! The arguments of one launch, and the comparison of what it wrote.

use anyhow::{Result, ensure};
use ptxlens_executor::Launch;

use crate::machine::Machine;
use crate::values::{Element, Random};

/// Which values an input holds.
#[derive(Clone, Copy)]
pub enum Values {
    /// Floats from -4 to 4. Integers take their whole range.
    Any,
    /// The same, with infinities, NaN and zeros among the floats.
    Awkward,
    Between(f64, f64),
    /// A few small numbers and NaN, so that some are equal and some are zero.
    Repeating,
}

enum Argument {
    Scalar(Vec<u8>),
    Input(Vec<u8>),
    Output(Vec<u8>),
}

pub struct Call {
    pub variant: u32,
    pub random: Random,
    launch: Launch,
    arguments: Vec<Argument>,
    element: Element,
    /// See [`Call::within`]. None compares bits, except that all NaNs are equal.
    tolerance: Option<(f64, f64)>,
}

pub struct Outcome {
    inputs: Vec<Vec<u8>>,
    pub output: Vec<u8>,
}

impl Call {
    pub fn new(variant: u32, seed: u64) -> Call {
        let (launch, arguments) = (Launch::linear(2, 32), Vec::new());
        Call { variant, random: Random(seed), launch, arguments, element: Element::U8, tolerance: None }
    }

    fn push(&mut self, argument: Argument) -> &mut Call {
        self.arguments.push(argument);
        self
    }

    pub fn launch(&mut self, launch: Launch) -> &mut Call {
        self.launch = launch;
        self
    }

    /// Floats may differ by `ulps` units in the last place, taken at `scale` for results smaller than that. A sum
    /// that cancels keeps the rounding errors of its terms, so `scale` is the size of those terms.
    pub fn within(&mut self, ulps: u32, scale: f64) -> &mut Call {
        self.tolerance = Some((ulps.into(), scale));
        self
    }

    pub fn scalar(&mut self, element: Element, value: f64) -> &mut Call {
        self.push(Argument::Scalar(element.encode(value)))
    }

    pub fn random_scalar(&mut self, element: Element) -> &mut Call {
        let bytes = self.values(element, 1, Values::Any);
        self.push(Argument::Scalar(bytes))
    }

    pub fn sizes(&mut self, sizes: &[usize]) -> &mut Call {
        sizes.iter().fold(self, |call, &size| call.scalar(Element::I64, size as f64))
    }

    pub fn ints(&mut self, ints: &[usize]) -> &mut Call {
        ints.iter().fold(self, |call, &int| call.scalar(Element::I32, int as f64))
    }

    pub fn null(&mut self) -> &mut Call {
        self.sizes(&[0])
    }

    /// A pointer to dimensions and strides.
    pub fn info(&mut self, parts: &[&[usize]]) -> &mut Call {
        self.bytes(parts.concat().iter().flat_map(|&size| (size as u64).to_le_bytes()).collect())
    }

    pub fn bytes(&mut self, bytes: Vec<u8>) -> &mut Call {
        self.push(Argument::Input(bytes))
    }

    pub fn input(&mut self, element: Element, count: usize, values: Values) -> &mut Call {
        let bytes = self.values(element, count, values);
        self.bytes(bytes)
    }

    /// It starts the same for every seed, so a difference afterwards came from the inputs.
    pub fn output(&mut self, element: Element, count: usize) -> &mut Call {
        self.element = element;
        self.push(Argument::Output((0..count).flat_map(|index| element.encode((index % 3) as f64)).collect()))
    }

    fn values(&mut self, element: Element, count: usize, values: Values) -> Vec<u8> {
        let random = &mut self.random;
        let mut next = || match values {
            Values::Between(low, high) => element.encode(random.between(low, high)),
            Values::Repeating => element.encode(random.choose(&[0.0, 0.0, 1.0, 2.0, -1.0, 2.5, f64::NAN])),
            _ if !element.is_float() => random.bits().to_le_bytes()[..element.size()].to_vec(),
            Values::Awkward if random.below(8) == 0 => {
                element.encode(random.choose(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, 1.5, -2.5]))
            }
            _ => element.encode(random.between(-4.0, 4.0)),
        };
        (0..count).flat_map(|_| next()).collect()
    }

    pub fn run(&self, machine: &mut dyn Machine, kernel: &str) -> Result<Outcome> {
        let pass = |argument: &Argument| match argument {
            Argument::Scalar(bytes) => Ok(bytes.clone()),
            Argument::Input(bytes) | Argument::Output(bytes) => machine.allocate(bytes),
        };
        let passed = self.arguments.iter().map(pass).collect::<Result<Vec<_>>>()?;
        machine.launch(kernel, self.launch, &passed)?;
        let mut outcome = Outcome { inputs: Vec::new(), output: Vec::new() };
        for (argument, buffer) in self.arguments.iter().zip(&passed) {
            match argument {
                Argument::Scalar(_) => {}
                Argument::Input(_) => outcome.inputs.push(machine.read(buffer)?),
                Argument::Output(_) => outcome.output.extend(machine.read(buffer)?),
            }
        }
        Ok(outcome)
    }

    pub fn compare(&self, expected: &Outcome, found: &Outcome) -> Result<()> {
        ensure!(expected.inputs == found.inputs, "an input buffer was changed");
        let (element, size) = (self.element, self.element.size());
        for (index, (theirs, ours)) in expected.output.chunks(size).zip(found.output.chunks(size)).enumerate() {
            let (expected, found) = (element.decode(theirs), element.decode(ours));
            if theirs == ours || (expected.is_nan() && found.is_nan()) {
                continue;
            }
            let (limit, scale) = self.tolerance.filter(|_| element.is_float()).unwrap_or((-1.0, 0.0));
            let ulps = (found - expected).abs() / element.ulp(expected.abs().max(scale));
            ensure!(ulps <= limit, "output[{index}] is {found:?} and nvcc's is {expected:?}, {ulps} ulp apart");
        }
        Ok(())
    }
}
