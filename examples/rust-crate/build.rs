use ptxlens_analysis::{Options, compile_for_cargo, parse_arch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = Options::default();
    options.arch = parse_arch("sm_75")?;
    compile_for_cargo("kernels/scale.cu", "scale.ptx", &options)?;
    Ok(())
}
