<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="0" failures="0" errors="1" time="0.165">
  <testsuite name="unloadable.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="unloadable.test.js" time="0">
      <error>  ● Test suite failed to run

    Cannot find module &apos;./absent&apos; from &apos;unloadable.test.js&apos;

    &gt; 1 | require(&quot;./absent&quot;);
        | ^
      2 |

      at Resolver._throwModNotFoundError (/tools/node_modules/jest-resolve/build/index.js:1031:11)
      at Object.require (unloadable.test.js:1:1)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="unloadable.test.js" time="0">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/orbi/work/unloadable.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;./absent&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;./absent&apos; from &apos;unloadable.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>