//! The instructions that only compute. As constant expressions, they have their operands in parentheses.

use ptxlens_ir::{BinaryOp, Condition};
use ptxlens_source::{Code, Finding, Site};

use super::{Parser, is_among};
use crate::faults::{Outcome, invalid, mismatch, with_replacement};
use crate::lex::Kind;
use crate::tree::{Conversion, Expression, Operand, Operation};
use crate::types::{Shape, Type};

const ARITHMETIC: &str = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem";
const CONVERSIONS: &str =
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast";
const OTHERS: &str =
    "fneg icmp fcmp select freeze getelementptr extractvalue insertvalue extractelement insertelement shufflevector";
pub(super) const OPERATIONS: [&str; 3] = [ARITHMETIC, CONVERSIONS, OTHERS];
pub(super) const FAST_MATH: &str = "fast nnan ninf nsz arcp contract afn reassoc";
const INTEGER_TESTS: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_TESTS: &str = "oeq one olt ole ogt oge ueq une ult ule ugt uge ord uno true false";

pub(super) fn is_operation(word: &str) -> bool {
    OPERATIONS.iter().any(|list| is_among(word, list))
}

fn flags_of(opcode: &str) -> &'static str {
    match opcode {
        "add" | "sub" | "mul" | "shl" | "trunc" => "nuw nsw",
        "udiv" | "sdiv" | "lshr" | "ashr" => "exact",
        "or" => "disjoint",
        "zext" | "uitofp" => "nneg",
        "icmp" => "samesign",
        "getelementptr" => "inbounds nuw nusw",
        "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "fcmp" | "select" | "fptrunc" | "fpext" => FAST_MATH,
        _ => "",
    }
}

/// The opcode being read.
#[derive(Clone, Copy)]
struct Opcode {
    word: &'static str,
    at: Site,
    is_constant: bool,
}

impl Opcode {
    /// `better` is the opcode that would take the type.
    fn refuse<T>(self, ty: Type, wanted: &str, better: Option<&str>) -> Outcome<T> {
        let message = format!("`{}` takes {wanted}, but not `{ty}`", self.word);
        let finding = Finding::new(Code::TypeMismatch, self.at, message);
        Err(better.into_iter().fold(finding, |finding, word| with_replacement(finding, self.at, word)).into())
    }
}

fn same_type(first: Type, other: &Operand) -> Outcome<()> {
    match other.ty == first {
        true => Ok(()),
        false => mismatch(other.at, format!("this is a `{}`, but `{first}` is wanted", other.ty)),
    }
}

