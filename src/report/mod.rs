//! One result model, drawn as terminal text, JSON, Markdown and annotations.

pub mod actions;
mod annotations;
mod document;
mod drawn;
#[cfg(test)]
mod examples;
mod excerpt;
mod guard;
mod inert;
mod json;
mod junit;
mod markdown;
mod markup;
mod runs;
mod study;
mod terminal;
mod wording;

pub use annotations::errors;
pub use document::{Document, Gate};
pub use drawn::Drawn;
pub use guard::markdown as guard_markdown;
pub use inert::plain;
pub use json::{json, json_of};
pub use junit::junit;
pub use markdown::{comment, markdown, markdown_within};
pub use markup::{code, code_block, cut, prose};
pub use runs::{RunReport, RunSource};
pub use study::{PredictionReport, csv, dollars, draw_experiment, draw_summary, page};
pub use terminal::terminal;
pub use wording::count;

pub use crate::grade::shorten;
