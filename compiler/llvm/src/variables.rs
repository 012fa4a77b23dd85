//! Global variables, and the bytes and addresses that their initialisers stand for.

use std::sync::Arc;

use ptxlens_ir::{BinaryOp, Global, GlobalRef, Initializer, LoweredGlobal, Relocation, RelocationTarget, Space};
use ptxlens_source::{Code, Db, Finding, Name, Site, SourceFile};

use crate::faults::{Outcome, fail, unsupported, with_replacement};
use crate::module::{aliasee, header, symbol};
use crate::outline::ItemId;
use crate::parse::Parser;
use crate::tree::{Conversion, Declared, Expression, Header, Operand, Operation};
use crate::types::space_of;

/// The most bytes of a variable that are written out.
const MAX_INITIALIZED: u64 = 1 << 28;

/// `None` for a function. A variable in the generic address space lives in global memory.
pub fn reference(db: &dyn Db, file: SourceFile, header: &Header, at: Site) -> Outcome<Option<GlobalRef>> {
    let Declared::Variable { align, .. } = header.what else { return Ok(None) };
    match space_of(header.address_space.max(1)) {
        None | Some(Space::Param) => unsupported(at, format!("a variable in address space {}", header.address_space)),
        Some(space) => Ok(Some(GlobalRef { symbol: symbol(db, file, header.name, header.linkage), space, align })),
    }
}

#[salsa::tracked]
pub fn lowered_variable(db: &dyn Db, file: SourceFile, name: Name) -> Arc<LoweredGlobal> {
    Arc::new(match variable(db, file, name) {
        Ok(global) => LoweredGlobal { global: global.map(Arc::new), findings: Vec::new() },
        Err(fault) => LoweredGlobal { global: None, findings: vec![*fault] },
    })
}

fn variable(db: &dyn Db, file: SourceFile, name: Name) -> Outcome<Option<Global>> {
    let Some(header) = header(db, file, name).clone().transpose()? else { return Ok(None) };
    let (
        &Declared::Variable { ty, is_defined, is_read_only, is_managed, .. },
        Some(GlobalRef { symbol, space, align }),
    ) = (&header.what, reference(db, file, &header, header.at)?)
    else {
        return Ok(None);
    };
    if ty.size >= 1 << 48 {
        return fail(Code::UnsupportedLimit, header.at, format!("`{name}` is larger than any memory"));
    }
    if is_managed && space != Space::Global {
        return fail(
            Code::TypeInvalid,
            header.at,
            format!("a variable in `.{}` memory cannot be managed", space.name()),
        );
    }
    let mut image = Image { db, file, initializer: Initializer::default() };
    if is_defined {
        let value = Parser::new(db, file, ItemId::named(name)).initializer(&header)?;
        image.write(0, &value)?;
        if matches!(space, Space::Shared | Space::Local) && image.initializer != Initializer::default() {
            let message = format!("`.{}` memory cannot be initialised", space.name());
            return Err(with_replacement(
                Finding::new(Code::SpaceSharedInitializer, value.at, message),
                value.at,
                "undef",
            )
            .into());
        }
    }
    let initializer = Some(image.initializer).filter(|initializer| *initializer != Initializer::default());
    let (site, linkage, read_only) =
        (header.at, header.linkage, is_read_only && matches!(space, Space::Global | Space::Constant));
    Ok(Some(Global { symbol, site, space, size: ty.size, align, linkage, managed: is_managed, read_only, initializer }))
}

/// A constant of at most 64 bits.
#[derive(Clone, Copy)]
struct Word {
    /// With the address space that it is an offset in.
    base: Option<(RelocationTarget, u32)>,
    number: u64,
}

struct Image<'db> {
    db: &'db dyn Db,
    file: SourceFile,
    initializer: Initializer,
}

