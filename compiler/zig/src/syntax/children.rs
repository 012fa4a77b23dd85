//! The expressions inside an expression. Those of a container are reached from its item.

use super::tree::{Expr, ExprKind, Loop, LoopHead, Prototype, Span, Target, Variable};

impl Span {
    fn ends(&self) -> impl Iterator<Item = &Expr> {
        match self {
            Span::One(only) => [Some(only), None],
            Span::Range(first, last) => [Some(first), last.as_ref()],
        }
        .into_iter()
        .flatten()
    }
}

impl Variable {
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        [&self.ty, &self.align, &self.space].into_iter().flatten()
    }
}

impl Prototype {
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        self.params.iter().flat_map(|param| &param.ty).chain(&self.convention).chain([&self.result])
    }
}

impl Expr {
    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &*self.kind {
            Missing | Integer(_) | Float(_) | String(_) | Name(_) | Primitive(_) | EnumLiteral(_) | Error(_)
            | Unreachable | Container(_) | ErrorSet(_) | Unsupported(_) => Vec::new(),
            Prefix(_, only)
            | Field(only, _)
            | Deref(only)
            | Unwrap(only)
            | Comptime(only)
            | Defer { body: only, .. } => vec![only],
            Binary(_, a, b) | Catch(a, _, b) | Index(a, b) | Assign(_, a, b) | ErrorUnion(a, b) => vec![a, b],
            Slice { of, start, end, sentinel } => [of, start].into_iter().chain(end).chain(sentinel).collect(),
            Call(callee, args) => [callee].into_iter().chain(args).collect(),
            Builtin(_, list) | Block(_, list) => list.iter().collect(),
            Init(ty, entries) => ty.iter().chain(entries.iter().map(|entry| &entry.1)).collect(),
            If(syntax) => {
                let otherwise = syntax.otherwise.iter().map(|branch| &branch.body);
                [&syntax.condition, &syntax.then.body].into_iter().chain(otherwise).collect()
            }
            Loop(self::Loop { head, body, otherwise, .. }) => {
                let head: Vec<&Expr> = match head {
                    LoopHead::While { condition, step } => [condition].into_iter().chain(step).collect(),
                    LoopHead::For(operands) => operands.iter().flat_map(Span::ends).collect(),
                };
                head.into_iter().chain([body].into_iter().chain(otherwise).map(|branch| &branch.body)).collect()
            }
            Switch(syntax) => {
                let prongs = syntax
                    .prongs
                    .iter()
                    .flat_map(|prong| prong.cases.iter().flat_map(Span::ends).chain([&prong.branch.body]));
                [&syntax.operand].into_iter().chain(prongs).collect()
            }
            Break(_, value) | Continue(_, value) | Return(value) => value.iter().collect(),
            Declare(variable, value) => variable.children().chain([value]).collect(),
            Destructure(targets, value) => {
                let inner = targets.iter().flat_map(|target| match target {
                    Target::New(variable) => variable.children().collect(),
                    Target::Existing(place) => vec![place],
                });
                inner.chain([value]).collect()
            }
            Asm(syntax) => {
                let operands = syntax.outputs.iter().chain(&syntax.inputs).map(|operand| &operand.value);
                [&syntax.template].into_iter().chain(operands).chain(&syntax.clobbers).collect()
            }
            Pointer(syntax) => [&syntax.sentinel, &syntax.align, &syntax.space]
                .into_iter()
                .flatten()
                .chain([&syntax.pointee])
                .collect(),
            Array { len, sentinel, element } => [len].into_iter().chain(sentinel).chain([element]).collect(),
            Function(prototype) => prototype.children().collect(),
        }
    }
}
