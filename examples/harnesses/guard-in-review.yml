parent: reviewed
hypothesis: A reviewer that compares the old and the new code on generated inputs stops the regressions by itself.
prediction: More passes than `reviewed`, for fewer tokens than `guard-in-prompt`.
review: {prompt: prompts/compare-in-review.md}