impl Parser<'_> {
    /// Gives the type of the result too.
    pub(super) fn operation(&mut self, is_constant: bool) -> Outcome<(Operation, Type)> {
        let opcode = Opcode { at: self.here(), word: self.advance().text.as_str(), is_constant };
        let flags: Vec<&str> = std::iter::from_fn(|| self.eat_any(flags_of(opcode.word))).collect();
        let test = match opcode.word {
            "icmp" | "fcmp" => self.test(if opcode.word == "icmp" { INTEGER_TESTS } else { FLOAT_TESTS })?,
            _ => Err(false),
        };
        if is_constant {
            if self.eat("inrange") {
                self.skip_brackets()?;
            }
            self.expect("(")?;
        }
        let result = match opcode.word {
            word if is_among(word, ARITHMETIC) => self.arithmetic(opcode, &flags),
            word if is_among(word, CONVERSIONS) => self.conversion(opcode),
            "icmp" | "fcmp" => self.comparison(opcode, test),
            "getelementptr" => self.element_address(),
            "extractvalue" | "insertvalue" => self.aggregate_operation(opcode),
            "extractelement" | "insertelement" | "shufflevector" => self.vector_operation(opcode),
            "select" => self.select(),
            _ => match self.operand()? {
                operand @ Operand { ty, .. } if opcode.word == "freeze" => Ok((Operation::Freeze(operand), ty)),
                operand @ Operand { ty, .. } if ty.lane().is_float() => Ok((Operation::Negate(operand), ty)),
                Operand { ty, .. } => opcode.refuse(ty, "floats", None),
            },
        }?;
        if is_constant { self.expect(")").map(|()| result) } else { Ok(result) }
    }

    fn test(&mut self, list: &str) -> Outcome<Result<Condition, bool>> {
        let Some(word) = self.eat_any(list) else {
            return Err(self.unexpected(&format!("a condition ({})", list.replace(' ', ", "))));
        };
        let name = match word.split_at(1) {
            _ if list == INTEGER_TESTS => word.into(),
            ("o", "rd") => "fnum".into(),
            ("u", "no") => "fnan".into(),
            ("o", rest) => format!("f{rest}"),
            (_, rest) => format!("f{rest}u"),
        };
        Ok(Condition::from_name(&name).ok_or(word == "true"))
    }

    pub(super) fn next_operand(&mut self) -> Outcome<Operand> {
        self.expect(",")?;
        self.operand()
    }

    /// Two operands of one type, which an instruction writes once.
    fn pair(&mut self, opcode: Opcode) -> Outcome<[Operand; 2]> {
        let left = self.operand()?;
        self.expect(",")?;
        if !opcode.is_constant && self.peek().kind == Kind::Word && self.text() == left.ty.to_string() {
            let finding =
                Finding::new(Code::SyntaxUnexpected, self.here(), "the second operand has no type of its own");
            let edit = ptxlens_source::Edit { at: self.here(), text: String::new() };
            return Err(finding.with_fix("remove the type", [edit]).into());
        }
        let right = if opcode.is_constant { self.operand()? } else { self.value(left.ty)? };
        same_type(left.ty, &right).map(|()| [left, right])
    }

    fn arithmetic(&mut self, opcode: Opcode, flags: &[&str]) -> Outcome<(Operation, Type)> {
        let operands = self.pair(opcode)?;
        let (ty, word) = (operands[0].ty, opcode.word);
        let (is_float, has_twin) =
            (word.starts_with('f'), flags.is_empty() && is_among(word, "add sub mul fadd fsub fmul"));
        if is_float && !ty.lane().is_float() {
            return opcode.refuse(ty, "floats", (has_twin && ty.lane().is_int()).then(|| &word[1..]));
        }
        if !is_float && !ty.lane().is_int() {
            return opcode.refuse(
                ty,
                "integers",
                (has_twin && ty.lane().is_float()).then(|| format!("f{word}")).as_deref(),
            );
        }
        let op = match word {
            "lshr" => BinaryOp::UShr,
            "ashr" => BinaryOp::SShr,
            _ if let Some(op) = BinaryOp::from_name(word) => op,
            _ => return Ok((Operation::Remainder(operands), ty)),
        };
        let op = if flags.contains(&"contract") || flags.contains(&"fast") { op } else { op.strict() };
        Ok((Operation::Binary { op, no_wrap: flags.contains(&"nsw"), operands }, ty))
    }

    fn comparison(&mut self, opcode: Opcode, test: Result<Condition, bool>) -> Outcome<(Operation, Type)> {
        let operands = self.pair(opcode)?;
        let (ty, lane) = (operands[0].ty, operands[0].ty.lane());
        match opcode.word {
            "icmp" if !lane.is_int() && !lane.is_pointer() => opcode.refuse(ty, "integers or pointers", None),
            "fcmp" if !lane.is_float() => opcode.refuse(ty, "floats", None),
            _ => Ok((Operation::Compare(test, operands), Type::int(1).with_lanes(ty.lanes()))),
        }
    }

    fn select(&mut self) -> Outcome<(Operation, Type)> {
        let [test, then, otherwise] = [self.operand()?, self.next_operand()?, self.next_operand()?];
        let ty = then.ty;
        same_type(Type::int(1).with_lanes(test.ty.lanes().and(ty.lanes())), &test)?;
        same_type(ty, &otherwise).map(|()| (Operation::Select([test, then, otherwise]), ty))
    }

    fn conversion(&mut self, opcode: Opcode) -> Outcome<(Operation, Type)> {
        let operand = self.operand()?;
        self.expect("to")?;
        let (from, to) = (operand.ty, self.value_type()?);
        if !is_conversion(opcode.word, from, to) {
            let message = format!("`{}` cannot convert `{from}` to `{to}`", opcode.word);
            let finding = Finding::new(Code::TypeMismatch, opcode.at, message);
            let others = CONVERSIONS.split(' ').filter(|&word| word != "ptrtoaddr" && is_conversion(word, from, to));
            return Err(Box::new(match others.collect::<Vec<_>>()[..] {
                [only] => with_replacement(finding, opcode.at, only),
                _ => finding,
            }));
        }
        let conversion = match opcode.word {
            "trunc" | "zext" | "sext" => Conversion::Resize { signed: opcode.word == "sext" },
            "fptrunc" | "fpext" => Conversion::FloatToFloat,
            "fptoui" | "fptosi" => Conversion::FloatToInt { signed: opcode.word == "fptosi" },
            "uitofp" | "sitofp" => Conversion::IntToFloat { signed: opcode.word == "sitofp" },
            "addrspacecast" => Conversion::Space,
            _ => Conversion::Bits,
        };
        Ok((Operation::Convert(conversion, operand), to))
    }

    /// Whether a comma and another operand follow, and not metadata.
    pub(super) fn has_more_operands(&self) -> bool {
        self.peek().is(",") && self.peek_at(1).kind != Kind::Metadata
    }

    fn element_address(&mut self) -> Outcome<(Operation, Type)> {
        let (start, mut ty) = (self.next, self.any_type()?);
        let type_at = self.since(start);
        self.expect(",")?;
        let base = self.operand()?;
        if !base.ty.lane().is_pointer() {
            return mismatch(base.at, format!("expected a pointer, but found `{}`", base.ty));
        }
        let (mut lanes, mut offset, mut steps, mut is_first) = (base.ty.lanes(), 0i64, Vec::new(), true);
        while self.has_more_operands() || self.starts_type() && !self.peek().starts_line {
            self.expect(",")?;
            self.eat("inrange");
            let index = self.operand()?;
            lanes = lanes.or(index.ty.lanes());
            if !index.ty.lane().is_int() || index.ty.lanes().is_some_and(|own| Some(own) != lanes) {
                return mismatch(index.at, format!("`{}` cannot be an index here", index.ty));
            }
            let stride = match ty.shape {
                _ if !ty.is_sized => return invalid(type_at, format!("`{ty}` has no size")),
                _ if std::mem::take(&mut is_first) => ty.size,
                Shape::Array(_, element) | Shape::Vector(_, element) => {
                    ty = element;
                    element.size
                }
                Shape::Struct { .. } => {
                    let Some(field) = index.integer().filter(|_| index.ty.lane().shape == Shape::Int(32)) else {
                        return invalid(index.at, format!("a field of `{ty}` is chosen by a constant `i32`"));
                    };
                    let (member, at) = member_of(ty, field as u64, index.at)?;
                    (ty, offset) = (member, offset.wrapping_add(at as i64));
                    continue;
                }
                _ => return invalid(index.at, format!("there is an index too many: `{ty}` has no members")),
            };
            match index.integer() {
                Some(known) => offset = offset.wrapping_add(known.wrapping_mul(stride as i64)),
                None => steps.push((index, stride)),
            }
        }
        let ty = base.ty.lane().with_lanes(lanes);
        Ok((Operation::Address { base, offset, steps }, ty))
    }

    fn aggregate_operation(&mut self, opcode: Opcode) -> Outcome<(Operation, Type)> {
        let whole = self.operand()?;
        let member = if opcode.word == "insertvalue" { Some(self.next_operand()?) } else { None };
        let (whole_type, mut ty, mut first) = (whole.ty, whole.ty, 0u64);
        loop {
            self.expect(",")?;
            let index = self.count::<u32>("the number of a member")?.into();
            if !ty.is_aggregate() {
                return opcode.refuse(ty, "structs and arrays", None);
            }
            let inner = member_of(ty, index, self.previous())?.0;
            first = first.saturating_add(match &ty.shape {
                Shape::Struct { fields, .. } => {
                    fields[..index as usize].iter().fold(0, |sum: u64, field| sum.saturating_add(field.scalars))
                }
                _ => inner.scalars.saturating_mul(index),
            });
            ty = inner;
            if !self.has_more_operands() {
                break;
            }
        }
        Ok(match member {
            Some(member) => {
                same_type(ty, &member)?;
                (Operation::InsertValue { into: whole, member, first }, whole_type)
            }
            None => (Operation::ExtractValue { from: whole, first }, ty),
        })
    }

    fn lane_index(&mut self) -> Outcome<Operand> {
        let index = self.next_operand()?;
        if index.ty.is_int() { Ok(index) } else { mismatch(index.at, format!("`{}` cannot be an index", index.ty)) }
    }

    fn vector_operation(&mut self, opcode: Opcode) -> Outcome<(Operation, Type)> {
        let vector = self.operand()?;
        let (ty, Some(lanes)) = (vector.ty, vector.ty.lanes()) else {
            return opcode.refuse(vector.ty, "vectors", None);
        };
        if opcode.word == "extractelement" {
            return Ok((Operation::ExtractElement([vector, self.lane_index()?]), ty.lane()));
        }
        let second = self.next_operand()?;
        if opcode.word == "insertelement" {
            same_type(ty.lane(), &second)?;
            return Ok((Operation::InsertElement([vector, second, self.lane_index()?]), ty));
        }
        same_type(ty, &second)?;
        let mask = self.constant(Self::next_operand)?;
        same_type(Type::int(32).with_lanes(mask.ty.lanes().or(Some(lanes))), &mask)?;
        crate::lower::check_type(mask.ty, mask.at)?;
        let choice = |lane: &Operand| match (&lane.value, lane.integer()) {
            (Expression::Undefined, _) => Ok(None),
            (_, Some(index)) if (0..2 * i64::from(lanes)).contains(&index) => Ok(Some(index as u32)),
            _ => invalid(lane.at, format!("a lane of the mask is `poison` or a number below {}", 2 * u64::from(lanes))),
        };
        let choices = match &mask.value {
            Expression::Members(lanes) => lanes.iter().map(choice).collect::<Outcome<_>>()?,
            _ => vec![choice(&mask)?; mask.ty.scalars as usize],
        };
        Ok((Operation::Shuffle([vector, second], choices), ty.lane().with_lanes(mask.ty.lanes())))
    }
}

