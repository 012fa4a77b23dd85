//! Reads the text form, a line at a time. A `;` outside a string starts a comment.

use std::collections::VecDeque;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use ptxlens_source::Site;
use rustc_hash::FxHashMap;

use crate::{
    Access, Asm, AsmInput, AsmOutput, AsmSyntax, Atomic, AtomicOp, Attributes, BinaryOp, Block, Bulk, CacheHint, Call,
    CastOp, Condition, Constraint, Edge, Exit, Function, GlobalRef, Inline, Inst, Loc, Op, Param, Scope, Signature,
    Slot, SlotData, Space, Symbol, Terminator, Type, UnaryOp, Unroll, Value, Variable, scalar,
};

/// The functions in `text`. Their symbols are [`Symbol::external`] ones.
pub fn parse(text: &str) -> Result<Vec<Function>, String> {
    let mut functions = Vec::new();
    let mut open: Option<Reader> = None;
    for (number, source) in (1..).zip(text.lines()) {
        let mut line = Line::new(source);
        let understood = match &mut open {
            _ if line.words.is_empty() => Some(()),
            Some(_) if line.eat("}") => open.take().map(|reader| functions.push(reader.function)),
            Some(reader) => reader.line(&mut line),
            None => header(&mut line).map(|function| {
                open = Some(Reader { block: function.entry(), function, names: FxHashMap::default() });
            }),
        };
        if understood.is_none() || !line.words.is_empty() {
            return Err(format!("line {number}: cannot read `{}`", source.trim()));
        }
    }
    if open.is_some() { Err("the last function is not closed".into()) } else { Ok(functions) }
}

struct Line {
    /// Commas are dropped, and a string keeps only its opening quote.
    words: VecDeque<String>,
}

impl Line {
    fn new(source: &str) -> Self {
        let mut words = VecDeque::new();
        let mut chars = source.chars().peekable();
        while let Some(first) = chars.next() {
            let mut word = String::from(first);
            match first {
                ';' => break,
                ' ' | '\t' | ',' => continue,
                '(' | ')' => {}
                '"' => {
                    while let Some(c) = chars.next().filter(|&c| c != '"') {
                        word.extend(if c == '\\' {
                            chars.next().map(|c| if c == 'n' { '\n' } else { c })
                        } else {
                            Some(c)
                        });
                    }
                }
                _ => word.extend(std::iter::from_fn(|| chars.next_if(|&c| !" \t,();".contains(c)))),
            }
            words.push_back(word);
        }
        Self { words }
    }

    fn next(&mut self) -> Option<String> {
        self.words.pop_front()
    }

    fn eat(&mut self, word: &str) -> bool {
        self.words.pop_front_if(|first| first == word).is_some()
    }

    fn symbol(&mut self) -> Option<Symbol> {
        self.words.pop_front_if(|word| word.starts_with('@')).map(|word| Symbol::external(&word[1..]))
    }

    /// The words between parentheses, if there are any here.
    fn list(&mut self) -> Vec<String> {
        if self.eat("(") { std::iter::from_fn(|| self.next().filter(|word| word != ")")).collect() } else { Vec::new() }
    }

    fn signature(&mut self) -> Option<Signature> {
        let params = self.list().iter().map(|word| param(Dotted(word))).collect::<Option<_>>()?;
        let result = if self.eat("->") { Some(param(Dotted(&self.next()?))?) } else { None };
        Some(Signature { params, result })
    }
}

/// A word of parts joined by dots.
#[derive(Clone, Copy)]
struct Dotted<'a>(&'a str);

impl Dotted<'_> {
    fn has(self, flag: &str) -> bool {
        self.0.split('.').any(|part| part == flag)
    }

    fn find<T>(self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        self.0.split('.').find_map(read)
    }

    fn number(self, prefix: &str) -> Option<u32> {
        self.find(|part| part.strip_prefix(prefix)?.parse().ok())
    }
}

fn param(word: Dotted<'_>) -> Option<Param> {
    Some(match word.find(Type::from_name) {
        Some(ty) => Param::Scalar { ty, signed: word.has("signed"), restrict: word.has("restrict") },
        None => {
            Param::Bytes { size: word.number("size")?, align: word.number("align")?, grid_constant: word.has("grid") }
        }
    })
}

