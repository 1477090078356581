//! One result model, drawn as terminal text, JSON, Markdown and annotations.
