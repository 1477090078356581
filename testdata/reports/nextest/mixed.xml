<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="6" skipped="0" failures="2" errors="0" uuid="94881370-e74e-4dee-a3fd-16ed814e2535" timestamp="2027-01-02T17:31:53.229+00:00" time="0.036">
    <testsuite name="sample" tests="3" skipped="0" errors="0" failures="1">
        <testcase name="same" classname="sample" timestamp="2027-01-02T17:31:53.229+00:00" time="0.005">
            <failure message="thread &apos;same&apos; (13045) panicked at src/lib.rs:27:5" type="test failure with exit code 101">thread &apos;same&apos; (13045) panicked at src/lib.rs:27:5:
explicit panic
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
first
test printed ... ok
running 1 test
test printed ... FAILED
test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s
test same ... FAILED

failures:

failures:
    same

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;same&apos; (13045) panicked at src/lib.rs:27:5:
explicit panic
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="tests::panics" classname="sample" timestamp="2027-01-02T17:31:53.236+00:00" time="0.006"/>
        <testcase name="tests::名前" classname="sample" timestamp="2027-01-02T17:31:53.242+00:00" time="0.005"/>
    </testsuite>
    <testsuite name="sample::other" tests="3" skipped="0" errors="0" failures="1">
        <testcase name="same" classname="sample::other" timestamp="2027-01-02T17:31:53.247+00:00" time="0.006"/>
        <testcase name="talks" classname="sample::other" timestamp="2027-01-02T17:31:53.253+00:00" time="0.005"/>
        <testcase name="talks_and_fails" classname="sample::other" timestamp="2027-01-02T17:31:53.259+00:00" time="0.006">
            <failure message="thread &apos;talks_and_fails&apos; (13055) panicked at tests/other.rs:13:5" type="test failure with exit code 101">thread &apos;talks_and_fails&apos; (13055) panicked at tests/other.rs:13:5:
explicit panic
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
ok
test talks_and_fails ... FAILED

failures:

failures:
    talks_and_fails

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;talks_and_fails&apos; (13055) panicked at tests/other.rs:13:5:
explicit panic
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
