//! Holds the fake's exchanges to GitHub's own description of its REST API.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use boon::{Compiler, Draft, SchemaIndex, Schemas};
use serde_json::{Value, json};

use crate::support::github::{Exchange, FakeGitHub, Reply, Request};

const FILE: &str = "openapi/api.github.com.json";
const URL: &str = "file:///github.json";

static DESCRIPTION: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_slice(&std::fs::read(installed(FILE)).unwrap()).unwrap());

/// What `.ci/install` has put beside its `bin`.
pub fn installed(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let found = std::env::split_paths(&path).map(|folder| folder.with_file_name(name)).find(|it| it.exists());
    found.unwrap_or_else(|| panic!("no {name}: run `.ci/install FOLDER`, and append FOLDER/bin to PATH"))
}

/// Compiled schemas, by their place in the description.
static COMPILED: LazyLock<Mutex<(Schemas, HashMap<String, SchemaIndex>)>> = LazyLock::new(Mutex::default);

/// Asserts that each exchange so far is as described. GraphQL, and the replies that a test made up, are not in there.
#[track_caller]
pub fn assert_described(github: &FakeGitHub) {
    let exchanges = github.world().exchanges.clone();
    assert!(!exchanges.is_empty());
    for exchange in exchanges.iter().filter(|it| it.request.path != "/graphql") {
        if let Err(fault) = validate(exchange) {
            panic!("{}: {fault}", exchange.request.line());
        }
    }
}

fn validate(Exchange { request, reply, injected }: &Exchange) -> Result<(), String> {
    let operation = operation(request).ok_or("no such operation")?;
    let parameters: Vec<_> = operation["parameters"].as_array().into_iter().flatten().map(resolved).collect();
    for (name, text) in &request.query {
        let parameter = parameters.iter().find(|it| it["in"] == "query" && it["name"] == *name);
        let schema = &parameter.ok_or(format!("no parameter `{name}`"))?["schema"];
        conform(schema, &if schema["type"] == "integer" { text.parse().unwrap() } else { json!(text) })?;
    }
    match schema_of(&operation["requestBody"]) {
        Some(schema) => conform(schema, &request.body)?,
        None if request.body.is_null() => {}
        None => return Err("it takes no body".into()),
    }
    if *injected {
        return Ok(());
    }
    let response = operation["responses"].get(reply.status.to_string()).ok_or(format!("no status {}", reply.status))?;
    schema_of(response).map_or(Ok(()), |schema| conform(schema, &reply.body))
}

/// Of the paths that fit, the one with the fewest parameters.
fn operation(request: &Request) -> Option<&'static Value> {
    let fits = |template: &str| {
        let mut pairs = template.split('/').zip(request.path.split('/'));
        template.matches('/').count() == request.path.matches('/').count()
            && pairs.all(|(expected, part)| expected == part || expected.starts_with('{'))
    };
    let paths = DESCRIPTION["paths"].as_object()?.iter().filter(|(template, _)| fits(template));
    paths.min_by_key(|(template, _)| template.matches('{').count())?.1.get(request.method.to_lowercase())
}

fn resolved(value: &'static Value) -> &'static Value {
    value["$ref"].as_str().map_or(value, |place| DESCRIPTION.pointer(&place[1..]).unwrap())
}

fn schema_of(content: &'static Value) -> Option<&'static Value> {
    resolved(content).pointer("/content/application~1json/schema")
}

fn conform(schema: &'static Value, value: &Value) -> Result<(), String> {
    let (schemas, known) = &mut *COMPILED.lock().unwrap();
    let index = *known.entry(schema.to_string()).or_insert_with(|| {
        let (mut compiler, url) = (Compiler::new(), format!("{URL}.{}", schemas.size()));
        compiler.set_default_draft(Draft::V4);
        compiler.add_resource(&url, json_schema(schema)).unwrap();
        compiler.compile(&url, schemas).unwrap()
    });
    schemas.validate(value, index).map_err(|error| format!("{error:#}"))
}

/// OpenAPI 3.0's dialect as JSON Schema: references in place, and `nullable` spelled out.
fn json_schema(schema: &'static Value) -> Value {
    let mut converted = serde_json::Map::new();
    for (key, value) in resolved(schema).as_object().unwrap() {
        let value = match (key.as_str(), value) {
            ("example" | "examples" | "description" | "default", _) => continue,
            ("properties", Value::Object(all)) => {
                all.iter().map(|(name, it)| (name.clone(), json_schema(it))).collect()
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(all)) => all.iter().map(json_schema).collect(),
            ("items" | "additionalProperties", Value::Object(_)) => json_schema(value),
            _ => value.clone(),
        };
        converted.insert(key.clone(), value);
    }
    if converted.get("nullable") == Some(&json!(true)) {
        json!({"anyOf": [{"type": "null"}, converted]})
    } else {
        converted.into()
    }
}

#[test]
fn what_github_does_not_describe_is_refused() {
    let fault = |method: &str, route: &str, query: &[(&str, &str)], body: Value, reply: Reply| {
        let query = query.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let request = Request { method: method.into(), path: format!("/repos/a/b/{route}"), query, body };
        validate(&Exchange { request, reply, injected: false }).err().unwrap_or_default()
    };
    let merged = || Reply::new(200, json!({"sha": "1", "merged": true, "message": ""}));
    assert_eq!(fault("PUT", "pulls/1/merge", &[], json!({"merge_method": "squash"}), merged()), "");
    assert!(fault("PUT", "pulls/1/merge", &[], json!({"merge_method": "fast"}), merged()).contains("merge_method"));
    assert!(fault("PUT", "pulls/1/merge", &[], json!({}), Reply::new(200, json!({}))).contains("missing"));
    assert_eq!(fault("PUT", "pulls/1/merge", &[], json!({}), Reply::error(418, "")), "no status 418");
    assert_eq!(fault("POST", "pulls/1/merge", &[], json!({}), merged()), "no such operation");
    assert_eq!(fault("GET", "pulls", &[("branch", "a")], Value::Null, merged()), "no parameter `branch`");
}
