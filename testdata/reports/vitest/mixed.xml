<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="7" failures="1" errors="0" time="0.00477121">
    <testsuite name="mixed.test.js" timestamp="2027-01-02T17:31:32.234Z" hostname="host" tests="7" failures="1" errors="0" skipped="2" time="0.00477121">
        <testcase classname="mixed.test.js" name="outer &gt; passes" time="0.000601768">
        </testcase>
        <testcase classname="mixed.test.js" name="outer &gt; same" time="0.002895771">
            <failure message="[31mred[0m 
ok 9 printed
1..9" type="Error">
Error: red 
ok 9 printed
1..9
 ❯ mixed.test.js:4:11
            </failure>
        </testcase>
        <testcase classname="mixed.test.js" name="outer &gt; same" time="0.000151706">
        </testcase>
        <testcase classname="mixed.test.js" name="outer &gt; inner &gt; passes" time="0.000125637">
        </testcase>
        <testcase classname="mixed.test.js" name="outer &gt; skipped" time="0">
            <skipped/>
        </testcase>
        <testcase classname="mixed.test.js" name="outer &gt; later" time="0">
            <skipped/>
        </testcase>
        <testcase classname="mixed.test.js" name="issue #12 [a] &quot;b&quot; c\d &lt;名前&gt;" time="0.000061482">
        </testcase>
    </testsuite>
</testsuites>
