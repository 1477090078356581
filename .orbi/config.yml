# yaml-language-server: $schema=../schemas/config.schema.json
version: 1
setup:
  run: cargo test --locked --no-run
  inputs: [Cargo.toml, Cargo.lock]
grader:
  hidden: ["tests/**", "testdata/**"]
  checks:
    - run: cargo test --locked --offline --no-fail-fast
      report: libtest
  timeout: 20m
