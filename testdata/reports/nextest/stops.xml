<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="1" skipped="0" failures="1" errors="0" uuid="630ced8d-2349-4a7f-951d-be81aed7ca61" timestamp="2027-01-02T17:31:53.393+00:00" time="0.007">
    <testsuite name="sample" tests="1" skipped="0" errors="0" failures="1">
        <testcase name="same" classname="sample" timestamp="2027-01-02T17:31:53.393+00:00" time="0.006">
            <failure message="thread &apos;same&apos; (13093) panicked at src/lib.rs:27:5" type="test failure with exit code 101">thread &apos;same&apos; (13093) panicked at src/lib.rs:27:5:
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
thread &apos;same&apos; (13093) panicked at src/lib.rs:27:5:
explicit panic
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
