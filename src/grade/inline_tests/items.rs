//! Finding the test items of one Rust file, and replacing them with another file's.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use tree_sitter::Node;

use crate::git::ByteSlice;
use crate::grade::syntax::Language;

static TEST_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    let for_tests = r"cfg\(\s*(all\(\s*([^()]*,\s*)?)?test\s*[,)]";
    let a_test = r"(\w+::)*(test|rstest|test_case|quickcheck|wasm_bindgen_test)\b";
    Regex::new(&format!(r"^#\[\s*({for_tests}|{a_test})")).expect("the pattern is fixed")
});

#[derive(Default)]
struct Layout<'a> {
    tests: Vec<Item<'a>>,
    /// Where the body of each module that is not a test ends. The file itself has the empty path.
    ends: Vec<(Vec<&'a [u8]>, usize)>,
}

struct Item<'a> {
    module: Vec<&'a [u8]>,
    /// What makes it the same item in another version: its kind and name, or else all its text.
    identity: (&'static str, &'a [u8]),
    /// With its attributes and doc comments, and whole lines where it has them to itself.
    range: Range<usize>,
}

impl<'a> Layout<'a> {
    fn of(source: &'a [u8]) -> Self {
        let mut layout = Self { tests: Vec::new(), ends: vec![(Vec::new(), source.len())] };
        layout.read(Language::Rust.parse(source).root_node(), source, &[]);
        layout
    }

    fn read(&mut self, body: Node, source: &'a [u8], module: &[&'a [u8]]) {
        let (mut start, mut is_test) = (None, false);
        for node in body.named_children(&mut body.walk()) {
            let text = &source[node.byte_range()];
            if node.kind() == "attribute_item" || node.child_by_field_name("outer").is_some() {
                start.get_or_insert(node.start_byte());
                is_test |= TEST_ATTRIBUTE.is_match(text);
                continue;
            }
            if node.is_extra() {
                continue;
            }
            let name = node.child_by_field_name("name").map(|name| &source[name.byte_range()]);
            let start = start.take().unwrap_or(node.start_byte());
            if std::mem::take(&mut is_test) {
                let (identity, range) =
                    ((kind_of(node), name.unwrap_or(text)), whole_lines(source, start..node.end_byte()));
                self.tests.push(Item { module: module.to_owned(), identity, range });
            } else if let ("mod_item", Some(name), Some(body)) = (node.kind(), name, node.child_by_field_name("body"))
                && module.len() < DEEPEST_MODULE
            {
                let inner = [module, &[name]].concat();
                self.read(body, source, &inner);
                let brace = body.children(&mut body.walk()).last().filter(|it| it.kind() == "}" && !it.is_missing());
                self.ends.extend(brace.map(|brace| (inner, brace.start_byte())));
            }
        }
    }
}

/// Bounds the recursion on a made-up file.
const DEEPEST_MODULE: usize = 32;

fn kind_of(node: Node) -> &'static str {
    ["mod_item", "function_item", "macro_definition"].into_iter().find(|&kind| kind == node.kind()).unwrap_or("item")
}

fn whole_lines(source: &[u8], range: Range<usize>) -> Range<usize> {
    let start = source[..range.start].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
    let end = source[range.end..].find_byte(b'\n').map_or(source.len(), |newline| range.end + newline + 1);
    let is_alone = source[start..range.start].trim().is_empty() && source[range.end..end].trim().is_empty();
    if is_alone { start..end } else { range }
}

/// Spares parsing the many files that have no test.
fn may_have_tests(source: &[u8]) -> bool {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"#\[[^\]]*(test|quickcheck)").expect("the pattern is fixed"));
    SIGN.is_match(source)
}

pub fn test_ranges(source: &[u8]) -> Vec<Range<usize>> {
    if may_have_tests(source) {
        Layout::of(source).tests.into_iter().map(|test| test.range).collect()
    } else {
        Vec::new()
    }
}

