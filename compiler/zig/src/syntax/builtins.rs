//! Calls of builtins. Those that older Zig spelled otherwise are read as today's.

use ptxlens_source::{Edit, Part};

use super::parser::Parser;
use super::tree::{ExprKind, Ident, Run};

const RENAMED: [(&str, &str); 12] = [
    ("@boolToInt", "@intFromBool"),
    ("@enumToInt", "@intFromEnum"),
    ("@errorToInt", "@intFromError"),
    ("@fabs", "@abs"),
    ("@floatToInt", "@intFromFloat"),
    ("@intToEnum", "@enumFromInt"),
    ("@intToError", "@errorFromInt"),
    ("@intToFloat", "@floatFromInt"),
    ("@intToPtr", "@ptrFromInt"),
    ("@maximum", "@max"),
    ("@minimum", "@min"),
    ("@ptrToInt", "@intFromPtr"),
];

/// They took the result's type as a first argument.
const CASTS: &str =
    "@bitCast @enumFromInt @floatCast @floatFromInt @intCast @intFromFloat @ptrCast @ptrFromInt @truncate";

impl Parser<'_> {
    pub(super) fn builtin(&mut self) -> ExprKind {
        let start = self.position();
        let written = Ident { name: self.bump().text, at: self.since(start) };
        let today = RENAMED.iter().find(|(old, _)| written.name == *old).map_or(written.name.as_str(), |pair| pair.1);
        let name = Ident { name: today.into(), ..written };
        self.expect("(");
        let mut arguments = self.list(")", Self::expr);
        if arguments.len() == 2 && CASTS.split(' ').any(|cast| cast == today) {
            let (value, call) = (arguments.split_off(1), self.since(start));
            self.outdated(written.at, format!("Zig now writes this as `@as(T, {today}(x))`"), None);
            let edit = |at: Run, part, text: String| Edit { at: self.item.id.site(at).with_part(part), text };
            let edits = [
                edit(written.at, Part::Whole, "@as".into()),
                edit(value[0].at, Part::Before, format!("{today}(")),
                edit(value[0].at, Part::After, ")".into()),
            ];
            let warning = self.warnings.pop().map(|warning| warning.with_fix("give the type by `@as`", edits));
            self.warnings.extend(warning);
            arguments.push(self.node(call.start, ExprKind::Builtin(name, value)));
            return ExprKind::Builtin(Ident { name: "@as".into(), ..written }, arguments);
        }
        if written.name != today {
            self.outdated(written.at, format!("Zig now spells `{}` as `{today}`", written.name), Some(today.into()));
        }
        ExprKind::Builtin(name, arguments)
    }
}
