//! An instance's published test ids, beside those that orbi's reports give.

use std::collections::BTreeSet;

use super::Instance;
use crate::grade::{Calibration, Code, Finding, some_of};

/// The entry in an exported FAIL_TO_PASS that stands for the whole verdict. It is no test.
pub const VERDICT: &str = "orbi::verdict";

/// `id` as one word, since SWE-bench's log parsers cut an id at its first space.
pub fn one_word(id: &str) -> String {
    let escape = |it: char| match it.is_ascii_graphic() && !matches!(it, '%' | '>') {
        true => it.to_string(),
        false => it.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
    };
    id.chars().map(escape).collect()
}

/// The file in an id as pytest prints it.
pub(super) fn file_of(published: &str) -> Option<&str> {
    published.split_once("::").map(|(file, _)| file).filter(|file| file.ends_with(".py"))
}

/// The id as a JUnit report would have it, if its runner spells it otherwise.
fn respelled(published: &str) -> Option<String> {
    if let Some(file) = file_of(published) {
        let (names, parameters) = published.split_at(published.find('[').unwrap_or(published.len()));
        let (classes, name) = names.strip_prefix(file)?.rsplit_once("::")?;
        let module = file.strip_suffix(".py")?.replace('/', ".");
        return Some(format!("{module}{}::{name}{parameters}", classes.replace("::", ".")));
    }
    // unittest prints `name (module.Class)`, and from Python 3.11 `name (module.Class.name)`.
    let (name, class) = published.strip_suffix(')')?.split_once(" (")?;
    Some(format!("{}::{name}", class.strip_suffix(&format!(".{name}")).unwrap_or(class)))
}

/// Those of `ours` that a published id can mean. Many lack their file, or end at a space in their parameters.
fn meant<'a>(published: &str, ours: &BTreeSet<&'a str>) -> Vec<&'a str> {
    let id = respelled(published).unwrap_or_else(|| published.to_owned());
    if let Some(&exact) = ours.get(id.as_str()) {
        return vec![exact];
    }
    let (is_cut, bare) = (id.matches('[').count() > id.matches(']').count(), format!("::{id}"));
    let fits = |our: &&str| {
        our.ends_with(&bare) || is_cut && our.starts_with(&id) || published.contains('%') && one_word(our) == published
    };
    ours.iter().copied().filter(fits).collect()
}

/// Those of `ours` that are among the `published`.
pub(super) fn among<'a>(published: &[String], ours: &'a BTreeSet<String>) -> BTreeSet<&'a str> {
    let ours = ours.iter().map(String::as_str).collect();
    published.iter().flat_map(|id| meant(id, &ours)).collect()
}

fn lacking<'a>(published: &'a [String], ours: &BTreeSet<&str>) -> Vec<&'a str> {
    published.iter().map(String::as_str).filter(|id| *id != VERDICT && meant(id, ours).is_empty()).collect()
}

impl Instance {
    /// Where a calibrated grader asks less than the published lists do.
    pub fn differences(&self, calibration: &Calibration) -> Vec<Finding> {
        let required: BTreeSet<_> = calibration.required().collect();
        let turned = calibration.result.fail_to_pass.iter().map(String::as_str).collect();
        let unasked = lacking(&self.fail_to_pass, &required);
        let mut unturned = lacking(&self.fail_to_pass, &turned);
        unturned.retain(|id| !unasked.contains(id));
        let mend = "They are skipped, left out or not run here. Mend the task's `setup` or `checks` to grade on them.";
        let differences = [
            ("FAIL_TO_PASS", "that no candidate has to pass here", unasked, mend),
            ("FAIL_TO_PASS", "that pass on the base here", unturned, "Candidates have to pass them all the same."),
            ("PASS_TO_PASS", "that no candidate has to pass here", lacking(&self.pass_to_pass, &required), mend),
        ];
        let finding = |(list, clause, ids, next): (&str, &str, Vec<&str>, &str)| {
            let message = format!("The published {list} has tests {clause}: {}.", some_of(ids));
            Finding::new(Code::UnlikePublished, message, next).at(&calibration.rig().plan.task.at)
        };
        differences.into_iter().filter(|(_, _, ids, _)| !ids.is_empty()).map(finding).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_spelling_finds_its_test_and_no_other() {
        let ours = ["t.test_a.B::test_c[x::y z]", "t.test_a::test_d", "t.test_a::test_dd", "m.C::test_e", "p::TestF/g"];
        for (published, index) in [
            ("t/test_a.py::B::test_c[x::y z]", 0),
            ("t/test_a.py::B::test_c[x::y", 0),
            ("t.test_a.B::test_c[x::y%20z]", 0),
            ("t/test_a.py::test_d", 1),
            ("test_d", 1),
            ("test_e (m.C)", 3),
            ("test_e (m.C.test_e)", 3),
            ("TestF/g", 4),
        ] {
            assert_eq!(meant(published, &ours.into()), [ours[index]], "{published}");
        }
        for published in ["t/test_b.py::test_d", "test_", "d", "t/test_a.py::B::test_c[x]"] {
            assert!(meant(published, &ours.into()).is_empty(), "{published}");
        }
    }
}
