//! Signature help. The call is found in the text, since it is rarely complete.

use ptxlens_ir::names::{CallHelp, Overload};

use super::reading::{Holder, Target};
use super::text::Text;
use crate::outline::cursor::Cursor;
use crate::outline::{self, DeclId, DeclKind, Flags, names};
use crate::parse::Fact;
use crate::sema::Sema;

/// Between the cursor and the call that it is in.
const MOST_OPEN_BRACKETS: usize = 16;
const LAUNCH_PARAMETERS: [&str; 4] = ["dim3 grid", "dim3 block", "size_t shared_bytes = 0", "cudaStream_t stream = 0"];

pub fn call_help(cx: Sema<'_>, text: &Text<'_>, offset: u32) -> Option<CallHelp> {
    let (mut at, mut commas) = (text.count_before(offset), 0);
    let mut is_after_angle = false;
    let mut open_brackets = 0..MOST_OPEN_BRACKETS;
    loop {
        at = at.checked_sub(1)?;
        match text.word(at) {
            ";" | "#" => return None,
            "," => commas += 1,
            ")" | "]" | "}" => at = text.opener(at)?,
            ">" | ">>" if let Some(open) = launch_opener(text, at + 1) => at = open,
            ">" | ">>" if matches!(text.word(at + 1), "(" | "::" | "{") => at = text.opener(at).unwrap_or(at),
            "<" if text.before(at) == "<<" => {
                let overload = listed("<<<", LAUNCH_PARAMETERS.map(String::from).into(), ">>>", commas);
                return Some(CallHelp { overloads: vec![overload], active: 0 });
            }
            ">" | ">>" => is_after_angle = true,
            "<" if !is_after_angle && let Some(help) = template_help(cx, text, at, commas) => return Some(help),
            "(" if let Some(help) = callee_help(cx, text, at, commas) => return Some(help),
            "{" if !matches!(text.before(at), "(" | "," | "{") && !text.is_identifier(at.wrapping_sub(1)) => {
                return None;
            }
            "(" | "[" | "{" => commas = open_brackets.next().map(|_| 0)?,
            _ => {}
        }
    }
}

/// The `<<` of the launch configuration that ends just before lexeme `end`.
fn launch_opener(text: &Text<'_>, end: usize) -> Option<usize> {
    (text.before(end) == ">" && text.before(end - 1) == ">>").then_some(())?;
    (0..end).rev().take_while(|&at| text.word(at) != ";").find(|&at| text.word(at) == "<<" && text.word(at + 1) == "<")
}

fn listed(open: &str, parameters: Vec<String>, close: &str, argument: usize) -> Overload {
    let mut overload = Overload { label: open.to_owned(), ..Overload::default() };
    for (index, parameter) in parameters.iter().enumerate() {
        overload.label += if index > 0 { ", " } else { "" };
        overload.parameters.push(overload.label.len()..overload.label.len() + parameter.len());
        overload.label += parameter;
    }
    overload.label += close;
    with_active_parameter(overload, argument)
}

/// A pack or `...` takes all the arguments that remain.
fn with_active_parameter(overload: Overload, argument: usize) -> Overload {
    let last = overload.parameters.len().checked_sub(1);
    let takes_rest = last.filter(|&last| overload.label[overload.parameters[last].clone()].contains("..."));
    Overload {
        active_parameter: Some(argument).filter(|&index| index < overload.parameters.len()).or(takes_rest),
        ..overload
    }
}

fn callee_help(cx: Sema<'_>, text: &Text<'_>, open: usize, argument: usize) -> Option<CallHelp> {
    let end = launch_opener(text, open).unwrap_or(open);
    let callee = text.operand_before(end);
    let last = callee.last()?.text;
    let mut standpoint = cx.standpoint(text, text.lexemes[end].start)?;
    let mut macros = cx.preprocessed().macros().iter().filter(|definition| definition.name == last);
    if let Some(definition) = macros.rfind(|definition| definition.tokens.start <= standpoint.token)
        && let Some(parameters) = definition.parameters()
    {
        let overload = Overload {
            comment: cx.comment_at(definition.name_at),
            ..listed(&format!("{last}("), parameters, ")", argument)
        };
        return Some(CallHelp { overloads: vec![overload], active: 0 });
    }
    let (shape, targets) = standpoint.evaluate(&callee, |_, targets| !targets.is_empty());
    if let Some(overload) = targets.first().and_then(|&target| callable_local(cx, target, argument)) {
        return Some(CallHelp { overloads: vec![overload], active: 0 });
    }
    let is_function = |target: &Target| matches!(target, Target::Decl(id) if cx.decl(*id).kind == DeclKind::Function);
    let mut functions: Vec<DeclId> = (cx.firsts(targets.iter().copied().filter(is_function)).into_iter())
        .filter_map(|target| if let Target::Decl(id) = target { Some(id) } else { None })
        .collect();
    if functions.is_empty() {
        // `dim3 grid(` constructs, as `dim3(` does; any other object is called.
        let is_declared = callee.len() == 1 && (text.is_identifier(end.wrapping_sub(2)) || text.before(end - 1) == ">");
        let is_type = targets.iter().any(|&target| !super::kinds::is_value(cx.kind_of(target)));
        let wanted = if is_declared || is_type { names::constructor() } else { names::operator("()") };
        let classes = cx.classes_of(if shape.depth == 0 { shape.holder } else { Holder::Unknown });
        functions = classes
            .iter()
            .flat_map(|&class| &cx.decl(class).members)
            .copied()
            .filter(|member| member.name == wanted)
            .collect();
    }
    functions.retain(|&id| !cx.decl(id).is(Flags::DELETED));
    let overloads: Vec<_> = functions.iter().map(|&id| overload(cx, id, argument)).collect();
    let fits = |overload: &Overload| overload.active_parameter.is_some() || argument == 0;
    let chosen = chosen_overload(cx, text, end, &functions).filter(|&index| fits(&overloads[index]));
    let active = chosen.or_else(|| overloads.iter().position(fits)).unwrap_or(0);
    (!overloads.is_empty()).then_some(CallHelp { overloads, active })
}

