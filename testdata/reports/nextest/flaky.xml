<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="2" skipped="0" failures="1" errors="0" uuid="2e54bca1-65b8-492e-abbd-f243a73c9573" timestamp="2027-01-02T17:31:53.697+00:00" time="0.027">
    <testsuite name="sample::example/flaky" tests="2" skipped="0" errors="0" failures="1">
        <testcase name="never" classname="sample::example/flaky" timestamp="2027-01-02T17:31:53.697+00:00" time="0.005">
            <failure message="thread &apos;never&apos; (13166) panicked at examples/flaky.rs:10:5" type="test failure with exit code 101">thread &apos;never&apos; (13166) panicked at examples/flaky.rs:10:5:
explicit panic
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <rerunFailure timestamp="2027-01-02T17:31:53.704+00:00" time="0.006" message="thread &apos;never&apos; (13168) panicked at examples/flaky.rs:10:5" type="test failure with exit code 101">thread &apos;never&apos; (13168) panicked at examples/flaky.rs:10:5:
explicit panic
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test never ... FAILED

failures:

failures:
    never

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s

</system-out>
                <system-err>
thread &apos;never&apos; (13168) panicked at examples/flaky.rs:10:5:
explicit panic
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </rerunFailure>
            <system-out>
running 1 test
test never ... FAILED

failures:

failures:
    never

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;never&apos; (13166) panicked at examples/flaky.rs:10:5:
explicit panic
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="second_time" classname="sample::example/flaky" timestamp="2027-01-02T17:31:53.717+00:00" time="0.006">
            <flakyFailure timestamp="2027-01-02T17:31:53.710+00:00" time="0.005" message="thread &apos;second_time&apos; (13170) panicked at examples/flaky.rs:5:5" type="test failure with exit code 101">thread &apos;second_time&apos; (13170) panicked at examples/flaky.rs:5:5:
assertion `left != right` failed
  left: &quot;1&quot;
 right: &quot;1&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test second_time ... FAILED

failures:

failures:
    second_time

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s

</system-out>
                <system-err>
thread &apos;second_time&apos; (13170) panicked at examples/flaky.rs:5:5:
assertion `left != right` failed
  left: &quot;1&quot;
 right: &quot;1&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </flakyFailure>
        </testcase>
    </testsuite>
</testsuites>
