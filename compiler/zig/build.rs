fn main() {
    // The library is embedded by a macro, which cannot tell cargo about files that are added later.
    println!("cargo::rerun-if-changed=std");
}
