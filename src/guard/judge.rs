//! From replies to the standing of each input, and to the table of classes.

use std::collections::{BTreeMap, HashSet};

use super::inputs::Inputs;
use super::pinning::Reply;
use super::value::Json;
use super::wording::visible;
use super::{Class, ClassCounts, Example, OracleResult, Seen, Standing};
use crate::config::Guard;
use crate::process::Exit;

const EXAMPLES: usize = 3;

/// Every list has one entry for each input.
pub struct Evidence<'a> {
    pub guard: &'a Guard,
    pub inputs: &'a Inputs,
    /// In the order of the guard's oracles.
    pub answers: &'a [Vec<Option<Json>>],
    pub base: &'a [Reply],
    /// Skipped where the first run crashed.
    pub base_again: &'a [Reply],
    pub head: &'a [Reply],
}

pub fn standing(base: &Reply, base_again: &Reply, head: &Reply, expected: &[&Json]) -> Standing {
    let matches = |reply: &Reply| reply.value().is_some_and(|value| expected.contains(&value));
    match expected {
        _ if matches!(head, Reply::Skipped) => Standing::Skipped,
        _ if base.value().is_some() && base_again.value().is_some() && head.crash().is_some() => Standing::Regressed,
        _ if base.value() != base_again.value() => Standing::Unstable,
        [] if base.value() == head.value() => Standing::Unchecked,
        [] => Standing::Unexplained,
        _ if matches(base) && !matches(head) => Standing::Regressed,
        [first, rest @ ..] if rest.iter().any(|other| other != first) => Standing::Disputed,
        _ if matches(base) => Standing::Right,
        _ if matches(head) => Standing::Fixed,
        _ => Standing::StillWrong,
    }
}

impl Evidence<'_> {
    /// `redact` takes secrets out of a text.
    pub fn classes(&self, redact: &dyn Fn(String) -> String) -> Vec<Class> {
        let mut places = vec![BTreeMap::<Standing, Vec<usize>>::new(); self.inputs.classes.len()];
        let mut covered = vec![false; self.inputs.classes.len()];
        let mut expected = Vec::new();
        for (place, input) in self.inputs.list.iter().enumerate() {
            expected.clear();
            expected.extend(self.answers.iter().filter_map(|answers| answers[place].as_ref()));
            let standing = standing(&self.base[place], &self.base_again[place], &self.head[place], &expected);
            places[input.class].entry(standing).or_default().push(place);
            covered[input.class] |= !expected.is_empty();
        }
        let class = |((name, places), covered): ((&String, BTreeMap<_, Vec<_>>), bool)| {
            let count = |standing| places.get(&standing).map_or(0, Vec::len);
            let counts = ClassCounts {
                name: name.clone(),
                must_fix: self.guard.must_fix.iter().any(|class| class.value == *name),
                uncovered: !covered,
                inputs: places.values().map(Vec::len).sum(),
                right: count(Standing::Right),
                fixed: count(Standing::Fixed),
                regressed: count(Standing::Regressed),
                still_wrong: count(Standing::StillWrong),
                disputed: count(Standing::Disputed),
                unexplained: count(Standing::Unexplained),
                unchecked: count(Standing::Unchecked),
                unstable: count(Standing::Unstable),
                skipped: count(Standing::Skipped),
            };
            let disputed = places.get(&Standing::Disputed).map_or(&[][..], Vec::as_slice);
            let disputants = self.disputants(&counts, disputed, redact);
            let notable = places.into_iter().filter(|(standing, _)| *standing < Standing::Fixed);
            let examples = notable.flat_map(|(standing, places)| {
                self.shortest(places).into_iter().map(move |place| self.example(standing, place, redact))
            });
            Class { counts, examples: examples.collect(), disputants }
        };
        self.inputs.classes.iter().zip(places).zip(covered).map(class).collect()
    }

    pub fn oracles(&self) -> Vec<OracleResult> {
        let oracle = |(oracle, answers): (&crate::config::Oracle, &Vec<Option<Json>>)| {
            let given = || answers.iter().zip(self.base).filter(|(answer, _)| answer.is_some());
            let against_base = given().filter(|(answer, base)| answer.as_ref() != base.value()).count();
            OracleResult { name: oracle.name.clone(), answers: given().count(), against_base }
        };
        self.guard.oracles.iter().zip(self.answers).map(oracle).collect()
    }

    pub fn distinct(&self) -> usize {
        self.inputs.list.iter().map(|input| input.value.meaning()).collect::<HashSet<_>>().len()
    }

    fn disputants(
        &self,
        class: &ClassCounts,
        disputed: &[usize],
        redact: &dyn Fn(String) -> String,
    ) -> BTreeMap<String, Option<Example>> {
        let shortest = |answers: &[Option<Json>]| {
            let alone = |&at: &usize| {
                Some((standing(&self.base[at], &self.base_again[at], &self.head[at], &[answers[at].as_ref()?]), at))
            };
            let blocking = disputed.iter().filter_map(alone).filter(|(standing, _)| class.blocks(*standing));
            let (standing, place) = blocking.min_by_key(|(_, place)| self.inputs.list[*place].value.text().len())?;
            Some(self.example(standing, place, redact))
        };
        let oracles = self.guard.oracles.iter().zip(self.answers);
        let disputing = oracles.filter(|(_, answers)| disputed.iter().any(|&place| answers[place].is_some()));
        disputing.map(|(oracle, answers)| (oracle.name.clone(), shortest(answers))).collect()
    }

    fn shortest(&self, mut places: Vec<usize>) -> Vec<usize> {
        let text = |place: &usize| self.inputs.list[*place].value.text();
        places.sort_by_key(|place| text(place).len());
        let mut shown = HashSet::new();
        places.into_iter().filter(|place| shown.insert(text(place))).take(EXAMPLES).collect()
    }

    fn example(&self, standing: Standing, place: usize, redact: &dyn Fn(String) -> String) -> Example {
        let text = |value: &Json| visible(&redact(value.text().to_owned()));
        let seen = |replies: &[Reply]| match &replies[place] {
            Reply::Value(value) => Seen::Value(text(value)),
            Reply::Crashed(crash) if crash.exit == Exit::TimedOut => Seen::Crash("hung".into()),
            Reply::Crashed(crash) => Seen::Crash(match cause(&crash.log) {
                Some(cause) => format!("{}: {cause}", crash.exit),
                None => crash.exit.to_string(),
            }),
            Reply::Skipped => Seen::Crash("was not tried".into()),
        };
        let answers = self.guard.oracles.iter().zip(self.answers);
        Example {
            standing,
            input: text(&self.inputs.list[place].value),
            base: seen(self.base),
            base_again: (standing == Standing::Unstable).then(|| seen(self.base_again)),
            head: seen(self.head),
            expected: answers.filter_map(|(it, all)| Some((it.name.clone(), text(all[place].as_ref()?)))).collect(),
        }
    }
}

