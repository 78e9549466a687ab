from types import SimpleNamespace

import pytest

from tools import check_python


@pytest.mark.parametrize(
    ("python", "system", "machine", "release", "message"),
    [
        ((3, 11, 2), "Linux", "x86_64", "2.36", None),
        ((3, 14, 0), "Linux", "aarch64", "2.28", None),
        ((3, 13, 1), "Darwin", "arm64", "15.1", None),
        ((3, 10, 9), "Linux", "x86_64", "2.36", "PYTHON=python3.13"),
        ((3, 15, 0), "Linux", "x86_64", "2.36", "3.11 to 3.14"),
        ((3, 12, 0), "Linux", "x86_64", "2.17", "glibc 2.28"),
        ((3, 12, 0), "Darwin", "x86_64", "15.1", "Apple silicon"),
        ((3, 12, 0), "Darwin", "arm64", "13.6", "macOS 14"),
        ((3, 12, 0), "Windows", "AMD64", "", "WSL"),
    ],
)
def test_the_supported_machines(monkeypatch, python, system, machine, release, message):
    platform = SimpleNamespace(
        system=lambda: system,
        machine=lambda: machine,
        libc_ver=lambda: ("glibc", release),
        mac_ver=lambda: (release, (), machine),
        python_version=str,
        platform=str,
    )
    monkeypatch.setattr(check_python, "platform", platform)
    monkeypatch.setattr(check_python, "sys", SimpleNamespace(version_info=python))
    monkeypatch.setattr(check_python, "find_spec", lambda name: True)
    assert message in check_python.problem() if message else check_python.problem() == ""
