<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="outer" time="0.002948" disabled="0" errors="0" tests="6" failures="2" skipped="2" hostname="host">
		<testcase name="passes" time="0.000945" classname="test"/>
		<testcase name="same" time="0.000235" classname="test" failure="[31mred[0m ok 9 printed1..9">
			<failure type="testCodeFailure" message="[31mred[0m ok 9 printed1..9">
Error [ERR_TEST_FAILURE]: [31mred[0m 
ok 9 printed
1..9
    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: [31mred[0m 
  ok 9 printed
  1..9
      at TestContext.&lt;anonymous> (/orbi/work/mixed.test.js:6:11)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
			</failure>
		</testcase>
		<testcase name="same" time="0.000094" classname="test"/>
		<testsuite name="inner" time="0.000235" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="host">
			<testcase name="passes" time="0.000138" classname="test"/>
		</testsuite>
		<testcase name="skipped" time="0.000068" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testcase name="later" time="0.000220" classname="test" failure="">
			<skipped type="todo" message="true"/>
			<failure type="testCodeFailure" message="">
[Error [ERR_TEST_FAILURE]: ] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error
      at TestContext.&lt;anonymous> (/orbi/work/mixed.test.js:13:41)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:526:7)
}
			</failure>
		</testcase>
	</testsuite>
	<testcase name="issue #12 [a] &amp;quot;b&amp;quot; c\d &lt;名前>" time="0.000069" classname="test"/>
	<testsuite name="parent" time="0.000584" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="host">
		<testcase name="child" time="0.000165" classname="test"/>
	</testsuite>
	<testsuite name="hooked" time="0.000622" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="host">
		<testcase name="passes" time="0.000166" classname="test"/>
	</testsuite>
	<testcase name="empty" time="0.000093" classname="test"/>
	<!-- tests 10 -->
	<!-- suites 4 -->
	<!-- pass 6 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 100.096821 -->
</testsuites>
