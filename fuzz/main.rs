//! libFuzzer on the target that `ORBI_FUZZ_TARGET` names. Without one, it prints their names.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs, io, process};

use orbi::fuzzing::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("ORBI_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        process::exit(i32::from(!name.is_empty()))
    })
});

/// Writes `corpus/` and `dictionary` in the current folder, before libFuzzer reads them.
fn prepare(target: &Target) -> io::Result<()> {
    fs::create_dir_all("corpus")?;
    for (index, sample) in (target.samples)().iter().enumerate() {
        fs::write(format!("corpus/sample-{index}"), sample)?;
    }
    let escaped = |piece: &[u8]| piece.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    fs::write("dictionary", target.pieces.iter().map(|piece| format!("\"{}\"\n", escaped(piece))).collect::<String>())
}

libfuzzer_sys::fuzz_target!(init: prepare(&TARGET).unwrap(), |input: &[u8]| (TARGET.check)(input));
