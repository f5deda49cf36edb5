import subprocess

from warpboard.source import find_source


def test_options_then_ci_then_git(tmp_path, monkeypatch):
    def git(*arguments):
        subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], check=True)

    monkeypatch.chdir(tmp_path)
    assert find_source() is None
    (tmp_path / "kernel.cu").write_text("1")
    git("init", "-q", "-b", "trunk")
    git("add", "kernel.cu")
    git("commit", "-qm", "first")
    clean = find_source()
    assert (clean.branch, len(clean.commit), clean.provisional) == ("trunk", 40, False)
    (tmp_path / "kernel.cu").write_text("2")
    assert find_source().dirty
    git("checkout", "-qf", "--detach")
    assert find_source().provisional
    monkeypatch.setenv("GITHUB_HEAD_REF", "main")
    monkeypatch.setenv("GITHUB_REF_NAME", "12/merge")
    assert (find_source().branch, find_source(branch="given").branch) == ("12/merge", "given")
