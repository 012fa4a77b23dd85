//! The architectures and PTX versions that exist.

use ptxlens_source::{Arch, ArchVariant, PtxVersion};

/// Each architecture, with the first PTX version, times ten, of it and of its `a` and `f` variants; zero if there is no
/// such variant. The floor is 2.3, which brought `.address_size`.
const ARCHITECTURES: &[(u16, [u8; 3])] = &[
    (20, [23, 0, 0]),
    (21, [23, 0, 0]),
    (30, [30, 0, 0]),
    (32, [40, 0, 0]),
    (35, [31, 0, 0]),
    (37, [41, 0, 0]),
    (50, [40, 0, 0]),
    (52, [41, 0, 0]),
    (53, [42, 0, 0]),
    (60, [50, 0, 0]),
    (61, [50, 0, 0]),
    (62, [50, 0, 0]),
    (70, [60, 0, 0]),
    (72, [61, 0, 0]),
    (75, [63, 0, 0]),
    (80, [70, 0, 0]),
    (86, [71, 0, 0]),
    (87, [74, 0, 0]),
    (88, [90, 0, 0]),
    (89, [78, 0, 0]),
    (90, [78, 80, 0]),
    (100, [86, 86, 88]),
    (101, [86, 86, 88]),
    (103, [88, 88, 88]),
    (107, [94, 94, 94]),
    (110, [90, 90, 90]),
    (120, [87, 87, 88]),
    (121, [88, 88, 88]),
];

/// Each major version, with its last minor one.
const VERSIONS: &[(u8, u8)] = &[(2, 3), (3, 2), (4, 3), (5, 0), (6, 5), (7, 8), (8, 8), (9, 5)];

/// The first version whose modules can be linked with others.
pub const RELOCATABLE_VERSION: PtxVersion = PtxVersion { major: 3, minor: 1 };

/// Every target, with the lowest PTX version that can name it.
pub fn targets() -> impl Iterator<Item = (Arch, PtxVersion)> {
    ARCHITECTURES.iter().flat_map(|&(number, versions)| {
        let variants = [ArchVariant::Portable, ArchVariant::Specific, ArchVariant::Family].into_iter().zip(versions);
        variants.filter(|&(_, tenths)| tenths > 0).map(move |(variant, tenths)| {
            (Arch { number, variant }, PtxVersion { major: tenths / 10, minor: tenths % 10 })
        })
    })
}

/// `None` if there is no such target.
pub fn lowest_version(arch: Arch) -> Option<PtxVersion> {
    targets().find(|target| target.0 == arch).map(|target| target.1)
}

/// Reads `sm_90a` or `compute_90a`.
pub fn parse_arch(text: &str) -> Result<Arch, String> {
    let name = text.strip_prefix("compute_").map_or_else(|| text.to_owned(), |number| format!("sm_{number}"));
    targets().map(|target| target.0).find(|arch| arch.to_string() == name).ok_or_else(|| {
        let names: Vec<String> = targets().map(|target| target.0.to_string()).collect();
        format!("`{text}` is not an architecture; the known ones are {}", names.join(", "))
    })
}

/// Reads `8.0`.
pub fn parse_version(text: &str) -> Result<PtxVersion, String> {
    let all = || VERSIONS.iter().flat_map(|&(major, last)| (0..=last).map(move |minor| PtxVersion { major, minor }));
    all().find(|version| version.to_string() == text).ok_or_else(|| {
        let newest = all().last().map(|version| version.to_string()).unwrap_or_default();
        format!("`{text}` is not a PTX version; they look like 7.8, and the newest is {newest}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_targets_and_versions_parse() {
        assert_eq!(parse_arch("compute_90a"), Ok(Arch { number: 90, variant: ArchVariant::Specific }));
        assert_eq!(parse_arch("sm_100f").map(lowest_version), Ok(parse_version("8.8").ok()));
        assert!(["sm_80a", "sm_90f", "sm_81", "80", ""].iter().all(|text| parse_arch(text).is_err()));
        assert!(["7.9", "8", "1.4", "8.00"].iter().all(|text| parse_version(text).is_err()));
    }
}
