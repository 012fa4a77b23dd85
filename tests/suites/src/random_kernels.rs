//! Random CUDA kernels whose behaviour is fully defined, so that every compiler must give the same bytes.
//!
//! Signed arithmetic that could overflow is done unsigned, divisors and shift counts are bounded, and indices wrap. A
//! thread writes only its own part of shared and global memory. Floats are never fused, and a NaN is never recorded.

use std::fmt::Write;

use crate::values::Random;

/// Each takes `(const unsigned *__restrict__ in, unsigned long long *out, unsigned *scratch)`.
pub const THREADS: u32 = 8;
pub const INPUTS: usize = 256;
pub const OUTPUTS: usize = 32 * THREADS as usize;
pub const SCRATCH: usize = 16 * THREADS as usize;

const PRELUDE: &str = r#"
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64; typedef long long i64;
struct Mixed { u8 tag; u16 half; u32 words[2]; u64 wide; };
struct __align__(16) Quad { u32 a, b, c, d; };
__constant__ u32 table[16] = {3, 1, 4, 1, 5, 9, 2, 6, 0x80000000, 0xffffffff, 77, 1000, 65536, 12345678, 0, 7};
template <class T> __device__ T quotient(T a, T b) { return b == 0 || b == T(-1) ? a : a / b; }
template <class T> __device__ T rest(T a, T b) { return b == 0 || b == T(-1) ? a : a % b; }
__device__ int whole(double x) { return x > -1e9 && x < 1e9 ? int(x) : 7; }
__device__ u64 bits(double x) { return x == x ? __double_as_longlong(x) : 1; }
__device__ u32 swap_in(u32 *place, u32 value) { u32 old = *place; *place = value; return old; }
__device__ __noinline__ Mixed stirred(Mixed m, u32 by) { m.words[by & 1] += m.tag; m.wide ^= by; m.half *= 3u; return m; }
__device__ __noinline__ u32 bumped(u32 *place) { return *place += 5; }
"#;

const START: &str = "
  __shared__ __align__(16) u32 pool[8 * 16];
  const u32 t = threadIdx.x;
  __align__(16) u32 own[16];
  u32 *shared = pool + t * 16, *global = scratch + t * 16, *p = own;
  for (int i = 0; i < 16; i++) own[i] = in[t + i], shared[i] = in[t * 3 + i + 40];
  u32 u0 = in[t], u1 = in[t + 8] & 255, u2 = t; u64 w0 = u64(in[t + 16]) << 32 | in[t + 24], w1 = in[t + 32];
  u16 h0 = in[t + 50]; u8 b0 = in[t + 60]; float f0 = int(in[t + 70]) / 65536.0f, f1 = t; double d0 = int(in[t + 80]) / 3.0;
  Mixed m = {u8(u0), u16(u1), {u2, 9}, w0}; u32 few[4] = {u0, 1, u2, 3};
";

const END: &str = "
  out += t * 32;
  for (int i = 0; i < 16; i++) out[i] = u64(own[i]) << 32 | shared[i];
  const u64 all[] = {u0, u1, u2, w0, w1, h0, b0, bits(f0), bits(f1), bits(d0), m.tag, m.half, m.words[0], m.words[1], m.wide,
                     few[0] + 3ull * few[1] + 5ull * few[2] + 7ull * few[3] + *p};
  for (int i = 0; i < 16; i++) out[16 + i] = all[i];
}
";

const ARRAYS: &[&str] = &["own", "shared", "global", "p"];
const COMPARISONS: &[&str] = &["<", "<=", ">", ">=", "==", "!="];

/// A file with a kernel `k{seed}` for each seed.
pub fn source(seeds: std::ops::Range<u64>) -> String {
    let mut text = PRELUDE.to_owned();
    for seed in seeds {
        let mut writer = Writer { random: Random(seed), counters: 0 };
        let body = writer.block(3, 12);
        let head = "(const u32 *__restrict__ in, u64 *out, u32 *scratch)";
        _ = write!(text, "\nextern \"C\" __global__ void k{seed}{head} {{{START}{body}{END}");
    }
    text
}

