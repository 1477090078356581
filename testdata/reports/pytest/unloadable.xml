<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="0" tests="1" time="0.120" timestamp="2027-01-02T17:31:28.442267+00:00" hostname="host"><testcase classname="" name="test_unloadable" time="0.000"><error message="collection failure">ImportError while importing test module '/orbi/work/test_unloadable.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/python/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
test_unloadable.py:1: in &lt;module&gt;
    from os import absent
E   ImportError: cannot import name 'absent' from 'os' (/python/lib/python3.11/os.py)</error></testcase></testsuite></testsuites>