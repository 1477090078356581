//! Each target on its samples, mangled by seeded chance.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::TARGETS;
use crate::config::tests::chance::seeded;

#[test]
fn every_property_holds_for_mangled_samples() {
    for target in TARGETS {
        let samples = (target.samples)();
        samples.iter().for_each(|sample| (target.check)(sample));
        let config = ProptestConfig { cases: seeded().cases / 2, test_name: Some(target.name), ..seeded() };
        proptest!(config, |(text in mangled(samples, target.pieces))| (target.check)(&text));
    }
}

/// One of `samples`, with parts removed or repeated, and `pieces` put in.
fn mangled(samples: Vec<Vec<u8>>, pieces: &'static [&'static [u8]]) -> impl Strategy<Value = Vec<u8>> {
    let one = prop_oneof![
        6 => select(pieces).prop_map(Mangle::Insert),
        3 => (1..200usize).prop_map(Mangle::Remove),
        3 => (1..400usize).prop_map(Mangle::Repeat),
        1 => Just(Mangle::Cut),
    ];
    (select(samples), prop::collection::vec((one, any::<Index>()), 1..8)).prop_map(|(mut text, mangles)| {
        mangles.iter().for_each(|(mangle, at)| mangle.apply(&mut text, *at));
        text
    })
}

#[derive(Clone, Debug)]
enum Mangle {
    Insert(&'static [u8]),
    Remove(usize),
    Repeat(usize),
    Cut,
}

impl Mangle {
    fn apply(&self, text: &mut Vec<u8>, at: Index) {
        let at = at.index(text.len() + 1);
        let span = |length: usize| at..text.len().min(at + length);
        match *self {
            Self::Insert(piece) => drop(text.splice(at..at, piece.iter().copied())),
            Self::Remove(length) => drop(text.drain(span(length))),
            Self::Repeat(length) => drop(text.splice(at..at, text[span(length)].to_vec())),
            Self::Cut => text.truncate(at),
        }
    }
}
