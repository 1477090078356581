//! The published schemas are those that files are checked against.

use std::fs;
use std::path::Path;

use crate::config::guard::GuardFile;
use crate::config::harness_file::HarnessFile;
use crate::config::written::{ConfigFile, TaskFile};
use crate::config::yaml::schema;

#[test]
fn the_published_schemas_are_current() {
    for (name, schema) in
        [("config", schema::<ConfigFile>()), ("task", schema::<TaskFile>()), ("guard", schema::<GuardFile>())]
    {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{name}.schema.json"));
        let current = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &current).unwrap();
        }
        assert!(
            fs::read_to_string(&path).is_ok_and(|published| published == current),
            "{} is out of date. Refresh it with: UPDATE_SCHEMAS=1 cargo test --lib schemas",
            path.display(),
        );
    }
    assert_published("config", &schema::<ConfigFile>());
    assert_published("task", &schema::<TaskFile>());
    assert_published("harness", &schema::<HarnessFile>());
}

pub fn assert_published(name: &str, schema: &schemars::Schema) {
    assert_current(&format!("schemas/{name}.schema.json"), &(serde_json::to_string_pretty(schema).unwrap() + "\n"));
}

/// Holds a generated file to what generates it.
pub fn assert_current(file: &str, current: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, current).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|published| published == current),
        "{file} is out of date. Refresh it with: UPDATE_SCHEMAS=1 cargo test --lib published",
    );
}