pub fn declares_test_module(source: &[u8], name: &[u8]) -> bool {
    source.contains_str([b"mod ", name, b";"].concat())
        && may_have_tests(source)
        && Layout::of(source).tests.iter().any(|test| test.module.is_empty() && test.identity == ("mod_item", name))
}

/// `own` with the tests of `from` in place of its own, or `None` if it has them already.
/// An item that both have keeps its place, because macros depend on order.
pub fn graft(own: &[u8], from: &[u8]) -> Option<Vec<u8>> {
    if !may_have_tests(own) && !may_have_tests(from) {
        return None;
    }
    let (layout, mut wanted) = (Layout::of(own), Layout::of(from).tests);
    let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
    let text_of = |item: Item| [from[item.range].trim_end(), b"\n"].concat();
    for test in layout.tests {
        let same = wanted.iter().position(|other| (&other.module, other.identity) == (&test.module, test.identity));
        let text = same.map(|index| text_of(wanted.remove(index))).unwrap_or_default();
        if text.trim() != own[test.range.clone()].trim() {
            edits.push((test.range, text));
        }
    }
    for test in wanted {
        if let Some(&(_, end)) = layout.ends.iter().find(|(module, _)| *module == test.module) {
            edits.push((end..end, [b"\n".to_vec(), text_of(test)].concat()));
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    let (mut grafted, mut done) = (Vec::new(), 0);
    for (range, text) in &edits {
        grafted.extend(own[done..range.start].iter().chain(text));
        done = range.end;
    }
    (!edits.is_empty()).then(|| [&grafted, &own[done..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grafted(own: &str, from: &str) -> Option<String> {
        graft(own.as_bytes(), from.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn tests_are_replaced_in_place_and_the_code_stays() {
        let own = "#[cfg(test)]\nmod tests { fn old() { \"}\"; } }\nfn code() -> u8 { 1 }\n/// Mine.\n#[test]\nfn mine() {}\n";
        let from =
            "fn code() -> u8 { 2 }\n#[cfg(test)]\nmod tests { fn new() {} }\n#[tokio::test]\nasync fn added() {}";
        let expected =
            "#[cfg(test)]\nmod tests { fn new() {} }\nfn code() -> u8 { 1 }\n\n#[tokio::test]\nasync fn added() {}\n";
        assert_eq!(grafted(own, from).unwrap(), expected);
        assert_eq!(grafted(expected, from), None);
    }

    #[test]
    fn a_test_goes_into_the_module_that_it_came_from() {
        let from = "mod inner { fn a() {} #[test] fn t() {} }\nmod gone { #[test] fn u() {} }\n";
        assert_eq!(
            grafted("mod inner { fn b() {} }\n", from).unwrap(),
            "mod inner { fn b() {} \n#[test] fn t() {}\n}\n"
        );
    }

    #[test]
    fn a_module_that_is_never_closed_takes_no_tests() {
        assert_eq!(grafted("mod m {\n#[test]\nfn t() {}\n", "mod m { #[test] fn u() {} }").unwrap(), "mod m {\n");
    }

    #[test]
    fn only_what_is_compiled_for_tests_alone_counts() {
        for attribute in
            ["cfg(test)", "cfg(all(test, unix))", "cfg(all(feature = \"a\", test))", "rstest", "test_case(1)"]
        {
            assert_eq!(grafted(&format!("#[{attribute}]\nfn a() {{}}\n"), "").as_deref(), Some(""), "{attribute}");
        }
        for attribute in ["cfg(not(test))", "cfg(any(test, unix))", "cfg_attr(test, inline)", "cfg(feature = \"test\")"]
        {
            assert_eq!(grafted(&format!("#[{attribute}]\nfn a() {{}}\n"), ""), None, "{attribute}");
        }
        assert_eq!(grafted("const A: &str = \"\n#[test]\nfn a() {}\";\n", ""), None);
    }
}
