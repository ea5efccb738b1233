import sys

import pytest

from uatproof import cli


@pytest.fixture
def uatproof(capsys, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["uatproof", *arguments])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run
