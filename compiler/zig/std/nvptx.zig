//! NVIDIA's architectures and PTX versions, as the features of a target.

const Cpu = @import("Target.zig").Cpu;

// zig fmt: off
pub const Feature = enum {
    ptx32, ptx40, ptx41, ptx42, ptx43, ptx50, ptx60, ptx61, ptx62, ptx63, ptx64, ptx65, ptx70, ptx71, ptx72, ptx73,
    ptx74, ptx75, ptx76, ptx77, ptx78, ptx80, ptx81, ptx82, ptx83, ptx84, ptx85, ptx86, ptx87, ptx88, ptx90, sm_100,
    sm_100a, sm_100f, sm_101, sm_101a, sm_101f, sm_103, sm_103a, sm_103f, sm_110, sm_110a, sm_110f, sm_120, sm_120a,
    sm_120f, sm_121, sm_121a, sm_121f, sm_20, sm_21, sm_30, sm_32, sm_35, sm_37, sm_50, sm_52, sm_53, sm_60, sm_61,
    sm_62, sm_70, sm_72, sm_75, sm_80, sm_86, sm_87, sm_88, sm_89, sm_90, sm_90a,
};
// zig fmt: on

/// The set that has these features.
pub fn featureSet(features: []const Feature) Cpu.Feature.Set {
    var bits: u128 = 0;
    for (features) |feature| bits |= @as(u128, 1) << @intFromEnum(feature);
    return .{ .bits = bits };
}

/// Whether the set has the feature.
pub fn featureSetHas(set: Cpu.Feature.Set, feature: Feature) bool {
    return set.isEnabled(@intFromEnum(feature));
}

/// Whether the set has any of the features, which are a list or a tuple.
pub fn featureSetHasAny(set: Cpu.Feature.Set, features: anytype) bool {
    return set.bits & featureSet(listed(features)).bits != 0;
}

/// Whether the set has each of the features, which are a list or a tuple.
pub fn featureSetHasAll(set: Cpu.Feature.Set, features: anytype) bool {
    return ~set.bits & featureSet(listed(features)).bits == 0;
}

inline fn listed(features: anytype) []const Feature {
    return if (@typeInfo(@TypeOf(features)) == .pointer) features else &features;
}

fn model(comptime name: [:0]const u8) Cpu.Model {
    return .{ .name = name, .llvm_name = name };
}

pub const cpu = struct {
    pub const sm_100 = model("sm_100");
    pub const sm_100a = model("sm_100a");
    pub const sm_100f = model("sm_100f");
    pub const sm_101 = model("sm_101");
    pub const sm_101a = model("sm_101a");
    pub const sm_101f = model("sm_101f");
    pub const sm_103 = model("sm_103");
    pub const sm_103a = model("sm_103a");
    pub const sm_103f = model("sm_103f");
    pub const sm_110 = model("sm_110");
    pub const sm_110a = model("sm_110a");
    pub const sm_110f = model("sm_110f");
    pub const sm_120 = model("sm_120");
    pub const sm_120a = model("sm_120a");
    pub const sm_120f = model("sm_120f");
    pub const sm_121 = model("sm_121");
    pub const sm_121a = model("sm_121a");
    pub const sm_121f = model("sm_121f");
    pub const sm_20 = model("sm_20");
    pub const sm_21 = model("sm_21");
    pub const sm_30 = model("sm_30");
    pub const sm_32 = model("sm_32");
    pub const sm_35 = model("sm_35");
    pub const sm_37 = model("sm_37");
    pub const sm_50 = model("sm_50");
    pub const sm_52 = model("sm_52");
    pub const sm_53 = model("sm_53");
    pub const sm_60 = model("sm_60");
    pub const sm_61 = model("sm_61");
    pub const sm_62 = model("sm_62");
    pub const sm_70 = model("sm_70");
    pub const sm_72 = model("sm_72");
    pub const sm_75 = model("sm_75");
    pub const sm_80 = model("sm_80");
    pub const sm_86 = model("sm_86");
    pub const sm_87 = model("sm_87");
    pub const sm_88 = model("sm_88");
    pub const sm_89 = model("sm_89");
    pub const sm_90 = model("sm_90");
    pub const sm_90a = model("sm_90a");
};
