{
  "generate": "for n in {0..199}; do echo \"{\\\"class\\\": \\\"c$((n % 5))\\\", \\\"input\\\": $n}\"; done",
  "observe": "sed \"s/.*/$(cat answer)/\"",
  "oracles": {
    "a": "sed 's/.*/{\"expect\": 1}/'",
    "b": "sed 's/.*/{\"expect\": 1}/'"
  },
  "must_fix": [
    "c0"
  ]
}
