//! Writes entries of a YAML map, so that a file can have comments between them.

use std::collections::BTreeMap;

use serde::Serialize;

const WIDTH: usize = 120;

/// `key: value` and a line break, `indent` spaces in. Every text reads back exactly.
pub fn entry(indent: usize, key: &str, value: &(impl Serialize + ?Sized)) -> String {
    let json = serde_json::to_string(value).expect("the value is plain data");
    let yaml = serde_yaml::to_string(&BTreeMap::from([(key, value)])).expect("the value is plain data");
    // YAML 1.1, which is written, and 1.2, which is read, disagree on these. A block that keeps its
    // last blank lines ends the document.
    let is_disputed =
        |it: char| matches!(it, '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    if json.contains(is_disputed) || yaml.ends_with("\n...\n") {
        let escape = |it: char| if is_disputed(it) { format!("\\u{:04x}", u32::from(it)) } else { it.into() };
        return format!("{:indent$}{key}: {}\n", "", json.chars().map(escape).collect::<String>());
    }
    yaml.split_inclusive('\n')
        .map(|line| if line == "\n" { line.into() } else { format!("{:indent$}{line}", "") })
        .collect()
}

/// The same for a list, on one line if it fits.
pub fn list_entry(indent: usize, key: &str, items: &[String]) -> String {
    let quoted: Vec<String> = items.iter().map(|item| serde_json::Value::from(item.as_str()).to_string()).collect();
    let line = format!("{:indent$}{key}: [{}]\n", "", quoted.join(", "));
    if line.len() <= WIDTH && line.is_ascii() && !line.contains('\u{7f}') { line } else { entry(indent, key, items) }
}
