parent: reviewed
hypothesis: An implementer that is told to compare the old and the new code on generated inputs finds its own regressions.
prediction: More passes than `reviewed` where the issue shows one example of a wider fault, for about twice the tokens.
implement: {prompt: prompts/compare-always.md}
review: {prompt: prompts/check-the-comparison.md}
