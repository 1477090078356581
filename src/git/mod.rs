//! Revisions, trees and diffs. The user's repository is only read: all that orbi makes or fetches goes to a [`Store`].

mod ancestry;
mod branch;
mod bulk;
mod check_in;
mod checkout;
mod cli;
mod diff;
mod example;
mod handles;
mod history;
mod lay_out;
mod lfs;
mod merge;
mod objects;
mod patch;
mod remote;
mod resolve;
mod selection;
mod store;
mod store_folder;
mod submodules;
mod synthetic;
mod tags;
mod tree_files;

pub use bulk::Bulk;
pub use checkout::Checkout;
pub use diff::{Change, Difference};
pub use example::create_repository;
pub use gix::bstr::{BStr, BString, ByteSlice};
pub use history::Logged;
pub use merge::Merged;
pub use objects::{Commit, Entry, Kind, Tree};
pub use resolve::Version;
pub use store::{Origin, Store};
pub use synthetic::Snapshot;
pub use tree_files::TreeFiles;

/// A path in a tree, as the file system takes it.
pub fn as_path(path: &[u8]) -> &std::path::Path {
    use std::os::unix::ffi::OsStrExt;
    std::ffi::OsStr::from_bytes(path).as_ref()
}

/// The folders that lead to `path`, outermost first.
pub fn folders_above(path: &[u8]) -> impl Iterator<Item = &BStr> {
    path.find_iter("/").map(|end| path[..end].as_bstr())
}
