//! The definitions and references in one source file, as lines of text that can be searched without parsing.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::OnceLock;

use tree_sitter_tags::{TagsConfiguration, TagsContext};

use crate::git::ByteSlice;
use crate::grade::syntax::Language;

/// Lines are counted from 1, and `last` is included.
#[derive(Clone, Debug)]
pub struct Span {
    pub kind: String,
    pub line: usize,
    pub first: usize,
    pub last: usize,
}

/// What one file says about one name.
#[derive(Default)]
pub struct Mentions {
    pub definitions: Vec<Span>,
    /// Rust's `impl` blocks, which hold definitions and are none.
    pub extensions: Vec<Span>,
    pub references: Vec<usize>,
}

/// The grammars' own queries know only some definitions, and only calls as references.
fn query(language: Language) -> String {
    const NAMES: &str = "(identifier) @name @reference.use";
    const TYPES: &str = "(type_identifier) @name @reference.use";
    const FIELDS: &str = "(field_identifier) @name @reference.use";
    const SCRIPT: &str = "(program [(_ (variable_declarator name: (identifier) @name)) \
        (export_statement (_ (variable_declarator name: (identifier) @name)))] @definition.variable) \
        [(property_identifier) (shorthand_property_identifier)] @name @reference.use";
    const TYPED_SCRIPT: &str = "(type_alias_declaration name: (_) @name) @definition.type \
        (enum_declaration name: (_) @name) @definition.enum";
    const GO: &str = "(const_spec name: (_) @name) @definition.constant \
        (source_file (var_declaration (var_spec name: (_) @name) @definition.variable)) \
        (method_elem name: (_) @name) @definition.method (type_alias name: (_) @name) @definition.type";
    const RUST: &str = "(const_item name: (_) @name) @definition.constant (static_item name: (_) @name) @definition.constant \
        (function_signature_item name: (_) @name) @definition.method (enum_variant name: (_) @name) @definition.variant \
        (impl_item type: [(type_identifier) @name (generic_type type: (type_identifier) @name)]) @reference.implementation";
    let (script, typed) = (tree_sitter_javascript::TAGS_QUERY, tree_sitter_typescript::TAGS_QUERY);
    // Of two patterns that match one name, the earlier counts.
    let parts: &[&str] = match language {
        Language::Go => &[GO, tree_sitter_go::TAGS_QUERY, NAMES, FIELDS],
        Language::JavaScript => &[script, SCRIPT, NAMES],
        Language::Python => &[tree_sitter_python::TAGS_QUERY, NAMES],
        Language::Rust => &[RUST, tree_sitter_rust::TAGS_QUERY, NAMES, TYPES, FIELDS],
        Language::Tsx | Language::TypeScript => &[script, typed, TYPED_SCRIPT, SCRIPT, NAMES, TYPES],
    };
    parts.join("\n")
}

/// Compiling a query takes longer than parsing a file, so it is done only for a language that is met.
fn configuration(language: Language) -> &'static TagsConfiguration {
    static COMPILED: [OnceLock<TagsConfiguration>; 6] = [const { OnceLock::new() }; 6];
    let compile = || TagsConfiguration::new(language.grammar(), &query(language), "").expect("the queries are tested");
    COMPILED[language as usize].get_or_init(compile)
}

/// A line for each name: the name, then a tab before each of its mentions.
pub fn describe(context: &mut TagsContext, language: Language, source: &[u8]) -> String {
    let configuration = configuration(language);
    let ends: Vec<_> = source.find_iter("\n").collect();
    let line_of = |offset: usize| ends.partition_point(|&end| end < offset) + 1;
    let mut names = BTreeMap::<&str, String>::new();
    for tag in context.generate_tags(configuration, source, None).into_iter().flat_map(|(tags, _)| tags.flatten()) {
        let Some(name) = source[tag.name_range.clone()].to_str().ok().filter(|name| !name.contains(['\t', '\n', '\0']))
        else {
            continue;
        };
        let (mentions, kind) = (names.entry(name).or_default(), configuration.syntax_type_name(tag.syntax_type_id));
        write!(mentions, "\t{}", line_of(tag.name_range.start)).expect("a string takes any text");
        if tag.is_definition || kind == "implementation" {
            let (first, last) = (line_of(tag.range.start), line_of(tag.range.end.saturating_sub(1)));
            write!(mentions, " {kind} {first} {last}").expect("a string takes any text");
        }
    }
    names.into_iter().map(|(name, mentions)| format!("\n{name}{mentions}")).collect()
}

/// Reads what [`describe`] wrote.
pub fn mentions(description: &[u8], name: &str) -> Mentions {
    let mut mentions = Mentions::default();
    let Some((_, rest)) = description.split_once_str(&format!("\n{name}\t")) else { return mentions };
    for mention in rest.lines().next().unwrap_or_default().to_str_lossy().split('\t') {
        let number = |word: &str| word.parse().unwrap_or(1);
        match mention.split(' ').collect::<Vec<_>>()[..] {
            [line, kind, first, last] => {
                let span = Span { kind: kind.to_owned(), line: number(line), first: number(first), last: number(last) };
                if kind == "implementation" {
                    mentions.references.push(span.line);
                    mentions.extensions.push(span);
                } else {
                    mentions.definitions.push(span);
                }
            }
            _ => mentions.references.push(number(mention)),
        }
    }
    mentions.references.dedup();
    mentions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_gives_the_definition_with_its_extent_and_the_references() {
        for (language, source) in [
            (Language::Python, "def goal(a):\n    return 'goal'\nx = [goal]\n"),
            (Language::JavaScript, "const goal = (a) => {\n 'goal' };\nmodule.exports = { goal };\n"),
            (Language::TypeScript, "export type goal = {\n a: 'goal' };\nlet b: Array<goal>;\n"),
            (Language::Tsx, "function goal() {\n return <a>goal</a> }\nlet b = goal();\n"),
            (Language::Go, "func (t T) goal() {\n} // goal\nfunc b() { t.goal() }\n"),
            (Language::Rust, "pub fn goal() {\n} // goal\nfn b() { a::goal(); }\n"),
        ] {
            let found = mentions(describe(&mut TagsContext::new(), language, source.as_bytes()).as_bytes(), "goal");
            let spans: Vec<_> = found.definitions.iter().map(|span| (span.first, span.last)).collect();
            assert_eq!((spans, found.references), (vec![(1, 2)], vec![3]), "{language:?}");
        }
    }
}
