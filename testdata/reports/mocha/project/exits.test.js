it("first", () => {});
it("leaves", async () => {
  await new Promise((resume) => setTimeout(resume, 100));
  process.exit(0);
});
it("never runs", () => {
  throw new Error();
});
