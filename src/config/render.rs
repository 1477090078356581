//! Mistakes as plain text, each with the line that it is on.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::Mistake;

/// More than a snippet shows of a long line.
const MOST_BYTES_AFTER: usize = 1000;

/// One paragraph for each mistake, without colour and without a final newline.
pub fn render_mistakes(mistakes: &[Mistake]) -> String {
    mistakes.iter().map(render).collect::<Vec<_>>().join("\n\n")
}

fn render(Mistake { at, message, suggestion }: &Mistake) -> String {
    let (before, after) = (&at.file.text[..at.span.start], &at.file.text[at.span.end..]);
    let before = visible(before.rsplit('\n').next().unwrap_or_default());
    let after = visible(after[..after.floor_char_boundary(MOST_BYTES_AFTER)].split('\n').next().unwrap_or_default());
    let text = visible(at.text());
    let snippet = Snippet::source(format!("{before}{text}{after}"))
        .path(visible(&at.file.path))
        .line_start(at.line())
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + text.len()));
    let report =
        Level::ERROR.primary_title(visible(message)).element(snippet).element(Level::HELP.message(visible(suggestion)));
    Renderer::plain().render(&[report])
}

/// Replaces what would move a terminal's cursor or reorder its text, one character for one, so that columns hold.
fn visible(text: &str) -> String {
    let replace = |character: char| match character {
        '\t' => character,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(replace).collect()
}
