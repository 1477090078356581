//! Two versions of a source file: moving its inline tests, and splitting its change into hunks.

use std::path::Path;

use super::{Target, halves, samples};
use crate::git::ByteSlice;
use crate::grade::inline_tests::{graft, without_tests};
use crate::grade::syntax::Language;
use crate::grade::{Texts, essence};

#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"\n", b"\r\n", b"a\n", b"\xff", "名".as_bytes(), b"{", b"}", b"\"", b"//", b"/*", b"*/", b"/// A.\n", b"#[test]", b"#[cfg(test)]",
    b"#[inline]\n", b"mod m {", b"mod m;", b"fn t() {}", b"use a::b;", b"m!();",
];

fn versions() -> Vec<Vec<u8>> {
    samples(&[
        "fn a() -> u8 { 1 }\n#[cfg(test)]\nmod tests { fn old() {} }\n/// Mine.\n#[test]\nfn mine() {}\n\x0c\
         fn a() -> u8 { 2 }\n\n#[cfg(test)]\nmod tests {}\n#[tokio::test]\nasync fn added() {}",
        "mod m { fn b() {} #[test] fn t() {} }\n\x0cmod m { #[cfg(test)] use a::b; #[test] fn u() {} }\n",
        "a\nb\n\nc\na\nb\n\x0cb\na\n\nc\nc\nb",
    ])
}

pub const INLINE_TESTS: Target = Target {
    name: "inline-tests",
    check: |input| {
        let (own, from) = halves(input);
        assert_eq!(graft(own, own), None);
        let Some(grafted) = graft(own, from) else { return };
        let is_sound = |source: &[u8]| !Language::Rust.parse(source).root_node().has_error();
        if is_sound(own) && is_sound(from) && is_sound(&grafted) {
            let code = |source: &[u8]| essence(Path::new("a.rs"), &without_tests(source));
            assert_eq!(code(&grafted).as_bstr(), code(own).as_bstr(), "more than tests moved");
            assert_eq!(graft(&grafted, from).as_deref().map(ByteSlice::as_bstr), None, "some tests did not move");
        }
    },
    samples: versions,
    pieces: PIECES,
};

pub const HUNKS: Target = Target {
    name: "hunks",
    check: |input| {
        let (old, new) = halves(input);
        let (mut text, hunks) = (new.to_owned(), Texts::new(b"a.txt", old, new).hunks());
        // From the last, so that the places of those before it stay right.
        for hunk in hunks.iter().rev() {
            let undone = Texts::new(b"a.txt", old, &text).without(hunk);
            assert_ne!(undone, text);
            text = undone;
        }
        assert_eq!(text.as_bstr(), old.as_bstr(), "undoing every hunk leads back to the base");

        let rust = Texts::new(b"a.rs", old, new);
        for hunk in &rust.hunks() {
            assert!((1..=new.lines().count().max(1)).contains(&rust.line_of(hunk)));
            assert!(rust.without(hunk) != new && !rust.show(hunk).is_empty());
        }
    },
    samples: versions,
    pieces: PIECES,
};
