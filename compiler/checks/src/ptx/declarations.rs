//! Which spaces and types a declaration may have where it stands, and whether its initialiser fits.

use ptxlens_isa::syntax::{Declaration, Function, FunctionKind, Initializer, InitializerKind, Linkage, Variable, Word};
use ptxlens_isa::{Entity, Fault, RegisterType, ScalarType, StateSpace};
use ptxlens_source::{Code, Options, PtxVersion};

use super::invalid;
use crate::size::MAX_PARAMETER_ALIGNMENT;

const PARAMETER: Entity = Entity::Variable(StateSpace::Param);
const MAX_VECTOR_BITS: u32 = 128;
/// From this version on, registers and local memory belong to a function.
const STACK_VERSION: PtxVersion = PtxVersion { major: 3, minor: 0 };

/// What a name in an initialiser stands for.
pub(super) type InSight<'r> = &'r dyn Fn(Word<'_>) -> Option<Entity>;

pub(super) fn module_variable_fault(
    variable: &Variable<'_>,
    options: &Options,
    in_sight: InSight<'_>,
) -> Option<Fault> {
    let Variable { declaration, linkage, .. } = variable;
    let has_stack = options.ptx_version.is_none_or(|version| version >= STACK_VERSION);
    let message = match (declaration.entity, linkage) {
        (PARAMETER, _) => "a `.param` variable must be declared in a function",
        (Entity::Register(_), _) if has_stack => "a register must be declared in a function",
        (Entity::Variable(StateSpace::Local), _) if has_stack => "a `.local` variable must be declared in a function",
        (entity, Some(Linkage::Common)) if entity != Entity::Variable(StateSpace::Global) => {
            "only a `.global` variable can be `.common`"
        }
        (_, Some(Linkage::Extern)) => {
            let initialized =
                |value: &Initializer<'_>| invalid(value.at, "an `.extern` variable cannot have an initialiser");
            return type_fault(declaration).or(declaration.initializer.as_deref().map(initialized));
        }
        _ => return definition_fault(declaration, in_sight),
    };
    Some(invalid(declaration.name.at, message))
}

pub(super) fn definition_fault(declaration: &Declaration<'_>, in_sight: InSight<'_>) -> Option<Fault> {
    let is_open = declaration.size.is_none() && !declaration.dimensions.is_empty();
    let open = || invalid(declaration.name.at, "an array needs a length above zero, unless it is `.extern`");
    type_fault(declaration).or(is_open.then(open)).or_else(|| initializer_fault(declaration, in_sight))
}

pub(super) fn check_parameters(function: &Function<'_>, faults: &mut Vec<Fault>) {
    let is_kernel = function.kind == FunctionKind::Entry;
    let count = function.results.len() + function.parameters.len();
    for (index, declaration) in function.results.iter().chain(&function.parameters).enumerate() {
        let (is_result, is_register) =
            (index < function.results.len(), matches!(declaration.entity, Entity::Register(_)));
        let is_passed = is_register && !is_kernel || matches!(declaration.entity, PARAMETER | Entity::Handle);
        let message = match declaration.size {
            _ if is_result && is_kernel => "a kernel has no result",
            _ if !is_passed && is_kernel => "a kernel's parameter must be in `.param`",
            _ if !is_passed => "a function's parameter must be in `.param` or `.reg`",
            _ if is_result && index > 0 && !is_register => "a function with several results must have them in `.reg`",
            _ if declaration.dimensions.len() > 1 => "a parameter cannot be an array of arrays",
            _ if !is_kernel && declaration.align > MAX_PARAMETER_ALIGNMENT => {
                "a function's parameter may be aligned to at most 128 bytes"
            }
            None if is_kernel => "an array that a kernel takes needs a length above zero",
            None if !is_result && index + 1 < count => "only the last parameter can be an array without a length",
            _ => {
                faults.extend(type_fault(declaration));
                continue;
            }
        };
        faults.push(invalid(declaration.name.at, message));
    }
}

fn type_fault(declaration: &Declaration<'_>) -> Option<Fault> {
    let RegisterType { scalar, lanes } = declaration.element?;
    let (is_register, is_array) =
        (matches!(declaration.entity, Entity::Register(_)), !declaration.dimensions.is_empty());
    let message = match scalar {
        ScalarType::Predicate if !is_register => "a predicate must be in `.reg`",
        ScalarType::Predicate if lanes > 1 => "there are no vectors of predicates",
        _ if scalar.bits() * u32::from(lanes) > MAX_VECTOR_BITS => "a vector may have at most 128 bits",
        _ if is_register && is_array => "a register cannot be an array; `name<N>` declares N registers",
        _ if lanes > 1 && !is_array && declaration.entity == PARAMETER => {
            "a `.param` cannot be a vector; declare an array of `.b8`"
        }
        _ => return None,
    };
    Some(invalid(declaration.name.at, message))
}

fn initializer_fault(declaration: &Declaration<'_>, in_sight: InSight<'_>) -> Option<Fault> {
    let value = declaration.initializer.as_deref()?;
    match declaration.entity {
        Entity::Variable(StateSpace::Shared) => {
            Some(Fault::new(Code::SpaceSharedInitializer, value.at, "a `.shared` variable cannot have an initialiser"))
        }
        Entity::Variable(StateSpace::Global | StateSpace::Const) | Entity::Handle => {
            value_fault(value, &declaration.dimensions, declaration.element?, in_sight)
        }
        _ => Some(invalid(value.at, "only `.global` and `.const` variables can have an initialiser")),
    }
}

fn value_fault(value: &Initializer<'_>, dimensions: &[u64], ty: RegisterType, in_sight: InSight<'_>) -> Option<Fault> {
    let InitializerKind::List(values) = &value.kind else {
        if dimensions.is_empty() && ty.lanes == 1 {
            return scalar_fault(value, ty.scalar, in_sight);
        }
        return Some(invalid(value.at, "an array or a vector takes its values in braces"));
    };
    let (dimensions, ty) = match dimensions {
        [length, ..] if *length > 0 && values.len() as u64 > *length => {
            let message = format!("the array has room for {length}, but {} values are given", values.len());
            return Some(invalid(values[*length as usize].at, message));
        }
        [_, inner @ ..] => (inner, ty),
        [] if ty.lanes == 1 => return Some(invalid(value.at, "a single value takes no braces")),
        [] if values.len() != usize::from(ty.lanes) => {
            return Some(invalid(value.at, format!("the vector takes exactly {} values", ty.lanes)));
        }
        [] => (dimensions, RegisterType { lanes: 1, ..ty }),
    };
    values.iter().find_map(|value| value_fault(value, dimensions, ty, in_sight))
}

fn scalar_fault(value: &Initializer<'_>, ty: ScalarType, in_sight: InSight<'_>) -> Option<Fault> {
    use InitializerKind::{Address, Byte, Float, Integer, Member};
    use ScalarType::{Bits, HalfPair, Signed, Unsigned};
    let message = match (&value.kind, ty) {
        (_, ScalarType::Float(16) | HalfPair) => {
            format!("a `{ty}` variable cannot have an initialiser; use a `.b` type")
        }
        (Integer, ScalarType::Float(_)) => format!("a `{ty}` variable takes a float, such as `1.0`"),
        (Float, Signed(_) | Unsigned(_)) => format!("a `{ty}` variable takes an integer"),
        (Address(name), Unsigned(32 | 64)) => return address_fault(*name, in_sight),
        (Address(_), _) => format!("an address needs a `.u32` or `.u64` variable, not a `{ty}`"),
        (Byte(inner), Unsigned(_)) if let Address(name) = inner.kind => return address_fault(name, in_sight),
        (Byte(inner), Bits(_) | Signed(_)) if matches!(inner.kind, Address(_)) => {
            format!("a byte of an address needs an unsigned variable, not a `{ty}`")
        }
        (Member, _) => "only a texture, sampler or surface reference has members".to_owned(),
        _ => return None,
    };
    Some(invalid(value.at, message))
}

fn address_fault(name: Word<'_>, in_sight: InSight<'_>) -> Option<Fault> {
    match in_sight(name) {
        None => Some(Fault::new(Code::AsmUndeclared, name.at, format!("`{}` is not declared", name.text))),
        Some(Entity::Variable(StateSpace::Global | StateSpace::Const) | Entity::Function | Entity::Handle) => None,
        Some(_) => {
            let message = "an initialiser can hold the address only of a function, or a `.global` or `.const` variable";
            Some(Fault::new(Code::SpaceMismatch, name.at, message))
        }
    }
}
