const { after, describe, it, test } = require("node:test");

describe("outer", () => {
  it("passes", () => {});
  it("same", () => {
    throw new Error("\x1b[31mred\x1b[0m \x07\nok 9 printed\n1..9");
  });
  it("same", () => {});
  describe("inner", () => {
    it("passes", () => {});
  });
  it.skip("skipped", () => {});
  it.todo("later", () => Promise.reject(new Error()));
});

it('issue #12 [a] "b" c\\d <名前>', () => {});

test("parent", async (t) => {
  await t.test("child", () => {});
  throw new Error("its own failure");
});

describe("hooked", () => {
  after(() => Promise.reject(new Error()));
  it("passes", () => {});
});

describe("empty", () => {});
