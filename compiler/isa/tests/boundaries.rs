//! The table against `ptxas`: for each statement, the oldest target that accepts it, and the oldest version there.

use ptxlens_isa::{lowest_version, needs, targets};
use ptxlens_source::ArchVariant;

#[test]
fn the_table_gives_the_boundaries_that_ptxas_has() {
    let mut disagreements = Vec::new();
    for line in include_str!("boundaries.txt").lines().filter(|line| !line.starts_with('#')) {
        let code = line.splitn(3, ' ').nth(2).unwrap();
        let runs_on = |&arch: &_| needs(code, arch).iter().all(|need| need.targets.includes(arch));
        let allowed = targets().map(|target| target.0).filter(runs_on);
        let arch = allowed
            .min_by_key(|arch| {
                (arch.variant != ArchVariant::Portable, arch.number, arch.variant == ArchVariant::Specific)
            })
            .unwrap();
        let version = needs(code, arch).iter().map(|need| need.version).chain(lowest_version(arch)).max().unwrap();
        if format!("{arch} {version} {code}") != line {
            disagreements.push(format!("{arch} {version}, not {line}"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
