//! The YAML files of `.orbi/`, the shell scripts in them, and the scripts of `package.json`.

use super::{Target, samples, saved_on_windows};
use crate::config::{FOLDER, Invocation, Loaded, Memory, launches, load, named_files, render_mistakes};

#[rustfmt::skip]
const YAML: &[&[u8]] = &[
    b"\n", b"\r", b"\t", b"  ", b"\0", b"\xff", b"\xef\xbb\xbf", "名".as_bytes(), "\u{85}\u{2028}".as_bytes(), b": ", b"- ", b"? ",
    b"[", b"]", b"{", b"}", b",", b"'", b"\"", b"\\", b"#", b"|", b">-", b"&a ", b"*a ", b"*e ", b"<<: ", b"!!binary ", b"!x ",
    b"\n---\n", b"\n...\n", b"%YAML 1.2\n", b"~", b".nan", b"-1", b"1e999", b"99999999999999999999", b"../", b"/",
];

#[rustfmt::skip]
const SHELL_WORDS: &[&[u8]] = &[
    b"\n", b" ", b";", b" && ", b"|", b"$(", b"`", b"'", b"\"", b"\\", b"#", b"=", b"*", "名".as_bytes(), b"sh -c ", b"python3 -u ",
    b"cd ", b"../", b"./", b"cat <<END\n", b"npm run ", b"node --test ", b"jest", b"tsc", b"--reporter ",
];

pub const CONFIG: Target = Target {
    name: "config",
    check: |text| drop(loaded("config.yml", text)),
    samples: || {
        samples(&[
            "version: 1\nsetup:\n  run: |\n    make\n  inputs: [a, 'b/**']\nenv: &e {TZ: UTC}\npath: [bin]\ngrader:\n  \
             checks:\n    - run: make test # 名\n      report: tap\n  timeout: 10m\ncalibration: {repeat: 2, probes: warn}\n",
            "cwd: a/b\ncheck: {change: block, budget: 90s}\nsets: {a: tuning}\ncompare: {margin: 5}\n\
             agent: {agent: pi, model: deepseek/x}\n",
        ])
    },
    pieces: YAML,
};

pub const TASK: Target = Target {
    name: "task",
    check: |text| {
        let Loaded { project, mistakes, .. } = loaded("tasks/a.yml", text);
        assert_eq!(project.tasks.len(), usize::from(mistakes.is_empty()));
    },
    samples: || {
        samples(&[
            "issue: >\n  Broken.\nbase: 12345e7\ngood: [v2]\nbad:\n  - v1\n  - {rev: \"v3\", fails: ['*x*'], expect: timeout}\n\
             grader: {hidden: ['t/{a,b}/**'], checks: [{run: a}]}\n",
        ])
    },
    pieces: YAML,
};

pub const HARNESS: Target = Target {
    name: "harness",
    check: |text| {
        let Loaded { project, mistakes, .. } = loaded("harnesses/h.yml", text);
        assert!(project.harnesses.contains_key("h") || !mistakes.is_empty());
    },
    samples: || {
        samples(&["parent: plain\nimplement: {agent: command, run: ./x}\nreview: null\nbudget: {minutes: 1.5}\n"])
    },
    pieces: YAML,
};

pub const GUARD: Target = Target {
    name: "guard",
    check: |text| {
        let Loaded { project, mistakes, .. } = loaded("guards/g/guard.yml", text);
        assert!(project.guards.len() == 1 || !mistakes.is_empty());
    },
    samples: || samples(&["generate: a\nobserve: b\noracles:\n  one: c\nmust_fix: [x]\npaths: ['src/**']\n"]),
    pieces: YAML,
};

fn loaded(path: &str, text: &[u8]) -> Loaded {
    let path = format!("{FOLDER}/{path}");
    let [loaded, from_windows] = [text, &saved_on_windows(text)].map(|text| load(&Memory::default().with(&path, text)));
    let shown = render_mistakes(&loaded.mistakes);
    assert!(loaded.mistakes.is_empty() || shown.contains(&path), "the mistakes name no file:\n{shown}");
    assert!(
        !shown.contains(|it: char| it.is_control() && !"\n\t".contains(it)),
        "a control character is shown:\n{shown}"
    );
    assert_eq!(shown, render_mistakes(&from_windows.mistakes));
    loaded
}

pub const SHELL: Target = Target {
    name: "shell",
    check: |text| {
        let run = String::from_utf8_lossy(text);
        // Such a word is put into other scripts without quotes.
        let is_plain =
            |word: &str| word.chars().all(|it| it.is_alphanumeric() || !it.is_ascii() || "_./@+-".contains(it));
        assert!(launches(&run).iter().all(|launch| is_plain(&launch.word)));
        let config = serde_json::json!({"agent": {"agent": "command", "run": run}}).to_string();
        let paths = [".orbi/config.yml", ".orbi/a.sh", "ci/b.py"];
        let files = paths.iter().fold(Memory::default(), |files, path| files.with(path, config.as_bytes()));
        assert!(named_files(&files).iter().all(|path| paths.contains(&path.as_str())));
    },
    samples: || {
        samples(&["cd ci && A=1 python3 -u b.py \"$1\" # c\nbash -c './a.sh'\n", "cat > b <<'END'\nc\nEND\n./a.sh"])
    },
    pieces: SHELL_WORDS,
};

/// The input is a script on each line.
pub const PACKAGE: Target = Target {
    name: "package",
    check: |text| {
        let text = String::from_utf8_lossy(text);
        let scripts = text.lines().filter_map(|line| line.split_once(": "));
        let scripts: serde_json::Map<_, _> = scripts.map(|(name, script)| (name.into(), script.into())).collect();
        if let Some(found) = Invocation::find(&serde_json::json!({"scripts": scripts}), || None) {
            let run = format!("{} {}", found.command, found.arguments);
            assert!(!found.command.is_empty() && shlex::split(&run).is_some(), "a quotation is torn: {run}");
        }
    },
    samples: || {
        samples(&[
            "pretest: tsc\ntest: run-s lint test:*\ntest:a: A=1 nyc mocha -R dot 'a b/*.js'\nlint: eslint .\nbuild: tsup",
            "test: npm run build && node --test \"a b\"\nbuild: babel a",
        ])
    },
    pieces: SHELL_WORDS,
};
