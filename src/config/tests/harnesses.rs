//! Harness files: inheritance, the built-in ones, and mistakes.

use super::*;

const AGENT: &str = "agent: {agent: pi, model: deepseek/small, prompt: own.md}";

fn loaded(config: &str, harnesses: &[(&str, &str)]) -> Loaded {
    let paths: Vec<_> = harnesses.iter().map(|(name, _)| format!("harnesses/{name}.yml")).collect();
    let mut files = vec![("config.yml", config), ("own.md", "Fix it.")];
    files.extend(paths.iter().zip(harnesses).map(|(path, (_, text))| (path.as_str(), *text)));
    load(&Disk::new(repository(&files).path()))
}

fn model(step: &Step) -> String {
    step.model.as_ref().unwrap().to_string()
}

#[test]
fn built_in_harnesses_use_the_configured_agent_and_its_prompt_only_to_implement() {
    let project = loaded(AGENT, &[]).project;
    let shape = |name| {
        let it = project.harness(name).unwrap();
        (it.enrich.is_some(), it.review.is_some(), it.rounds(), it.attempts.get(), it.budget == Budget::default())
    };
    let expected =
        [(false, false, 1, 1, true), (false, true, 3, 1, true), (true, true, 3, 1, true), (false, false, 1, 3, true)];
    assert_eq!(["plain", "reviewed", "enriched", "vote"].map(shape), expected);
    let Harness { implement, review, .. } = project.harness("reviewed").unwrap();
    assert_eq!((implement.prompt.as_deref(), review.unwrap().prompt), (Some("Fix it."), None));
}

#[test]
fn a_harness_inherits_key_by_key_and_null_takes_a_key_away() {
    let files = [
        ("a", "parent: b\nreview: {rounds: 5}\nenrich: null\nbudget: {minutes: 1.5}"),
        ("b", "parent: enriched\nreview: {model: openai/large}\nattempts: 2\nbudget: {tokens: 9}"),
        ("c", "parent: a\nreview: null\nbudget: null"),
    ];
    let project = loaded(AGENT, &files).project;
    let (a, c) = (project.harness("a").unwrap(), project.harness("c").unwrap());
    assert_eq!([&a.implement, a.review.as_ref().unwrap()].map(model), ["deepseek/small", "openai/large"]);
    assert_eq!((a.rounds(), a.attempts.get(), a.enrich.is_none(), a.parent.as_deref()), (5, 2, true, Some("b")));
    assert_eq!(a.budget, Budget { tokens: Some(9), minutes: Some(1.5) });
    assert_eq!((c.rounds(), c.review.is_none(), c.budget), (1, true, Budget::default()));
}

#[test]
fn the_options_of_repair_are_off_elsewhere_and_inherited_one_by_one() {
    let files = [("a", "parent: repair\nread_before_edit: false"), ("b", "parent: a\ncollapse_observations: null")];
    let project = loaded(AGENT, &files).project;
    let options = |name| {
        let it = project.harness(name).unwrap().options;
        (it.read_before_edit, it.code_tools, it.collapse_observations.map(u32::from))
    };
    let expected = [(false, false, None), (true, true, Some(10)), (false, true, Some(10)), (false, true, None)];
    assert_eq!(["plain", "repair", "a", "b"].map(options), expected);
    let Harness { parent, implement, .. } = project.harness("repair").unwrap();
    assert!(parent.unwrap() == "plain" && implement.prompt.unwrap().contains("Localise"));
}

#[test]
fn without_a_configured_agent_a_built_in_parent_takes_the_implementer() {
    let project = loaded("", &[("reviewed", "parent: reviewed\nimplement: {agent: codex, model: openai/a}")]).project;
    let harness = project.harness("reviewed").unwrap();
    assert_eq!((model(&harness.review.unwrap()), harness.parent), ("openai/a".into(), None));
}

#[test]
fn each_mistake_is_reported_once_where_it_is() {
    let files = [
        ("a", "parent: b"),
        ("b", "parent: a"),
        ("c", "parent: nobody"),
        ("d", "parent: c"),
        ("e", "attempts: 2"),
        ("f", "implement: {agent: command, run: a}\nbudget: {minutes: 0}\nreveiw: null"),
        ("g", "parent: g"),
    ];
    let Loaded { project, mistakes, .. } = loaded("", &files);
    let found: Vec<_> = mistakes.iter().map(|it| format!("{}: {}", &it.at.file.path[16..], it.message)).collect();
    let expected = [
        "b.yml: the parent `a` inherits from this harness",
        "c.yml: the parent `nobody` is not a harness",
        "e.yml: the harness has no `implement`",
        "f.yml: `minutes` is out of range",
        "f.yml: unknown key `reveiw`",
        "g.yml: the parent `g` inherits from this harness",
    ];
    assert_eq!((found, project.harnesses.len()), (expected.map(String::from).into(), 0));
}

#[test]
fn a_guard_brings_a_tester_and_rounds_and_is_off_unless_switched_on() {
    let files =
        [("on", "guard: true"), ("off", "parent: guarded\nguard: false"), ("brief", "parent: on\ntester: {rounds: 1}")];
    let project = loaded(AGENT, &files).project;
    let shape = |name| project.harness(name).map(|it| (it.guard, it.rounds(), it.tester_rounds())).unwrap();
    let expected = [(false, 3, 3), (true, 3, 3), (true, 3, 3), (false, 3, 3), (true, 3, 1)];
    assert_eq!(["reviewed", "guarded", "on", "off", "brief"].map(shape), expected);
    assert_eq!(project.harness("on").unwrap().tester.unwrap().prompt, None);
}

#[test]
fn the_example_harnesses_load_and_differ_only_in_their_prompts() {
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let mut files = Memory::default().with(".orbi/config.yml", b"agent: {agent: pi, model: deepseek/small}");
    for file in walkdir::WalkDir::new(&examples).into_iter().map(Result::unwrap).filter(|it| it.path().is_file()) {
        let path = format!(".orbi/{}", file.path().strip_prefix(&examples).unwrap().display());
        files = files.with(&path, &std::fs::read(file.path()).unwrap());
    }
    let Loaded { project, mistakes, .. } = load(&files);
    assert_eq!(render_mistakes(&mistakes), "");
    let shape = |name| {
        let Harness { guard, implement, review, .. } = project.harness(name).unwrap();
        (guard, implement.prompt.is_some(), review.unwrap().prompt.is_some())
    };
    let expected = [(false, true, true), (false, true, true), (false, false, true)];
    assert_eq!(["guard-in-prompt", "guard-gated", "guard-in-review"].map(shape), expected);
}
