//! A machine that code is compiled for.

const Endian = @import("lang.zig").Endian;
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

        pub inline fn isNvptx(arch: Arch) bool {
            return arch == .nvptx or arch == .nvptx64;
        }

        pub inline fn isSpirv(arch: Arch) bool {
            return arch == .spirv32 or arch == .spirv64;
        }

        pub inline fn isX86(arch: Arch) bool {
            return arch == .x86_16 or arch == .x86 or arch == .x86_64;
        }

        pub inline fn isAarch64(arch: Arch) bool {
            return arch == .aarch64 or arch == .aarch64_be;
        }

        pub inline fn isWasm(arch: Arch) bool {
            return arch == .wasm32 or arch == .wasm64;
        }

        /// The order of a number's bytes.
        pub inline fn endian(arch: Arch) Endian {
            return if (arch.isNvptx()) .little else @libraryLacks("the byte order of another machine");
        }
    };
};
