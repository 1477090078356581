<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="6" failures="1" errors="0" time="0.245">
  <testsuite name="outer" errors="0" failures="1" skipped="1" timestamp="2027-01-02T17:32:28" time="0.173" tests="6">
    <testcase classname="outer passes" name="outer passes" time="0.002">
    </testcase>
    <testcase classname="outer same" name="outer same" time="0.001">
      <failure>Error: red 
ok 9 printed
1..9
    at Object.&lt;anonymous&gt; (/orbi/work/mixed.test.js:4:11)
    at Promise.finally.completed (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/tools/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/tools/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/tools/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/tools/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/tools/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/tools/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/tools/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/tools/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/tools/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="outer same" name="outer same" time="0.001">
    </testcase>
    <testcase classname="outer inner passes" name="outer inner passes" time="0">
    </testcase>
    <testcase classname="outer skipped" name="outer skipped" time="0">
      <skipped/>
    </testcase>
    <testcase classname="outer later" name="outer later" time="0">
    </testcase>
    <testcase classname=" issue #12 [a] &quot;b&quot; c\d &lt;名前&gt;" name=" issue #12 [a] &quot;b&quot; c\d &lt;名前&gt;" time="0.001">
    </testcase>
  </testsuite>
</testsuites>