//! The part of a long log or list of tests that is shown.

use super::{count, shorten};

const TESTS_IN_A_ROW: usize = 3;
const TESTS_IN_A_LIST: usize = 20;
const LONGEST_ID: usize = 100;
const LOG_LINES: usize = 40;
const LONGEST_LOG_LINE: usize = 400;

pub fn log_end(log: &str) -> String {
    let lines: Vec<_> = log.trim_end().lines().collect();
    let skipped = lines.len().saturating_sub(LOG_LINES);
    let cut = (skipped > 0).then(|| format!("… {}", count(skipped, "earlier line")));
    let kept = lines[skipped..].iter().map(|line| shorten(line, LONGEST_LOG_LINE));
    cut.into_iter().chain(kept).collect::<Vec<_>>().join("\n")
}

/// The first distinct test ids, each with how often it occurs, and the number of tests that they leave out.
pub struct Sample {
    shown: Vec<String>,
    more: usize,
}

impl Sample {
    pub fn for_row(ids: &[String]) -> Self {
        Self::new(ids, TESTS_IN_A_ROW, LONGEST_ID)
    }

    pub fn for_list(ids: &[String]) -> Self {
        Self::new(ids, TESTS_IN_A_LIST, LONGEST_LOG_LINE)
    }

    fn new(ids: &[String], most: usize, longest: usize) -> Self {
        let mut rest: Vec<_> = ids.iter().collect();
        let mut shown = Vec::new();
        while let Some(&id) = rest.first().filter(|_| shown.len() < most) {
            let times = rest.extract_if(.., |other| *other == id).count();
            let id = shorten(id, longest);
            shown.push(if times == 1 { id } else { format!("{id} (×{times})") });
        }
        Self { shown, more: rest.len() }
    }

    /// Each id drawn by `draw`, then the number left out.
    pub fn entries(&self, draw: impl Fn(&str) -> String) -> Vec<String> {
        let more = (self.more > 0).then(|| format!("and {} more", self.more));
        self.shown.iter().map(|id| draw(id)).chain(more).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_accounts_for_every_test() {
        let ids = ["a", "b", "a", "c", "d", "d"].map(String::from);
        assert_eq!(Sample::for_row(&ids).entries(str::to_owned), ["a (×2)", "b", "c", "and 2 more"]);
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("日本語", 3), "日本語");
        assert_eq!(shorten("日本語です", 3), "日本…");
    }

    #[test]
    fn a_long_log_keeps_its_end_and_says_so() {
        let end = log_end(&(1..=100).map(|line| format!("{line}\n")).collect::<String>());
        assert!(end.starts_with("… 60 earlier lines\n61\n") && end.ends_with("\n100"), "{end}");
    }
}
