//! One result model, drawn as terminal text, JSON, Markdown and annotations.

pub mod actions;
mod annotations;
mod document;
#[cfg(test)]
mod examples;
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

pub use actions::Drawn;
pub use document::{Document, Gate};
pub use inert::plain;
pub use json::{json, json_of};
pub use junit::junit;
pub use markdown::{comment, markdown};
pub use runs::RunReport;
pub use study::{PredictionReport, csv, draw_experiment, draw_summary, page};
pub use terminal::terminal;
pub use wording::count;
