//! The one kind of error that is the caller's to correct. Every other error means that orbi could not decide.

#[derive(Debug)]
pub struct Unusable {
    pub message: String,
    pub suggestion: String,
}

impl Unusable {
    pub fn new(message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self { message: message.into(), suggestion: suggestion.into() }
    }

    /// `name` is not among the `known` names of its `kind`. `otherwise` is the advice when none comes close.
    pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> Self {
        let nearest = known.into_iter().map(|known| (strsim::damerau_levenshtein(name, known), known)).min();
        let suggestion = match nearest {
            Some((distance @ 1..=2, nearest)) if distance < name.len() => format!("Did you mean `{nearest}`?"),
            _ => otherwise.to_owned(),
        };
        Self::new(format!("unknown {kind} `{name}`"), suggestion)
    }
}

impl std::fmt::Display for Unusable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}\n{}", self.message, self.suggestion)
    }
}

impl std::error::Error for Unusable {}