/// The line of a crash's log that most likely names its cause. Some runtimes print a stack after it.
fn cause(log: &str) -> Option<&str> {
    let lines = || log.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    lines().find(|line| ["Error:", "Exception:", "panic"].iter().any(|sign| line.contains(sign))).or(lines().next())
}

#[cfg(test)]
mod tests {
    use super::Standing::*;
    use super::*;
    use crate::guard::pinning::Crash;

    fn reply(text: &str) -> Reply {
        match text {
            "crash" => Reply::Crashed(Box::new(Crash { exit: Exit::Code(1), log: String::new() })),
            "-" => Reply::Skipped,
            _ => Reply::Value(Json::parse(text.as_bytes()).unwrap()),
        }
    }

    #[test]
    fn each_input_stands_as_the_manual_says() {
        // The base, the base again, the head, then each oracle that answers.
        for (row, expected) in [
            ("1 1 1 1", Right),
            ("1 1 2 2 2.0", Fixed),
            ("crash - 2 2", Fixed),
            ("1 1 2 1", Regressed),
            ("1 1 3 1 2", Regressed),
            ("1 1 crash", Regressed),
            ("1 1 crash 2", Regressed),
            ("1 2 crash 2", Regressed),
            ("1 1 1 2", StillWrong),
            ("1 1 3 2", StillWrong),
            ("crash - crash 2", StillWrong),
            ("1 1 2 1 2", Disputed),
            ("1 1 1 1 2", Disputed),
            ("3 3 2 1 2", Disputed),
            ("1 1 2", Unexplained),
            ("crash - 2", Unexplained),
            ("1 1 1", Unchecked),
            ("crash - crash", Unchecked),
            ("1 2 3 1", Unstable),
            ("1 crash crash 1", Unstable),
            ("1 1 - 1", Skipped),
        ] {
            let replies: Vec<_> = row.split(' ').map(reply).collect();
            let oracles: Vec<_> = replies[3..].iter().filter_map(Reply::value).collect();
            assert_eq!(standing(&replies[0], &replies[1], &replies[2], &oracles), expected, "{row}");
        }
    }
}
