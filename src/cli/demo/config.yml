version: 1
grader:
  hidden: ["tests/**"]
  checks:
    - {run: bash tests/run.sh, report: tap}
calibration: {probes: "off"}
