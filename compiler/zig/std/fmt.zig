//! Text that is built at compile time, such as that of an `asm`.

const std = @import("std.zig");

const Text = []const u8;

/// `format`, with each `{[argument]specifier:options}` replaced by one of `args`.
pub inline fn comptimePrint(comptime format: []const u8, args: anytype) *const [count(format, args):0]u8 {
    return comptime terminated: {
        const text = expand(format, args);
        const result = text[0..text.len].* ++ [_:0]u8{};
        break :terminated &result;
    };
}

/// The length of what `comptimePrint` makes.
pub fn count(comptime format: []const u8, comptime args: anytype) usize {
    return comptime expand(format, args).len;
}

fn expand(comptime format: Text, comptime args: anytype) Text {
    @setEvalBranchQuota(1_000_000);
    const names = std.meta.fieldNames(@TypeOf(args));
    var is_used: [names.len]bool = @splat(false);
    var text: Text = "";
    var rest = format;
    var next = 0;
    while (std.mem.findAny(u8, rest, "{}")) |start| {
        text = text ++ rest[0..start];
        if (start + 1 < rest.len and rest[start + 1] == rest[start]) {
            text = text ++ rest[start..][0..1];
            rest = rest[start + 2 ..];
            continue;
        }
        if (rest[start] == '}') @compileError("the format has a `}` that closes nothing; write `}}` for the brace itself");
        const end = std.mem.findScalarPos(u8, rest, start, '}') orelse @compileError("the format has a `{` that is not closed; write `{{` for the brace itself");
        const placeholder = Placeholder.read(rest[start + 1 .. end]);
        const index = if (placeholder.argument) |name|
            std.meta.fieldIndex(@TypeOf(args), name) orelse @compileError("there is no argument `" ++ name ++ "`")
        else
            next;
        if (placeholder.argument == null) next += 1;
        if (index >= names.len) @compileError("the format has more placeholders than there are arguments");
        is_used[index] = true;
        text = text ++ placeholder.pad(placeholder.show(@field(args, names[index])));
        rest = rest[end + 1 ..];
    }
    if (!std.mem.allEqual(bool, &is_used, true)) @compileError("the format leaves an argument unused");
    return text ++ rest;
}

/// What stands between a pair of braces.
const Placeholder = struct {
    argument: ?Text = null,
    specifier: Text = "",
    fill: u8 = ' ',
    alignment: u8 = '>',
    width: usize = 0,
    precision: ?usize = null,

    fn read(comptime written: Text) Placeholder {
        var self: Placeholder = .{};
        const colon = std.mem.findScalar(u8, written, ':') orelse written.len;
        self.specifier = written[0..colon];
        if (std.mem.startsWith(u8, written, "[")) {
            const close = std.mem.findScalar(u8, written, ']') orelse @compileError("the format has a `[` that is not closed");
            self.argument = written[1..close];
            self.specifier = written[close + 1 .. colon];
        } else if (digitCount(written) > 0) {
            self.argument = written[0..digitCount(written)];
            self.specifier = written[digitCount(written)..colon];
        }

        var options: Text = written[@min(colon + 1, written.len)..];
        if (std.mem.findAny(u8, options, "<^>")) |arrow| {
            if (arrow > 0) self.fill = options[0];
            self.alignment = options[arrow];
            options = options[arrow + 1 ..];
        } else if (std.mem.startsWith(u8, options, "0")) self.fill = '0';
        const point = std.mem.findScalar(u8, options, '.') orelse options.len;
        self.width = number(options[0..point]);
        if (point < options.len) self.precision = number(options[point + 1 ..]);
        return self;
    }

    fn is(comptime self: Placeholder, comptime letters: Text) bool {
        return self.specifier.len == 1 and std.mem.findScalar(u8, letters, self.specifier[0]) != null;
    }

    fn show(comptime self: Placeholder, comptime value: anytype) Text {
        const T = @TypeOf(value);
        const is_plain = self.specifier.len == 0 or std.mem.eql(u8, self.specifier, "any");
        switch (@typeInfo(T)) {
            .int, .comptime_int => {
                if (self.is("c")) return &[_]u8{value};
                const plus = if (self.width > 0 and value >= 0 and T != comptime_int and std.math.minInt(T) < 0) "+" else "";
                if (is_plain or self.is("d")) return plus ++ @libraryDecimal(value);
                if (self.is("xX")) return plus ++ inBase(value, if (self.is("x")) "0123456789abcdef" else "0123456789ABCDEF");
                if (self.is("bo")) return plus ++ inBase(value, if (self.is("b")) "01" else "01234567");
            },
            .float, .comptime_float => if (is_plain or self.is("d")) {
                const shortest: Text = @libraryDecimal(value);
                return if (self.precision) |places| rounded(shortest, places) else shortest;
            },
            .@"enum", .enum_literal, .@"union" => {
                if (self.is("t")) return @tagName(value);
                if (is_plain and @typeInfo(T) != .@"union") return "." ++ @tagName(value);
                if (@typeInfo(T) == .@"enum") return self.show(@backingInt(value));
            },
            .error_set => if (is_plain or self.is("t")) return (if (is_plain) "error." else "") ++ @errorName(value),
            .bool => if (is_plain) return if (value) "true" else "false",
            .type => if (is_plain) return @typeName(value),
            .pointer => if (self.is("s")) return if (@typeInfo(T).pointer.size == .many) std.mem.span(value) else value,
            .array => if (self.is("s")) return &value,
            else => {},
        }
        @libraryLacks("formatting a `" ++ @typeName(T) ++ "` with `{" ++ self.specifier ++ "}`");
    }

    fn pad(comptime self: Placeholder, comptime text: Text) Text {
        const gap = self.width -| text.len;
        const before = if (self.alignment == '<') 0 else if (self.alignment == '^') gap / 2 else gap;
        return repeated(self.fill, before) ++ text ++ repeated(self.fill, gap - before);
    }
};

fn repeated(comptime byte: u8, comptime times: usize) Text {
    return &@as([times]u8, @splat(byte));
}

fn digitCount(comptime text: Text) usize {
    var end = 0;
    while (end < text.len and text[end] >= '0' and text[end] <= '9') end += 1;
    return end;
}

fn number(comptime digits: Text) comptime_int {
    if (digitCount(digits) < digits.len) @libraryLacks("`" ++ digits ++ "` as the width or precision in a format");
    var value = 0;
    for (digits) |digit| value = value * 10 + @as(comptime_int, digit - '0');
    return value;
}

fn inBase(comptime value: comptime_int, comptime digits: Text) Text {
    const base: comptime_int = digits.len;
    if (value < 0) return "-" ++ inBase(-value, digits);
    return (if (value < base) "" else inBase(value / base, digits)) ++ digits[value % base ..][0..1];
}

/// A decimal with `places` digits after its point. A half is rounded away from zero.
fn rounded(comptime decimal: Text, comptime places: usize) Text {
    if (decimal[0] == '-') return "-" ++ rounded(decimal[1..], places);
    const point = digitCount(decimal);
    if (point == 0) return decimal;
    const fraction = decimal[@min(point + 1, decimal.len)..] ++ repeated('0', places + 1);
    const kept: Text = @libraryDecimal((number(decimal[0..point] ++ fraction[0 .. places + 1]) + 5) / 10);
    const digits = repeated('0', (places + 1) -| kept.len) ++ kept;
    return if (places == 0) digits else digits[0 .. digits.len - places] ++ "." ++ digits[digits.len - places ..];
}