/// A variable that holds a lambda, or a pointer to a function.
fn callable_local(cx: Sema<'_>, target: Target, argument: usize) -> Option<Overload> {
    let (Target::Local(id, _), local) = (target, cx.local_of(target)?) else { return None };
    let mut cursor = Cursor { tokens: outline::all_tokens(cx.db, cx.unit, id), pos: local.at + 1 };
    let is_lambda = cursor.eat("=") && cursor.at("[") && cursor.skip();
    cursor.skip_attributes();
    let is_pointer = !is_lambda && local.declarator.contains(&cursor.pos) && cursor.eat(")");
    ((is_lambda || is_pointer) && cursor.eat("(")).then_some(())?;
    Some(listed(&format!("{}(", local.name), printed_list(cx, id, cursor, ")")?, ")", argument))
}

/// The parameters from the cursor up to `close`.
fn printed_list(cx: Sema<'_>, id: DeclId, mut cursor: Cursor<'_>, close: &str) -> Option<Vec<String>> {
    let (mut parameters, mut start, mut angles) = (Vec::new(), cursor.pos, 0);
    loop {
        match cursor.peek() {
            word if angles == 0 && (word == "," || word == close) => {
                let tokens = start..cursor.pos;
                parameters.extend((!tokens.is_empty()).then(|| cx.print(id, std::slice::from_ref(&tokens)).text));
                if word == close {
                    return Some(parameters);
                }
                start = cursor.pos + 1;
            }
            "<" => angles += 1,
            ">" => angles -= 1,
            ";" | "" => return None,
            _ => {}
        }
        cursor.skip();
    }
}

/// The parameters of the user's template that is named before the `<` at `open`.
fn template_help(cx: Sema<'_>, text: &Text<'_>, open: usize, argument: usize) -> Option<CallHelp> {
    let is_template = |&id: &DeclId| !cx.decl(id).builtin && cx.decl(id).is_template();
    let name = text.lexemes[open.checked_sub(1)?].token.text;
    cx.namesakes(name).iter().any(is_template).then_some(())?;
    let (_, targets) = cx.standpoint(text, text.lexemes[open].start)?.evaluate(&text.operand_before(open), |_, _| true);
    let overload = |target: Target| {
        let Target::Decl(id) = target else { return None };
        let mut cursor = Cursor { tokens: &cx.decl(id).head, pos: 0 };
        (cursor.eat("template") && cursor.eat("<")).then_some(())?;
        let overload = listed(&format!("{name}<"), printed_list(cx, id, cursor, ">")?, ">", argument);
        Some(Overload { comment: cx.comment_of(target), ..overload })
    };
    let overloads: Vec<_> = cx.firsts(targets).into_iter().filter_map(overload).collect();
    let active = overloads.iter().position(|overload| overload.active_parameter.is_some()).unwrap_or(0);
    (!overloads.is_empty()).then_some(CallHelp { overloads, active })
}

/// Which of `functions` the call resolves to, if it is complete.
fn chosen_overload(cx: Sema<'_>, text: &Text<'_>, end: usize, functions: &[DeclId]) -> Option<usize> {
    (functions.len() > 1).then_some(())?;
    let (_, spelled) = super::mentions::Occurrences::at(cx, text, text.lexemes[end - 1].start)?;
    let (decl, used) = spelled.tokens.first()?.used?;
    cx.facts_at(decl, used.at).into_iter().find_map(|fact| match fact {
        Fact::Item(chosen) => functions.iter().position(|&id| cx.family(id).contains(&chosen.decl)),
        _ => None,
    })
}

fn overload(cx: Sema<'_>, first: DeclId, argument: usize) -> Overload {
    // A prototype often leaves its parameters unnamed.
    let fullest = cx
        .family(first)
        .iter()
        .copied()
        .filter(|&id| !cx.decl(id).is(Flags::ELABORATION))
        .min_by_key(|&id| std::cmp::Reverse(cx.head(id).locals.len()));
    let id = fullest.unwrap_or(first);
    let printed = cx.print_declaration(id, true);
    let parameters = cx.head(id).parameters.iter().map(|(tokens, _)| printed.bytes_of(tokens)).collect();
    let comment = cx.comment_of(Target::Decl(first));
    with_active_parameter(Overload { label: printed.text, parameters, active_parameter: None, comment }, argument)
}