fn header(line: &mut Line) -> Option<Function> {
    let kind = line.next()?;
    let inline = Dotted(&kind).find(Inline::from_name).unwrap_or(Inline::Default);
    let attributes = Attributes { kernel: Dotted(&kind).has("kernel"), inline, ..Attributes::default() };
    let function = Function::new(line.symbol()?, line.signature()?, attributes, Site::none());
    line.eat("{").then_some(function)
}

fn asm(flags: Dotted<'_>, line: &mut Line) -> Option<Asm> {
    let mut asm = Asm::new(line.next()?.strip_prefix('"')?, Vec::new(), Vec::new());
    (asm.volatile, asm.clobbers_memory) = (flags.has("volatile"), flags.has("memory"));
    if flags.has("verbatim") {
        asm = asm.with_syntax(AsmSyntax::Verbatim);
    }
    for word in line.list() {
        if let Some(letters) = word.strip_prefix(['=', '+']) {
            asm.outputs
                .push(AsmOutput { register: Constraint::parse(letters)?.register()?, read: word.starts_with('+') });
        } else {
            let tied = word.parse().ok().map(AsmInput::Tied);
            asm.inputs.push(tied.or_else(|| Constraint::parse(&word).map(AsmInput::Operand))?);
        }
    }
    Some(asm)
}

fn operation(word: &str, line: &mut Line) -> Option<Op> {
    let (name, rest) = word.split_once('.').unwrap_or((word, ""));
    let parts = Dotted(rest);
    let (space, volatile, signed) = (parts.find(Space::from_name), parts.has("volatile"), parts.has("signed"));
    let access = || {
        let (ty, align) = (parts.find(Type::from_name)?, parts.number("align")?);
        let lanes = parts.number("x").unwrap_or(1) as u8;
        let (hint, untyped) = (parts.find(CacheHint::from_name), parts.has("untyped"));
        Some(Access { ty, lanes, align, volatile, hint, signed, untyped, space })
    };
    let bulk = || Some(Bulk { size: parts.number("size")?, align: parts.number("align")?, volatile });
    let variable = || parts.number("var").map(|index| Variable::new(index as usize));
    Some(match name {
        "fma" => Op::Fma,
        "cmp" => Op::Compare(Condition::from_name(rest)?),
        "select" => Op::Select,
        "ptradd" => Op::PtrAdd,
        "tospace" => Op::ToSpace(space?),
        "fromspace" => Op::FromSpace(space?),
        "isspace" => Op::IsSpace(space?),
        "sreg" => Op::SpecialRegister(rest.into()),
        "load" => Op::Load(access()?),
        "store" => Op::Store(access()?),
        "copy" => Op::Copy(bulk()?),
        "zero" => Op::Zero(bulk()?),
        "atomic" => Op::Atomic(Atomic {
            op: parts.find(AtomicOp::from_name)?,
            signed,
            scope: parts.find(Scope::from_name)?,
            space,
        }),
        "call" => Op::Call(Arc::new(Call {
            callee: line.symbol(),
            signature: line.signature()?,
            in_pieces: rest == "pieces",
        })),
        "asm" => Op::Asm(Arc::new(asm(parts, line)?)),
        "result" => Op::Result(rest.parse().ok()?),
        "trap" => Op::Trap,
        "get" => Op::Get(variable()?),
        "set" => Op::Set(variable()?),
        _ => (BinaryOp::from_name(name).map(|op| Op::Binary { op, no_wrap: parts.has("nowrap") }))
            .or(UnaryOp::from_name(name).map(Op::Unary))
            .or(CastOp::from_name(name).map(Op::Cast))?,
    })
}

fn constant(text: &str, ty: Type) -> Option<Op> {
    let bits = match text.strip_prefix("0x") {
        _ if text == "undef" => return Some(Op::Undef),
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None if ty.is_float() => scalar::from_float(ty, text.parse().ok()?),
        None => text.parse::<i64>().ok()? as u64,
    };
    Some(Op::Const(bits & ty.mask()))
}

struct Reader {
    function: Function,
    block: Block,
    names: FxHashMap<String, Value>,
}

