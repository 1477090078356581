//! Holds orbi's GraphQL requests, and the fake's replies to them, to GitHub's own schema.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::openapi::installed;
use crate::support::Output;
use crate::support::delivery::*;
use crate::support::github::MAINTAINER;

/// Executes each request with its reply as the data, which checks the query, its variables and that reply.
const EXECUTE: &str = r#"
import { schema as github } from "@octokit/graphql-schema";
import { buildClientSchema, graphqlSync } from "graphql";
const given = { schema: buildClientSchema(github.json), typeResolver: () => "User" };
const fieldResolver = (data, _arguments, _context, field) => data[field.path.key];
const faults = ([{ query, variables }, reply]) =>
  graphqlSync({ ...given, fieldResolver, source: query, variableValues: variables, rootValue: reply.data }).errors;
console.log(JSON.stringify(JSON.parse(process.argv[1]).map((exchange) => String(faults(exchange) ?? ""))));
"#;

#[test]
fn every_graphql_request_and_reply_fits_githubs_schema() {
    let project = Project::new();
    project.github.world().rules.has_queue = true;
    project.github.world().edit(ISSUE, MAINTAINER, "Add `new`.");
    project.deliver().delivery("waiting");
    project.github.world().label(ISSUE, MAINTAINER, "ai-blocked");
    project.deliver().delivery("paused");

    let exchanges = project.github.world().exchanges.clone();
    let graphql = exchanges.into_iter().filter(|it| it.request.path == "/graphql");
    let distinct: BTreeMap<_, _> =
        graphql.map(|it| (it.request.body["query"].to_string(), json!([it.request.body, it.reply.body]))).collect();
    let wrong = json!([{"query": "query { viewer { logon } }"}, {"data": {}}]);
    let exchanges: Value = distinct.into_values().chain([wrong]).collect();

    let mut node = project.repo.command("node");
    node.current_dir(installed("graphql")).args(["--input-type=module", "--eval", EXECUTE, &exchanges.to_string()]);
    let faults: Vec<String> = serde_json::from_value(Output::of(&mut node).exits(0).json()).unwrap();
    let (of_wrong, of_orbi) = faults.split_last().unwrap();
    assert_eq!(of_orbi, [""; 5], "the viewer, the edits, and reading, entering and leaving the queue");
    assert!(of_wrong.contains("logon"), "{of_wrong}");
}
