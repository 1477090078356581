//! What holds for any input to each reader. The tests check it on mangled samples, and `fuzz/run` under libFuzzer.

mod configuration;
mod json;
mod reports;
mod sources;
#[cfg(test)]
mod tests;

use crate::git::ByteSlice;

pub struct Target {
    pub name: &'static str,
    /// Panics when a property does not hold for the input.
    pub check: fn(&[u8]),
    /// Inputs to start from.
    pub samples: fn() -> Vec<Vec<u8>>,
    /// Text that means something to the reader, to put into them.
    pub pieces: &'static [&'static [u8]],
}

pub const TARGETS: &[Target] = &[
    reports::JUNIT,
    reports::TAP,
    reports::GO,
    reports::LIBTEST,
    configuration::CONFIG,
    configuration::TASK,
    configuration::HARNESS,
    configuration::GUARD,
    configuration::SHELL,
    configuration::PACKAGE,
    sources::INLINE_TESTS,
    sources::HUNKS,
    json::GUARD_VALUES,
    json::INSTANCES,
    json::PREDICTIONS,
];

fn samples(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_owned()).collect()
}

/// With a byte order mark and CRLF.
fn saved_on_windows(text: &[u8]) -> Vec<u8> {
    ["\u{feff}".as_bytes(), &text.replace("\r\n", "\n").replace("\n", "\r\n")].concat()
}

/// For a reader of two texts, which a form feed divides.
fn halves(input: &[u8]) -> (&[u8], &[u8]) {
    input.split_once_str("\x0c").unwrap_or((input, b""))
}

fn file_with(content: &[u8]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}
