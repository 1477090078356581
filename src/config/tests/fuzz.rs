//! Sound files, mangled by seeded chance.

use proptest::prelude::*;

use super::chance::{mangled, seeded};
use super::*;

const SAMPLES: [(&str, &str); 4] = [
    (
        "config.yml",
        "version: 1\nsetup:\n  run: |\n    make\n  inputs: [a, 'b/**']\nenv: &e {TZ: UTC}\npath: [bin]\ngrader:\n  \
         checks:\n    - run: make test # 名\n      report: tap\n  timeout: 10m\ncalibration: {repeat: 2, probes: warn}\n",
    ),
    (
        "tasks/a.yml",
        "issue: >\n  Broken.\nbase: 12345e7\ngood: [v2]\nbad:\n  - v1\n  - {rev: \"v3\", fails: ['*x*'], expect: timeout}\n",
    ),
    ("harnesses/h.yml", "parent: plain\nimplement: {agent: command, run: ./x}\nreview: null\nbudget: {minutes: 1.5}\n"),
    ("guards/g/guard.yml", "generate: a\nobserve: b\noracles:\n  one: c\nmust_fix: [x]\npaths: ['src/**']\n"),
];

#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"\n", b"\r", b"\t", b"  ", b"\0", b"\xff", b"\xef\xbb\xbf", "名".as_bytes(), "\u{85}\u{2028}".as_bytes(), b": ", b"- ", b"? ",
    b"[", b"]", b"{", b"}", b",", b"'", b"\"", b"\\", b"#", b"|", b">-", b"&a ", b"*a ", b"*e ", b"<<: ", b"!!binary ", b"!x ",
    b"\n---\n", b"\n...\n", b"%YAML 1.2\n", b"~", b".nan", b"-1", b"1e999", b"99999999999999999999", b"../", b"/",
];

fn files(mangled: Option<(&str, &[u8])>) -> Memory {
    let samples = SAMPLES.iter().map(|(path, text)| (*path, text.as_bytes())).chain(mangled);
    samples.fold(Memory::default(), |files, (path, text)| files.with(&format!("{FOLDER}/{path}"), text))
}

#[test]
fn the_samples_are_sound() {
    assert_eq!(listed(&load(&files(None))), [""; 0]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_task_is_loaded_or_there_is_a_mistake_that_can_be_shown(
        (path, text) in (0..SAMPLES.len())
            .prop_flat_map(|index| (Just(SAMPLES[index].0), mangled(vec![SAMPLES[index].1.into()], PIECES))),
    ) {
        let loaded = load(&files(Some((path, &text))));
        prop_assert!(loaded.project.tasks.len() == 1 || !loaded.mistakes.is_empty());
        let shown = render_mistakes(&loaded.mistakes);
        prop_assert!(loaded.mistakes.iter().all(|mistake| shown.contains(&mistake.at.file.path)));
    }
}
