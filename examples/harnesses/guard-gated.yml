parent: guard-in-prompt
hypothesis: Only changes to the handling of text need the comparison, and the implementer can tell which those are.
prediction: As many passes as `guard-in-prompt`, for fewer tokens on ordinary bugs.
implement: {prompt: prompts/compare-if-text.md}
review: {prompt: prompts/check-the-decision.md}
