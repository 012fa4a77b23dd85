//! What a function's declarations say of its linkage, its inlining and its launches.

use ptxlens_ir::{Attributes, Inline};

use crate::mangle;
use crate::model::Item;
use crate::outline::{Flags, Valued};
use crate::parse::Parser;
use crate::sema::{Res, Sema};

pub(super) fn of(cx: Sema<'_>, function: Item) -> Res<Attributes> {
    let declarations = cx.declarations(function)?;
    let (flags, kernel) = (declarations.flags, declarations.flags.contains(Flags::GLOBAL));
    let inline = match (flags.contains(Flags::NOINLINE), flags.contains(Flags::ALWAYS_INLINE)) {
        (true, _) => Inline::Never,
        (_, true) => Inline::Always,
        _ => Inline::Default,
    };
    let mut attributes = Attributes {
        kernel,
        linkage: cx.function_linkage(function)?,
        second_name: if cx.options().relocatable { mangle::base_variant(cx, function)? } else { None },
        inline,
        is_instance: function.is_instantiated(),
        ..Default::default()
    };
    for declaration in declarations.all.iter().filter(|_| kernel) {
        let decl = cx.decl(declaration.decl);
        for &(kind, position) in &decl.attributes.valued {
            set_bound(&mut attributes, kind, &Parser::new(cx, decl, declaration.scope).attribute_arguments(position)?);
        }
    }
    match attributes {
        Attributes { max_cluster_rank: Some(_), cluster_dims: Some(extents), .. } if extents != [0; 3] => {
            cx.invalid("a kernel whose clusters have a fixed size cannot bound that size in `__launch_bounds__` too")
        }
        Attributes { max_threads: Some(_), required_threads: Some(_), .. } => {
            cx.unsupported("`__block_size__` together with `__launch_bounds__`")
        }
        _ => Ok(attributes),
    }
}

fn set_bound(attributes: &mut Attributes, kind: Valued, values: &[i128]) {
    let value =
        |index: usize| values.get(index).and_then(|&value| u32::try_from(value).ok()).filter(|&value| value > 0);
    let extents = [0, 1, 2].map(|index| value(index).unwrap_or(1));
    match kind {
        Valued::LaunchBounds => {
            attributes.max_threads = value(0).map(|threads| [threads, 1, 1]);
            [attributes.min_blocks, attributes.max_cluster_rank] = [1, 2].map(value);
        }
        Valued::MaxRegisters => attributes.max_registers = value(0),
        Valued::ClusterDims => attributes.cluster_dims = Some(if values.is_empty() { [0; 3] } else { extents }),
        Valued::BlockSize => {
            (attributes.required_threads, attributes.blocks_are_clusters) = (Some(extents), true);
            attributes.cluster_dims.get_or_insert([1; 3]);
        }
        Valued::Aligned | Valued::SpecialRegister => {}
    }
}
