"""A wheel and a Git URL, each installed outside the checkout, run the main job."""

import sys

import pytest
from support import run

pytestmark = pytest.mark.install


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_the_installed_package_runs_the_main_job(tmp_path, source_repo, kind):
    run([sys.executable, "-m", "venv", "env"], tmp_path)
    programs = tmp_path / "env/bin"
    target = f"git+{source_repo.as_uri()}"
    if kind == "wheel":
        run([programs / "pip", "wheel", "--no-deps", "-w", "dist", source_repo], tmp_path)
        (target,) = (tmp_path / "dist").glob("*.whl")
    run([programs / "pip", "install", target], tmp_path)

    played = run([programs / "gitmem", "demo", "demo"], tmp_path).stdout
    assert "hours-v2.md: no-copies" in played
    assert run(["git", "config", "gitmem.python"], tmp_path / "demo").stdout.startswith(str(programs))
    run([programs / "gitmem", "--help"], tmp_path)
    for words in (["approve", "--all"], ["log"], ["why", "nuts"], ["search", "nuts"], ["context"], ["verify"]):
        run([programs / "gitmem", *words], tmp_path / "demo")
    for words in (["mcp", "--agent", "a"], ["serve"], ["watch"], ["semantic", "on"]):
        assert "extra" in run([programs / "gitmem", *words], tmp_path / "demo", status=1).stderr
