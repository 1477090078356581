"""The work of `by-hand` as an Inspect AI task: a sample for each revision, in the local sandbox, with no model."""

import shlex
from pathlib import Path

import yaml
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import TaskState
from inspect_ai.util import sandbox


@scorer(metrics=[accuracy()])
def is_as_declared() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        done = await sandbox().exec(
            ["bash", "-eo", "pipefail", "-c", state.input_text], env={"ORBI_REPORT": "report.xml"}
        )
        return Score(value=int(target.text == ("pass" if done.success else "fail")))

    return score


@task
def calibrate(repo: str) -> Task:
    config, samples = yaml.safe_load(Path(repo, ".orbi/config.yml").read_text()), []
    hidden = shlex.join(f":(glob){glob}" for glob in config["grader"]["hidden"])
    checks = "\n".join(check["run"] for check in config["grader"]["checks"])
    for file in sorted(Path(repo).glob(".orbi/tasks/*.yml")):
        declared = yaml.safe_load(file.read_text())
        for revision, outcome in [(declared["base"], "fail"), (declared["good"], "pass")]:
            setup = f"""#!/usr/bin/env bash
                set -e; git init --quiet; git fetch --quiet {shlex.quote(repo)} {revision} {declared["good"]}
                git checkout --quiet {revision}; git checkout --quiet {declared["good"]} -- {hidden}
                {config["setup"]["run"]}"""
            samples.append(Sample(checks, target=outcome, setup=setup))
    return Task(samples, solver=[], scorer=is_as_declared(), sandbox="local", model="mockllm/model")
