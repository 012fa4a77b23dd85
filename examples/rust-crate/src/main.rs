/// Ready for the driver's `cuModuleLoadData`, once it has a zero byte at its end.
const SCALE: &str = include_str!(concat!(env!("OUT_DIR"), "/scale.ptx"));

fn main() {
    print!("{SCALE}");
}
