<testsuite name="Mocha Tests" tests="7" failures="0" errors="1" skipped="2" timestamp="Sat, 02 Jan 2027 17:31:35 GMT" time="0.002">
<testcase classname="" name="issue #12 [a] &#x22;b&#x22; c\d &#x3C;&#x540D;&#x524D;&#x3E;" file="/orbi/work/mixed.test.js" time="0"/>
<testcase classname="outer" name="passes" file="/orbi/work/mixed.test.js" time="0"/>
<testcase classname="outer" name="same" file="/orbi/work/mixed.test.js" time="0"><failure>&#x1B;[31mred&#x1B;[0m &#x7;
ok 9 printed
1..9
Error: &#x1B;[31mred&#x1B;[0m &#x7;
ok 9 printed
1..9
    at Context.&#x3C;anonymous&#x3E; (mixed.test.js:4:11)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="outer" name="same" file="/orbi/work/mixed.test.js" time="0"/>
<testcase classname="outer" name="skipped" file="/orbi/work/mixed.test.js" time="0"><skipped/></testcase>
<testcase classname="outer" name="later" file="/orbi/work/mixed.test.js" time="0"><skipped/></testcase>
<testcase classname="outer inner" name="passes" file="/orbi/work/mixed.test.js" time="0"/>
</testsuite>
