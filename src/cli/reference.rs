//! Holds `docs/commands.md` to the command line.

use std::fmt::Write;

use clap::{Arg, Command, CommandFactory};

use super::{Cli, EXIT_CODES};

fn row(arg: &Arg) -> String {
    let names = [arg.get_short().map(|short| format!("-{short}")), arg.get_long().map(|long| format!("--{long}"))];
    let mut name = names.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let mut help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    if arg.get_action().takes_values() {
        let value = arg.get_value_names().map_or_else(|| arg.get_id().as_str().to_uppercase(), |names| names.join(" "));
        name = format!("{name} {value}").trim().to_owned();
        let choices: Vec<_> = arg.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
        let defaults: Vec<_> = arg.get_default_values().iter().map(|it| it.display().to_string()).collect();
        let variable = Vec::from_iter(arg.get_env().map(|it| it.display().to_string()));
        for (label, values) in [("one of", choices), ("default", defaults), ("variable", variable)] {
            if !values.is_empty() {
                write!(help, " [{label}: `{}`]", values.join("`, `")).unwrap();
            }
        }
    }
    format!("| `{name}` | {} |\n", help.replace('|', "\\|"))
}

fn rows(command: &Command) -> Vec<String> {
    let shown = |arg: &&Arg| !arg.is_hide_set() && !["help", "version"].contains(&arg.get_id().as_str());
    command.get_arguments().filter(shown).map(row).collect()
}

fn table(rows: &[String]) -> String {
    if rows.is_empty() { String::new() } else { format!("\n| Argument | Meaning |\n|---|---|\n{}", rows.concat()) }
}

/// The rows in `shared` are given once, at the top.
fn section(command: &mut Command, shared: &[String], page: &mut String) {
    let (own, common): (Vec<_>, Vec<_>) = rows(command).into_iter().partition(|row| !shared.contains(row));
    let usage = command.render_usage().to_string().replace("Usage: ", "").replace("\n       ", "\n");
    let (name, about) = (command.get_bin_name().unwrap(), command.get_about().unwrap());
    write!(page, "\n## {name}\n\n{about}.\n\n```\n{usage}\n```\n{}", table(&own)).unwrap();
    let common: Vec<_> =
        common.iter().filter_map(|row| row.split([' ', '`']).find(|it| it.starts_with("--"))).collect();
    writeln!(page, "\nShared flags: `{}`.", common.join("`, `")).unwrap();
    command.get_subcommands_mut().for_each(|inner| section(inner, shared, page));
}

#[test]
fn the_published_reference_is_current() {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let mut shared = rows(&cli);
    shared.extend(rows(&<super::options::RunOptions as clap::Args>::augment_args(Command::new("run"))));
    let mut page = format!("# Commands\n\nThis page is generated from `orbi --help`.\n\n{EXIT_CODES}\n");
    page += &format!("Results go to stdout, progress and logs to stderr.\n\n## Shared flags\n{}", table(&shared));
    cli.get_subcommands_mut().for_each(|command| section(command, &shared, &mut page));
    crate::config::tests::assert_current("docs/commands.md", &page);
}
