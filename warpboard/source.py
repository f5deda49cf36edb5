"""The commit and branch that a run measures: options, else CI variables, else git."""

import os
import shutil
import subprocess
from datetime import datetime, timezone

from .document import Source

# GitHub Actions, GitLab, Buildkite, CircleCI and Jenkins.
# A pull request goes by its own ref, such as `12/merge`: a fork's branch may be called `main`.
_COMMIT_VARIABLES = ("GITHUB_SHA", "CI_COMMIT_SHA", "BUILDKITE_COMMIT", "CIRCLE_SHA1", "GIT_COMMIT")
_BRANCH_VARIABLES = (
    "GITHUB_REF_NAME",
    "CI_MERGE_REQUEST_REF_PATH",
    "CI_COMMIT_REF_NAME",
    "BUILDKITE_BRANCH",
    "CIRCLE_BRANCH",
    "BRANCH_NAME",
)


def _git(*arguments: str) -> str | None:
    if not shutil.which("git"):
        return None
    answer = subprocess.run(
        ["git", *arguments], capture_output=True, text=True, errors="replace", check=False
    )
    return answer.stdout.strip() or None if answer.returncode == 0 else None


def _first_set(variables: tuple[str, ...]) -> str | None:
    return next((os.environ[name] for name in variables if os.environ.get(name)), None)


def find_source(commit: str | None = None, branch: str | None = None) -> Source | None:
    stated = commit or _first_set(_COMMIT_VARIABLES)
    commit = stated or _git("rev-parse", "--verify", "HEAD")
    branch = branch or _first_set(_BRANCH_VARIABLES) or (commit and _git("symbolic-ref", "--short", "HEAD"))
    if not commit and not branch:
        return None
    seconds = commit and _git(
        "show", "--no-patch", "--format=%ct", "--end-of-options", f"{commit}^{{commit}}"
    )
    return Source(
        commit=commit,
        branch=branch or None,
        dirty=True if not stated and _git("status", "--porcelain", "--untracked-files=no") else None,
        committed_at=datetime.fromtimestamp(int(seconds), timezone.utc) if seconds else None,
    )
