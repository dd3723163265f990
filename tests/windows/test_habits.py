"""What Windows does in its own way: arguments, crashes, the console, the cache and the registry."""

import json
import os
import select
import shutil
import subprocess

import pytest
from harness import CLSAN, LIMIT_S, SHIFT, TESTS, WINE, native

ECHO = r"""#include <stdio.h>
int wmain(int count, wchar_t **words)
{
    for (int i = 1; i < count; i++, puts(""))
        for (const wchar_t *at = words[i]; *at; at++)
            printf("%c", *at < 128 ? *at : '0' + *at % 10);
}"""
GRAPHICS = r"HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers"
# Wine makes a console of a terminal.
needs_terminal = pytest.mark.skipif(not WINE, reason="this is not Linux")


def launcher_with(run, statements, after="clEnqueueReadBuffer"):
    """launcher.c's program, which runs the statements after a call."""
    run.launcher()
    lines = (TESTS / "windows" / "launcher.c").read_text().splitlines()
    body = [f"{line} {statements}" if after in line else line for line in lines]
    return run.compile("\n".join(["#include <windows.h>", *body]))


@pytest.mark.parametrize("source", ["command line", "options too"])
def test_arguments_arrive_as_they_were_given(run, source):
    words = ["a b", "", 'say "hi"', "C:\\my dir\\", '\\\\"', "*.c", "%PATH%", "^&|", "zoë 日本"]
    program = run.compile(ECHO, "-municode")
    options = ["--check=api", "--"] if source == "options too" else []
    outcome = run.clsan(*options, program, *words)
    assert outcome.output == run.execute(program, *words).output
    assert outcome.output.splitlines()[:-1] == words[:-1]


@pytest.mark.parametrize(
    ("crash", "words"),
    [
        pytest.param("*(volatile int *)0 = 1;", "Access violation", marks=pytest.mark.quick),
        ("TerminateProcess(GetCurrentProcess(), 0xC0000409);", "Aborted"),
    ],
)
def test_finding_survives_a_crash(run, crash, words):
    outcome = run.program(launcher_with(run, crash))
    assert outcome.findings[0]["kind"] == "out-of-bounds" and words in outcome.errors, outcome
    assert outcome.status != 0


def test_launch_that_was_never_waited_for_is_checked_at_exit(run):
    program = launcher_with(run, "clFlush(s.queue); return 0;", after="clEnqueueNDRangeKernel")
    outcome = run.program(program)
    assert (outcome.findings[0]["kind"], outcome.coverage) == ("out-of-bounds", (1, 1)), outcome


def on_console(run, *arguments, wait_for=None, typed=b""):
    """Gives all that a console shows."""
    import pty

    shown, (own, theirs) = b"", pty.openpty()
    command = ["setsid", "--ctty", "--wait", *WINE, CLSAN, *arguments]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = {**run.environment, "TERM": "xterm"}
    with subprocess.Popen(command, cwd=run.folder, env=environment, **streams) as process:
        for _ in range(10 * LIMIT_S):
            if select.select([own], [], [], 0.1)[0]:
                shown += os.read(own, 1 << 16)
            elif process.poll() is not None:
                break
            if wait_for and wait_for in shown:
                wait_for = None
                os.write(own, typed)
        process.kill()
    os.close(own)
    os.close(theirs)
    return shown.decode(errors="replace")


@needs_terminal
def test_ctrl_c_ends_the_program_and_leaves_the_report(run):
    program = launcher_with(run, 'puts("waiting"); fflush(stdout); Sleep(INFINITE);')
    shown = on_console(run, "--json=report.json", native(program), wait_for=b"waiting", typed=b"\3")
    report = json.loads((run.folder / "report.json").read_bytes())
    assert report["findings"][0]["kind"] == "out-of-bounds", shown


@needs_terminal
def test_console_has_colour_and_any_letters(run):
    shown = on_console(run, native(run.launcher(SHIFT + " // é")))
    assert "31m" in shown and "é" in shown, shown
    assert "\033" not in run.program(run.launcher()).errors


def test_cache_is_in_the_local_application_data(run):
    data = run.folder / "données"
    data.mkdir()
    shutil.copy(run.launcher(), run.folder / "host.exe")
    # Wine sets the variable anew for a process that Linux starts.
    run.environment["DATA"] = native(data)
    (run.folder / "run.bat").write_bytes(b'@set "LOCALAPPDATA=%DATA%"\r\n@"%TOOL%" host.exe\r\n')
    run.environment["TOOL"] = native(CLSAN)
    assert run.execute("cmd", "/c", "run.bat").status == 66
    assert list((data / "clsan").iterdir())


def test_visual_studios_format(run):
    outcome = run.program(run.launcher(), options=["--format=msvc"])
    path = native(run.folder / "kernel.cl").replace("\\", "/")
    assert outcome.errors.startswith(f"{path}(1,34): error out-of-bounds: kernel `k` writes")


@pytest.mark.skipif(not WINE, reason="it would change this machine's registry")
def test_watchdog_is_tdr_delay(run):
    spin = """kernel void k(volatile global int *out) { while (out[0] == 0) {} }"""
    run.execute("reg", "add", GRAPHICS, "/v", "TdrDelay", "/t", "REG_DWORD", "/d", "3", "/f")
    try:
        outcome = run.program(run.launcher(spin), options=["--kernel-timeout=4"])
    finally:
        run.execute("reg", "delete", GRAPHICS, "/v", "TdrDelay", "/f")
    assert "watchdog's 3 s" in outcome.errors, outcome
