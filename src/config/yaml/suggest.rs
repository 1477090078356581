//! The pieces of a mistake's wording.

const MOST_QUOTED_CHARS: usize = 100;

/// A user's text in backticks, on one line and of readable length.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take_while(|&it| it != '\n').take(MOST_QUOTED_CHARS).collect();
    format!("`{shown}{}`", if shown.len() < text.len() { "…" } else { "" })
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.chars().take(MOST_QUOTED_CHARS).collect::<String>().to_lowercase();
    let score = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let one_slip = word.len() > 2 && strsim::osa_distance(&word, &candidate) <= 1;
        strsim::jaro_winkler(&word, &candidate) + if one_slip { 1.0 } else { 0.0 }
    };
    let scored = candidates.into_iter().map(|candidate| (score(candidate), candidate));
    scored.filter(|(score, _)| *score > 0.85).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// "`a`, `b` or `c`"
pub(super) fn one_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let mut words: Vec<String> = words.into_iter().map(quoted).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}