impl Image<'_> {
    /// `offset` counts bits, since the lanes of a vector need not fill bytes.
    fn write(&mut self, offset: u64, operand: &Operand) -> Outcome<()> {
        let (ty, at) = (operand.ty, operand.at);
        let lane_bits = ty.lanes().and(ty.lane().bits());
        let place = |index: u64| {
            offset + lane_bits.map_or_else(|| 8 * ty.member(index).map_or(0, |member| member.1), |bits| bits * index)
        };
        match &operand.value {
            Expression::Zero | Expression::Undefined => Ok(()),
            Expression::Bits(words) => self.write_bytes(offset, words.iter().flat_map(|word| word.to_le_bytes()), at),
            Expression::Bytes(bytes) => self.write_bytes(offset, bytes.iter().copied(), at),
            Expression::Members(members) => {
                (0..).zip(members).try_for_each(|(index, member)| self.write(place(index), member))
            }
            Expression::Splat(lane) => {
                crate::lower::check_type(ty, at)?;
                (0..ty.scalars).try_for_each(|index| self.write(place(index), lane))
            }
            _ => match self.word(operand)? {
                Word { base: None, number } => self.write_bytes(offset, number.to_le_bytes(), at),
                Word { base: Some((RelocationTarget::Global(global), _)), .. }
                    if matches!(global.space, Space::Shared | Space::Local) =>
                {
                    let message =
                        format!("an address in `.{}` memory is not known until a kernel runs", global.space.name());
                    fail(Code::TypeNotConstant, at, message)
                }
                Word { base: Some((target, 0 | 1)), number } => {
                    self.check_offset(offset / 8, at)?;
                    self.initializer.relocations.push(Relocation { offset: offset / 8, target, addend: number as i64 });
                    Ok(())
                }
                Word { base: Some((_, space)), .. } => {
                    unsupported(at, format!("an initialiser that points into address space {space}"))
                }
            },
        }
    }

    fn check_offset(&self, offset: u64, at: Site) -> Outcome<()> {
        match offset {
            ..MAX_INITIALIZED => Ok(()),
            _ => fail(Code::UnsupportedLimit, at, format!("an initialiser has more than {MAX_INITIALIZED} bytes")),
        }
    }

    fn write_bytes(&mut self, offset: u64, bytes: impl IntoIterator<Item = u8>, at: Site) -> Outcome<()> {
        for (index, byte) in (offset / 8..).zip(bytes) {
            for (index, part) in
                (index..).zip((u16::from(byte) << (offset % 8)).to_le_bytes()).filter(|part| part.1 != 0)
            {
                self.check_offset(index, at)?;
                let image = &mut self.initializer.bytes;
                image.resize(image.len().max(index as usize + 1), 0);
                image[index as usize] |= part;
            }
        }
        Ok(())
    }

    fn word(&self, operand: &Operand) -> Outcome<Word> {
        let refuse = || unsupported(operand.at, "this expression in an initialiser");
        let Some(bits) = operand.ty.bits().filter(|&bits| bits <= 64 && operand.ty.lanes().is_none()) else {
            return refuse();
        };
        let plain = |number| Word { base: None, number };
        let word = match &operand.value {
            Expression::Bits(words) => plain(words[0]),
            Expression::Global(named) => {
                let header = aliasee(self.db, self.file, named)?;
                let function = || RelocationTarget::Function(symbol(self.db, self.file, header.name, header.linkage));
                let target =
                    reference(self.db, self.file, &header, operand.at)?.map_or_else(function, RelocationTarget::Global);
                Word { base: Some((target, header.address_space)), number: 0 }
            }
            Expression::Computed(operation) => match &**operation {
                Operation::Convert(Conversion::Bits | Conversion::Resize { signed: false }, inner) => {
                    self.word(inner)?
                }
                Operation::Convert(Conversion::Space, inner) => match (self.word(inner)?, operand.ty.address_space()) {
                    (Word { base: Some((target, _)), number }, Some(space)) => {
                        Word { base: Some((target, space)), number }
                    }
                    (word @ Word { number: 0, .. }, _) => word,
                    _ => return refuse(),
                },
                Operation::Address { base, offset, steps } if steps.is_empty() => {
                    let base = self.word(base)?;
                    Word { number: base.number.wrapping_add_signed(*offset), ..base }
                }
                Operation::Binary { op, operands: [left, right], .. } => {
                    match (op, self.word(left)?, self.word(right)?) {
                        (BinaryOp::Add, x, y) if x.base.and(y.base).is_none() => {
                            Word { base: x.base.or(y.base), number: x.number.wrapping_add(y.number) }
                        }
                        (BinaryOp::Sub, x, y) if y.base.is_none() || x.base == y.base => {
                            Word { base: x.base.xor(y.base), number: x.number.wrapping_sub(y.number) }
                        }
                        (BinaryOp::Xor, x, y) if x.base.or(y.base).is_none() => plain(x.number ^ y.number),
                        (BinaryOp::Mul, x, y) if x.base.or(y.base).is_none() => plain(x.number.wrapping_mul(y.number)),
                        _ => return refuse(),
                    }
                }
                _ => return refuse(),
            },
            _ => plain(0),
        };
        if word.base.is_some() && bits < 64 {
            refuse()
        } else {
            Ok(Word { number: word.number & u64::MAX >> (64 - bits), ..word })
        }
    }
}
