<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="1" failures="1" errors="0" time="0">
    <testsuite name="unloadable.test.js" timestamp="2027-01-02T17:31:33.714Z" hostname="host" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="unloadable.test.js" name="unloadable.test.js" time="0">
            <failure message="Cannot find module &apos;./absent.js&apos; imported from &apos;/orbi/work/unloadable.test.js&apos;" type="Error">
Error: Cannot find module &apos;./absent.js&apos; imported from &apos;/orbi/work/unloadable.test.js&apos;
 ❯ unloadable.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
Caused by: Error: Failed to load url ./absent.js (resolved id: ./absent.js) in /orbi/work/unloadable.test.js. Does the file exist?
 ❯ loadAndTransform /tools/node_modules/vite/dist/node/chunks/dep-D4NMHUTW.js:35729:17
            </failure>
        </testcase>
    </testsuite>
</testsuites>
