const test = require("tape");

test("numbers", (t) => {
  t.equal(1, 1);
  t.equal("a\nok 9 printed\n1..9", "b");
  t.equal(2, 2);
  t.equal(2, 3);
  t.end();
});

test("odd", (t) => {
  t.pass('issue #12 [a] "b" c\\d 名前');
  t.pass("404 is a status");
  t.skip("skipped");
  t.ok(false, "later", { todo: true });
  t.end();
});