struct Writer {
    random: Random,
    /// The loop counters in scope, which are `i0` and up.
    counters: u64,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.random.choose(choices)
    }

    /// Small numbers, those near powers of two, and any others.
    fn number(&mut self, bits: u64) -> u64 {
        let number = match self.random.below(4) {
            0 | 1 => self.random.below(20),
            2 => (1u64 << self.random.below(bits)).wrapping_add(self.random.below(3)).wrapping_sub(1),
            _ => self.random.bits() >> self.random.below(bits),
        };
        number & u64::MAX >> (64 - bits)
    }

    fn element(&mut self, depth: u32) -> String {
        match self.random.below(7) {
            0 => format!("few[{} & 3]", self.integer("u32", depth)),
            1 => format!("m.words[{} & 1]", self.integer("u32", depth)),
            2 | 3 => format!("{}[{}]", self.pick(ARRAYS), self.random.below(4)),
            4 => format!(
                "((Quad *){})[{}].{}",
                self.pick(ARRAYS),
                self.random.below(2),
                self.pick(&["a", "b", "c", "d"])
            ),
            _ => format!("{}[{} & 15]", self.pick(ARRAYS), self.integer("u32", depth)),
        }
    }

    fn leaf(&mut self, ty: &str) -> String {
        let text = match self.random.below(10) {
            0 | 1 => format!("{}ull", self.number(if ty == "u32" { 32 } else { 64 })),
            2 | 3 if self.counters > 0 => format!("i{}", self.random.below(self.counters)),
            _ => self
                .pick(&["u0", "u1", "u2", "w0", "w1", "h0", "b0", "t", "int(u0)", "m.tag", "m.half", "m.wide"])
                .into(),
        };
        format!("{ty}({text})")
    }

    /// Of type `u32` or `u64`, with no side effect.
    fn integer(&mut self, ty: &'static str, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let (signed, width) = if ty == "u32" { ("int", 32) } else { ("i64", 64) };
        let (a, either) = (self.integer(ty, depth), self.pick(&[ty, signed]));
        let text = match self.random.below(15) {
            0..=3 => {
                format!("{a} {} {}", self.pick(&["+", "-", "*", "&", "|", "^", "+", "*"]), self.integer(ty, depth))
            }
            4 => format!("{} ({} & {})", self.shift(&a, signed), self.integer("u32", depth), width - 1),
            5 => format!("{} {}", self.shift(&a, signed), self.random.below(width)),
            6 | 7 => {
                let (function, sign) = (self.pick(&["quotient", "rest"]), self.pick(&["", "", "-"]));
                format!("{function}<{either}>({a}, {sign}{}ull)", self.number(width))
            }
            8 => format!("{}<{either}>({a}, {})", self.pick(&["quotient", "rest"]), self.integer(ty, depth)),
            9 => format!("{} ? {a} : {}", self.condition(depth), self.integer(ty, depth)),
            10 => format!("({}){a}", self.pick(&["u8", "signed char", "u16", "short", "int", "u32"])),
            11 => format!("{}({either}({a}), {either}({}))", self.pick(&["min", "max"]), self.integer(ty, depth)),
            12 => self.element(depth),
            13 => format!("{}[{a} & 15]", self.pick(&["in", "table", "(in + t)"])),
            _ => format!("whole({})", self.real(depth)),
        };
        format!("{ty}({text})")
    }

    fn shift(&mut self, shifted: &str, signed: &str) -> String {
        match self.random.below(3) {
            0 => format!("{signed}({shifted}) >>"),
            1 => format!("{shifted} >>"),
            _ => format!("{shifted} <<"),
        }
    }

    fn real(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self
                .pick(&["f0", "f1", "f0", "d0", "2.0f", "0.3f", "1.0f", "0.25", "(float)u1", "(float)(int)u0"])
                .into();
        };
        let a = self.real(depth);
        match self.random.below(8) {
            0..=3 => format!("({a} {} {})", self.pick(&["+", "-", "*", "/"]), self.real(depth)),
            4 => format!("{}({a})", self.pick(&["-", "fabs", "floor", "(float)", "(double)"])),
            5 => format!("({} ? {a} : {})", self.condition(depth), self.real(depth)),
            6 => format!("({})(int){}", self.pick(&["float", "double"]), self.integer("u32", depth)),
            _ => a,
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (ty, comparison) = (self.pick(&["u32", "u32", "u64"]), self.pick(COMPARISONS));
        match self.random.below(7) {
            0 if depth > 0 => {
                format!("({} {} {})", self.condition(depth - 1), self.pick(&["&&", "||"]), self.condition(depth - 1))
            }
            1 => format!("({} {comparison} {})", self.real(depth), self.real(depth)),
            2 => format!("(int({}) {comparison} int({}))", self.integer(ty, depth), self.integer(ty, 0)),
            3 => format!("({} & {})", self.integer(ty, depth), 1 << self.random.below(5)),
            _ => format!("({} {comparison} {})", self.integer(ty, depth), self.integer(ty, depth)),
        }
    }

    fn block(&mut self, depth: u32, most: u64) -> String {
        (0..=self.random.below(most)).map(|_| format!("  {}\n", self.statement(depth))).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let assign = self.pick(&["=", "+=", "^=", "-="]);
        match self.random.below(if depth == 0 { 12 } else { 19 }) {
            0..=2 => format!(
                "{} {assign} {};",
                self.pick(&["u0", "u1", "u2", "h0", "b0", "m.tag", "m.half"]),
                self.integer("u32", 3)
            ),
            3 | 4 => format!("{} {assign} {};", self.pick(&["w0", "w1", "m.wide"]), self.integer("u64", 3)),
            5 | 6 => format!("{{ const u32 value = {}; {} {assign} value; }}", self.integer("u32", 2), self.element(1)),
            7 => format!("{} = {};", self.pick(&["f0", "f1", "d0"]), self.real(3)),
            8 => format!("p = {} ? {} : {};", self.condition(1), self.pick(ARRAYS), self.pick(ARRAYS)),
            9 => self.quad(),
            10 => match self.random.below(3) {
                0 => format!("m = stirred(m, {});", self.integer("u32", 1)),
                1 => format!("u1 = bumped(&{});", self.element(0)),
                _ => format!("u2 = swap_in(&{}, {});", self.element(0), self.integer("u32", 1)),
            },
            11 if self.counters > 0 => format!("if {} {};", self.condition(1), self.pick(&["break", "continue"])),
            11 => format!("u0 += in[t + {}];", self.random.below(200)),
            12 | 13 => format!(
                "if {} {{\n{}  }} else {{\n{}  }}",
                self.condition(2),
                self.block(depth - 1, 3),
                self.block(depth - 1, 2)
            ),
            14 => {
                let (value, [a, b, c]) = (self.integer("u32", 1), [(); 3].map(|()| self.block(depth - 1, 2)));
                format!("switch ({value} % 5) {{\n  case 0: {a} break;\n  case 1: case 3: {b}  default: {c}  }}")
            }
            _ => self.counted_loop(depth - 1),
        }
    }

    /// Neighbouring words in any order, which may be joined into vectors.
    fn quad(&mut self) -> String {
        let (to, from) = (self.pick(ARRAYS), self.pick(ARRAYS));
        let mut text = format!(
            "{{ Quad &x = ((Quad *){to})[{}], &y = ((Quad *){from})[{}];",
            self.random.below(2),
            self.random.below(2)
        );
        let (first, is_copy) = (self.random.below(4), self.random.below(3) == 0);
        for field in (0..2 + self.random.below(4)).map(|index| ["a", "b", "c", "d"][((first + index) % 4) as usize]) {
            _ = match (is_copy, first % 2) {
                (true, _) => write!(text, " x.{field} = y.{field} + 1;"),
                (false, 0) => write!(text, " u0 = u0 * 3 + y.{field};"),
                _ => write!(text, " x.{field} = {};", self.integer("u32", 1)),
            };
        }
        text + " }"
    }

    fn counted_loop(&mut self, depth: u32) -> String {
        let (ty, index) = (self.pick(&["int", "int", "u32", "u64", "i64"]), self.counters);
        // Some count up to the end of their type's range.
        let base = match (ty, self.random.below(4)) {
            ("int", 0) => "0x7fffffff - 24",
            ("u32", 0) => "0xffffffffu - 24",
            ("int" | "i64", 1) => "-9",
            _ => "0",
        };
        let mut bound = |mask: u64| match self.random.below(3) {
            0 => self.random.below(mask).to_string(),
            _ => format!("{ty}({} & {mask})", self.integer("u32", 1)),
        };
        let (start, end, step) = (bound(3), bound(15), self.pick(&["1", "1", "2", "3", "(t & 3) + 1"]));
        let pragma = self.pick(&["", "", "", "\n#pragma unroll\n", "\n#pragma unroll 3\n", "\n#pragma unroll 1\n"]);
        let test = self.pick(&["<", "<", "<="]);
        self.counters += 1;
        let body = match self.random.below(3) {
            0 => format!("w1 = w1 * 3 + {}[i{index} & 15] + i{index} * w0; ", self.pick(&["in", "shared", "global"])),
            1 => self.block(0, 2),
            _ => self.block(depth, 3),
        };
        self.counters -= 1;
        let head = format!(
            "{ty} i{index} = {base} + {start}, end = {base} + {end}; i{index} {test} end; i{index} += {ty}({step})"
        );
        format!("{pragma}  for ({head}) {{\n{body}  }}")
    }
}
