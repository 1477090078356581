//! A workspace's only way out: a loopback proxy to one model, which holds the key and counts the tokens.

mod tokens;

pub use tokens::{Meter, Tokens};
