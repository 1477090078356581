//! Users' text as one word of a shell command.

/// For a script that orbi writes.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).expect("only NUL cannot be quoted").into_owned()
}

/// For a command that a message shows between backticks, and a person pastes.
///
/// What a terminal, an annotation or Markdown would show differently is written as escapes.
pub fn pasted(word: &str) -> String {
    let is_shown_as_it_is = |it: char| it.is_alphanumeric() || (matches!(it, ' '..='~') && !"`#".contains(it));
    if word.chars().all(is_shown_as_it_is) && !word.contains("  ") {
        return quoted(word);
    }
    let escaped = word.chars().map(|it| match it.is_alphanumeric() || "-_./:".contains(it) {
        true => it.to_string(),
        false => it.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect(),
    });
    format!("$'{}'", escaped.collect::<String>())
}
