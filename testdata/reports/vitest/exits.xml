<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="3" failures="2" errors="0" time="0.106022794">
    <testsuite name="exits.test.js" timestamp="2027-01-02T17:31:32.923Z" hostname="host" tests="3" failures="2" errors="0" skipped="0" time="0.106022794">
        <testcase classname="exits.test.js" name="first" time="0.000558113">
        </testcase>
        <testcase classname="exits.test.js" name="leaves" time="0.104153774">
            <failure message="process.exit unexpectedly called with &quot;0&quot;" type="Error">
Error: process.exit unexpectedly called with &quot;0&quot;
 ❯ exits.test.js:4:11
            </failure>
        </testcase>
        <testcase classname="exits.test.js" name="never runs" time="0.000485385">
            <failure message="" type="Error">
{
  stack: &apos;Error: \n&apos; +
    &apos;    at /orbi/work/exits.test.js:7:9\n&apos; +
    &apos;    at file:///tools/node_modules/@vitest/runner/dist/chunk-hooks.js:155:11\n&apos; +
    &apos;    at file:///tools/node_modules/@vitest/runner/dist/chunk-hooks.js:752:26\n&apos; +
    &apos;    at file:///tools/node_modules/@vitest/runner/dist/chunk-hooks.js:1897:20\n&apos; +
    &apos;    at new Promise (&lt;anonymous&gt;)\n&apos; +
    &apos;    at runWithTimeout (file:///tools/node_modules/@vitest/runner/dist/chunk-hooks.js:1863:10)\n&apos; +
    &apos;    at runTest (file:///tools/node_modules/@vitest/runner/dist/chunk-hooks.js:1574:12)\n&apos; +
    &apos;    at runSuite (file:///tools/node_modules/@vitest/runner/dist/chunk-hooks.js:1729:8)\n&apos; +
    &apos;    at runFiles (file:///tools/node_modules/@vitest/runner/dist/chunk-hooks.js:1787:3)\n&apos; +
    &apos;    at startTests (file:///tools/node_modules/@vitest/runner/dist/chunk-hooks.js:1820:3)&apos;,
  message: &apos;&apos;,
  constructor: &apos;Function&lt;Error&gt;&apos;,
  name: &apos;Error&apos;,
  toString: &apos;Function&lt;toString&gt;&apos;,
  stacks: [
    {
      method: &apos;&apos;,
      file: &apos;/orbi/work/exits.test.js&apos;,
      line: 7,
      column: 9
    }
  ]
}
 ❯ exits.test.js:7:9
            </failure>
        </testcase>
    </testsuite>
</testsuites>
