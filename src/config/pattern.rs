//! The regular expressions that are written in orbi's own source.

use regex::Regex;

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are fixed")
}