fn member_of(ty: Type, index: u64, at: Site) -> Outcome<(Type, u64)> {
    match ty.member(index) {
        Some(member) => Ok(member),
        None => invalid(at, format!("`{ty}` has no member {}: it has {}", index as i64, ty.member_count())),
    }
}

fn is_conversion(opcode: &str, from: Type, to: Type) -> bool {
    let (a, b) = (from.lane(), to.lane());
    let (ints, floats) = (a.is_int() && b.is_int(), a.is_float() && b.is_float());
    match opcode {
        "bitcast" => from.bits().is_some() && from.bits() == to.bits() && a.address_space() == b.address_space(),
        _ if from.lanes() != to.lanes() => false,
        "trunc" => ints && a.bits() > b.bits(),
        "zext" | "sext" => ints && a.bits() < b.bits(),
        "fptrunc" => floats && a.bits() > b.bits(),
        "fpext" => floats && a.bits() < b.bits(),
        "fptoui" | "fptosi" => a.is_float() && b.is_int(),
        "uitofp" | "sitofp" => a.is_int() && b.is_float(),
        "ptrtoint" | "ptrtoaddr" => a.is_pointer() && b.is_int(),
        "inttoptr" => a.is_int() && b.is_pointer(),
        _ => a.is_pointer() && b.is_pointer() && a != b,
    }
}
