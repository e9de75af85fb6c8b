import shutil
import sys
from pathlib import Path

import pytest

from ratchet.errors import BadInputError
from ratchet.knowledge.examples import find_examples
from ratchet.verify import runners
from ratchet.verify.command import CommandRunner
from ratchet.verify.result import Program
from ratchet.verify.settings import Verification
from tests.support.projects import write

PYTHON = f"{sys.executable} {{file}}"


async def run(code, command=PYTHON, files={}, **settings):  # noqa: B006
    return await runners.run(Program(code, files=files), Verification(command=command, **settings))


async def test_a_pass_keeps_what_was_printed():
    result = await run("print(open('in/data.txt').read())", files={"in/data.txt": b"42"})

    assert (result.verdict, result.output) == ("pass", "42\n")


async def test_a_failure_gives_the_exception_and_its_line_alike_every_time():
    code = "def f():\n    return {}['x']\n\nf()\n"

    result = await run(code)

    assert (result.verdict, result.error, result.line) == ("error", "KeyError: 'x'", 2)
    assert result == await run(code)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
async def test_node_finds_the_projects_packages(tmp_path):
    write(tmp_path, {"node_modules/two/index.js": "module.exports = 2"})

    result = await run("const two = require('two');\ntwo();", "node {file}", root=tmp_path)

    assert (result.error, result.line) == ("TypeError: two is not a function", 2)


async def test_pytest_checks_the_answer_with_the_cases_test():
    test = b"from answer import double\n\ndef test_it():\n    assert double(4) == 8\n"
    command = f"{Path(sys.executable).with_name('pytest')} -q"
    command = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {command}"

    result = await run("def double(x): return x + 2", command, {"test_it.py": test})

    assert (result.verdict, result.error) == ("error", "assert 6 == 8")


async def test_an_endless_program_is_a_timeout():
    result = await run("import time; time.sleep(600)", command_seconds=0.2)

    assert (result.verdict, result.error) == ("timeout", "It did not finish in 0.2 s.")


async def test_only_readable_parts_of_the_project_are_seen(tmp_path):
    write(tmp_path, {"checks/expected": "yes", ".env": "KEY=1"})
    settings = {"root": tmp_path, "readable": ("checks",)}

    assert (await run("yes", "cmp {file} {root}/checks/expected", **settings)).verdict == "pass"
    assert (await run("", "cat {root}/.env", **settings)).verdict == "error"


async def test_a_command_that_cannot_start_stops_the_warm_up():
    with pytest.raises(BadInputError, match="cannot start"):
        await CommandRunner(Verification(command="true && no-such-tool {file}")).warm_up()


async def test_a_missing_tool_is_our_fault_unless_the_answer_called_it():
    with pytest.raises(BadInputError, match="no-such-tool"):
        await run("", "cd . && no-such-tool -q")

    assert (await run("no-such-tool", "sh {file}")).verdict == "error"


@pytest.mark.parametrize(
    ("settings", "file"),
    [
        ({"command": ".venv/bin/python3.12 {file}"}, "answer.py"),
        ({"command": "sqlite3 -bail :memory: < {file}"}, "answer.sql"),
        ({"command": "make test", "language": "TS"}, "answer.ts"),
        ({"command": "make test", "answer_file": "src/lib.rs"}, "src/lib.rs"),
        ({"command": "make test"}, "answer.txt"),
    ],
)
def test_the_file_is_named_for_the_language(settings, file):
    assert CommandRunner(Verification(**settings)).file == file


def test_the_program_is_the_block_or_the_produced_file_in_the_right_language():
    setup = Verification(command="python3 {file}")
    answer = "```sh\npip install a-long-list of-packages\n```\n```py\nprint(1)\n```"

    assert runners.program_in(answer, setup).code == "print(1)\n"
    assert (
        runners.program_in(answer, setup, {"a.py": b"b = 2", "notes.md": b"a longer text"}).code
        == "b = 2"
    )


@pytest.mark.parametrize(("command", "file"), [("pytest", "answer.py"), ("make", "answer.txt")])
def test_a_produced_file_with_the_answers_name_is_the_program(command, file):
    produced = {file: b"b = 2", "test_answer.py": b"from answer import b"}

    assert runners.program_in("Done.", Verification(command=command), produced).code == "b = 2"


async def test_examples_are_not_put_to_a_command_that_needs_a_cases_files():
    [example] = find_examples("```python\nimport sys\nsys.exit(3)\n```")

    assert await runners.run_example(example, Verification(command="pytest")) is None
    own = Verification(command="pytest", example_command=PYTHON)
    assert "status 3" in (await runners.run_example(example, own)).error
