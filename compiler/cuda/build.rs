fn main() {
    // The headers are embedded by a macro, which cannot tell cargo about files that are added later.
    println!("cargo::rerun-if-changed=include");
}
