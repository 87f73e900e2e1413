import os
import subprocess
from pathlib import Path

import pytest

import tabwire

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def gateway(tmp_path_factory):
    """The home of a built gateway that was given no token, and so has saved one there, with its address."""
    home = tmp_path_factory.mktemp("home")
    env = {name: value for name, value in os.environ.items() if not name.startswith("TABWIRE_") or name == "TABWIRE_BROWSER"}
    (home / "tokens.json").write_text('[{"token": "short-lived", "tenant": "default", "role": "agent"}]')
    command = ["node", ROOT / "dist/tabwire.js", "serve", "--port", "0", "--tokens", home / "tokens.json"]
    with subprocess.Popen(command, env={**env, "TABWIRE_HOME": str(home)}, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("listening ") for line in process.stdout)
            yield home
        finally:
            process.terminate()


@pytest.fixture(autouse=True)
def environment(gateway, monkeypatch):
    monkeypatch.setenv("TABWIRE_HOME", str(gateway))
    monkeypatch.delenv("TABWIRE_URL", raising=False)
    monkeypatch.delenv("TABWIRE_TOKEN", raising=False)


@pytest.fixture
def client():
    with tabwire.connect() as client:
        yield client


@pytest.fixture
def session(client):
    with client.session() as session:
        session.tab.evaluate("""seen = []; document.body.innerHTML = '<button onclick="seen.push(1)">Save</button><input>'; 0""")
        yield session