impl Reader {
    fn line(&mut self, line: &mut Line) -> Option<()> {
        let first = line.next()?;
        if first.starts_with("block") {
            return self.block_header(&first, line);
        }
        let (name, word) = if line.eat("=") { (Some(first), line.next()?) } else { (None, first) };
        let exit = match (name.as_deref(), word.as_str()) {
            (Some(name), word) if name.starts_with("slot") => {
                let (size, align) = (Dotted(word).number("size")?, Dotted(word).number("align")?);
                self.function.slots.push(SlotData { size, align, name: name.into(), site: Site::none() });
                return Some(());
            }
            (Some(name), word) if name.starts_with("var") => {
                self.function.variables.push(Type::from_name(word)?);
                return Some(());
            }
            (None, "jump") => Exit::Jump,
            (None, "branch") => Exit::Branch,
            (None, "switch") => Exit::Switch(line.list().iter().map(|case| case.parse().ok()).collect::<Option<_>>()?),
            (None, "return") => Exit::Return,
            (None, "unreachable") => Exit::Unreachable,
            (name, word) => {
                let op = operation(word, line)?;
                let args: Vec<_> = line.words.drain(..).map(|word| self.operand(&word)).collect::<Option<_>>()?;
                let value = match name {
                    Some(name) => self.define(name, op, &args)?,
                    None => self.function.create(op, None, &args, Loc::FUNCTION),
                };
                self.function.blocks[self.block].insts.push(value);
                return Some(());
            }
        };
        self.terminator(exit, line)
    }

    fn block_header(&mut self, label: &str, line: &mut Line) -> Option<()> {
        self.block = self.block_named(label.trim_end_matches(':'))?;
        for name in line.list() {
            let param = self.define(&name, Op::BlockParam, &[])?;
            self.function.blocks[self.block].params.push(param);
        }
        line.eat(":");
        self.function.blocks[self.block].unroll = match line.next().as_deref() {
            None => None,
            Some("unroll") => Some(Unroll::Full),
            Some("unroll.never") => Some(Unroll::Never),
            Some(word) => Some(Unroll::Count(word.strip_prefix("unroll.")?.parse().ok()?)),
        };
        Some(())
    }

    fn terminator(&mut self, exit: Exit, line: &mut Line) -> Option<()> {
        let mut terminator = Terminator { exit, ..Terminator::unreachable() };
        while let Some(word) = line.next() {
            match self.block_named(&word) {
                Some(to) => {
                    let args = line.list().iter().map(|arg| self.operand(arg)).collect::<Option<_>>()?;
                    terminator.edges.push(Edge { to, args });
                }
                None => terminator.value = Some(self.operand(&word)?),
            }
        }
        self.function.blocks[self.block].terminator = terminator;
        Some(())
    }

    fn block_named(&mut self, word: &str) -> Option<Block> {
        let index = usize::from(word.strip_prefix("block")?.parse::<u16>().ok()?);
        while self.function.blocks.len() <= index {
            self.function.add_block();
        }
        Some(Block::new(index))
    }

    /// A value may be used before the line that defines it.
    fn value_named(&mut self, name: &str) -> Value {
        *self.names.entry(name.into()).or_insert_with(|| self.function.create(Op::BlockParam, None, &[], Loc::FUNCTION))
    }

    fn define(&mut self, word: &str, op: Op, args: &[Value]) -> Option<Value> {
        let (name, ty) = match word.split_once(':') {
            Some((name, ty)) => (name, Some(Type::from_name(ty)?)),
            None => (word, None),
        };
        let value = self.value_named(name);
        self.function.values[value] = Inst { op, ty, args: args.into(), loc: Loc::FUNCTION };
        Some(value)
    }

    fn operand(&mut self, word: &str) -> Option<Value> {
        let (op, ty) = match (word.strip_prefix('@'), word.split_once(':')) {
            (Some(name), None) => (Op::FunctionAddress(Arc::new(Symbol::external(name))), Type::Ptr),
            (Some(_), Some((name, place))) => {
                let (space, align) = (Dotted(place).find(Space::from_name)?, Dotted(place).number("align")?);
                (
                    Op::GlobalAddress(Arc::new(GlobalRef { symbol: Symbol::external(&name[1..]), space, align })),
                    Type::Ptr,
                )
            }
            (None, Some((text, ty))) => {
                let ty = Type::from_name(ty)?;
                (constant(text, ty)?, ty)
            }
            _ => match (Dotted(word).number("arg"), Dotted(word).number("slot")) {
                (Some(index), _) => (Op::Param(index), self.function.signature.argument_types().nth(index as usize)?),
                (_, Some(index)) => (Op::SlotAddress(Slot::new(index as usize)), Type::Ptr),
                _ => return Some(self.value_named(word)),
            },
        };
        Some(self.function.floating(op, ty))
    }
}
