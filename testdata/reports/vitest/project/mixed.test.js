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
  it.todo("later");
});

it('issue #12 [a] "b" c\\d <名前>', () => {});
