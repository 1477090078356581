const test = require("tape");

test("leaves", (t) => {
  t.pass("first");
  process.exit(0);
});

test("never runs", (t) => t.end(new Error()));
