//! The manual against the checkout.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use ptxlens_suites::repository;
use ptxlens_suites::runner::Suite;
use regex_lite::Regex;

pub fn add_cases(suite: &mut Suite) {
    suite.add("manual::crates_depend_on_what_the_table_says", crates);
    suite.add("manual::links_and_paths_lead_somewhere", links);
}

fn crates() -> Result<()> {
    let page = fs::read_to_string(repository().join("docs/architecture.md"))?;
    let (row, dependency) =
        (Regex::new(r"(?m)^\| `(compiler/\w+|settings|server)` \|.*\|(.*)\|")?, Regex::new(r"(?m)^ptxlens-(\w+)")?);
    ensure!(
        row.find_iter(&page).count() == repository().join("compiler").read_dir()?.count() + 2,
        "a crate has no row"
    );
    for (_, [folder, listed]) in row.captures_iter(&page).map(|found| found.extract()) {
        let manifest = fs::read_to_string(repository().join(folder).join("Cargo.toml"))?;
        let own = manifest.split("[dev-dependencies]").next().unwrap_or_default();
        let real: BTreeSet<&str> = dependency.captures_iter(own).map(|found| found.extract::<1>().1[0]).collect();
        ensure!(
            real == listed.split([',', ' ']).filter(|name| !name.is_empty()).collect(),
            "{folder} depends on {real:?}"
        );
    }
    Ok(())
}

fn anchors(page: &str) -> Vec<String> {
    let anchor =
        |heading: &str| heading.trim().to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
    page.lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| anchor(line.trim_start_matches('#')).replace(' ', "-"))
        .collect()
}

fn links() -> Result<()> {
    let link = Regex::new(r"\]\(([^):#]*)#?([^):]*)\)")?;
    let path = Regex::new(r"`((?:compiler|server|settings|tests|editors|examples)/[\w./-]+)`")?;
    let pages = repository().join("docs").read_dir()?.flatten().map(|entry| entry.path()).filter(|page| page.is_file());
    let mut broken = Vec::new();
    for page in pages.chain([repository().join("README.md")]) {
        let text = fs::read_to_string(&page)?;
        let prose: String = text.split("```").step_by(2).collect();
        for (whole, [file, anchor]) in link.captures_iter(&prose).map(|found| found.extract()) {
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists()
                && (anchor.is_empty() || anchors(&fs::read_to_string(target)?).iter().any(|each| each == anchor));
            broken.extend((!is_there).then(|| format!("{}: {whole}", page.display())));
        }
        let named = path.captures_iter(&prose).map(|found| found.extract::<1>().1[0]);
        broken.extend(named.filter(|named| !repository().join(named).exists()).map(String::from));
    }
    ensure!(broken.is_empty(), "{broken:#?}");
    Ok(())
}
