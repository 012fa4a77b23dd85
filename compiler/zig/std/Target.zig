//! A machine that code is compiled for.

const Endian = @import("lang.zig").Endian;
const mem = @import("mem.zig");
const Target = @This();

cpu: Cpu,
os: Os,
abi: Abi,

pub const nvptx = @import("nvptx.zig");

/// The width of a pointer, in bits.
pub fn ptrBitWidth(_: *const Target) u16 {
    return 64;
}

pub const Abi = enum { none, gnu, eabi, android, musl, msvc };

pub const Os = struct {
    tag: Tag,

    // zig fmt: off
    pub const Tag = enum {
        freestanding, other, contiki, fuchsia, hermit, managarm, haiku, hurd, illumos, linux, plan9, rtems, serenity,
        dragonfly, freebsd, netbsd, openbsd, driverkit, ios, maccatalyst, macos, tvos, visionos, watchos, windows,
        uefi, @"3ds", wiiu, @"switch", gba, psx, ps3, ps4, ps5, psp, vita, emscripten, wasi, amdhsa, amdpal, cuda,
        mesa3d, nvcl, opencl, opengl, vulkan, tios, ashetos,
    };
    // zig fmt: on
};

pub const Cpu = struct {
    arch: Arch,
    model: *const Model,
    features: Feature.Set,

    /// Whether exactly this feature is chosen: `sm_80` does not have `sm_70`.
    pub fn has(cpu: Cpu, comptime family: @EnumLiteral(), feature: @field(Target, @tagName(family)).Feature) bool {
        return nvptx.featureSetHas(cpu.features, feature);
    }

    /// Whether any of the features is chosen.
    pub fn hasAny(cpu: Cpu, comptime family: @EnumLiteral(), list: []const @field(Target, @tagName(family)).Feature) bool {
        return nvptx.featureSetHasAny(cpu.features, list);
    }

    /// Whether each of the features is chosen.
    pub fn hasAll(cpu: Cpu, comptime family: @EnumLiteral(), list: []const @field(Target, @tagName(family)).Feature) bool {
        return nvptx.featureSetHasAll(cpu.features, list);
    }

    pub const Model = struct { name: []const u8, llvm_name: ?[:0]const u8 };

    pub const Feature = struct {
        pub const Set = struct {
            bits: u128,

            /// Whether the feature of this number is in the set.
            pub fn isEnabled(set: Set, index: u7) bool {
                return (set.bits >> index) & 1 == 1;
            }
        };
    };

    pub const Arch = enum {
        // zig fmt: off
        aarch64, aarch64_be, alpha, amdgcn, arc, arceb, arm, armeb, avr, bpfeb, bpfel, csky, ez80, hexagon, hppa,
        hppa64, kalimba, kvx, lanai, loongarch32, loongarch64, m68k, m88k, microblaze, microblazeel, mips, mipsel,
        mips64, mips64el, msp430, nvptx, nvptx64, or1k, powerpc, powerpcle, powerpc64, powerpc64le, propeller,
        riscv32, riscv32be, riscv64, riscv64be, s390x, sh, sheb, sparc, sparc64, spork8, spirv32, spirv64, thumb,
        thumbeb, ve, wasm32, wasm64, x86_16, x86, x86_64, xcore, xtensa, xtensaeb,
        // zig fmt: on

        pub const isAarch64 = startsWithAny(&.{"aarch64"});
        pub const isArm = startsWithAny(&.{ "arm", "thumb" });
        pub const isLoongarch = startsWithAny(&.{"loongarch"});
        pub const isMips = startsWithAny(&.{"mips"});
        pub const isNvptx = startsWithAny(&.{"nvptx"});
        pub const isPowerpc = startsWithAny(&.{"powerpc"});
        pub const isRiscv = startsWithAny(&.{"riscv"});
        pub const isSparc = startsWithAny(&.{"sparc"});
        pub const isSpirv = startsWithAny(&.{"spirv"});
        pub const isThumb = startsWithAny(&.{"thumb"});
        pub const isWasm = startsWithAny(&.{"wasm"});
        pub const isX86 = startsWithAny(&.{"x86"});

        pub const isAARCH64 = isAarch64;
        pub const isLoongArch = isLoongarch;
        pub const isMIPS = isMips;
        pub const isPowerPC = isPowerpc;
        pub const isRISCV = isRiscv;
        pub const isSPARC = isSparc;
        pub const isSpirV = isSpirv;

        fn startsWithAny(comptime stems: []const []const u8) fn (comptime Arch) callconv(.@"inline") bool {
            return struct {
                inline fn holds(comptime arch: Arch) bool {
                    inline for (stems) |stem| if (comptime mem.startsWith(u8, @tagName(arch), stem)) return true;
                    return false;
                }
            }.holds;
        }

        /// The order of a number's bytes.
        pub inline fn endian(arch: Arch) Endian {
            return if (arch.isNvptx()) .little else @libraryLacks("the byte order of another machine");
        }
    };
};
