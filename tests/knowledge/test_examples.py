import pytest

from ratchet.knowledge.examples import find_examples

IMPORT = "import { draw } from 'lib';\n"


def kind(code, info="js", above=""):
    [example] = find_examples(f"{above}\n\n```{info}\n{code}\n```\n")
    return example.kind


@pytest.mark.parametrize(
    ("info", "code"),
    [
        ("js", IMPORT + "draw({ ...base, rows: [...a, ...[1]] });"),
        ("js", IMPORT + "draw('Loading...', '❌ failed');"),
        ("js", IMPORT + "// Bad rows are dropped\n// 错误处理\ndraw();"),
        ("js", IMPORT + "draw([\n  { x: 1 },\n  // ... more rows\n]);"),
        ("js", IMPORT + "draw({ [ );"),
        ("py", "import os\nnames: tuple[str, ...] = ()"),
        ("py", "def f(x):\n    return x\nprint(f(1))"),
        ("sql", "SELECT 1; -- one"),
    ],
)
def test_complete(info, code):
    assert kind(code, info) == "complete"


@pytest.mark.parametrize(
    ("info", "code"),
    [
        ("js", "chart.options({ type: 'line' });"),
        ("js", IMPORT + "draw({ rows: [...] });"),
        ("js", IMPORT + "draw({ /* ... */ });"),
        ("js", IMPORT + "node: {\n  type: 'rect',\n},"),
        ("js", IMPORT + "{\n  type: 'line',\n}"),
        ("ts", IMPORT + "// the rest as above…"),
        ("py", ">>> import os"),
        ("py", "frame.head()"),
        ("py", "import os\nreturn os.sep"),
        ("py", "    x = 1"),
        ("sh", "$ ls\nREADME"),
        ("html", "<div></div>"),
        ("py", ""),
    ],
)
def test_fragment(info, code):
    assert kind(code, info) == "fragment"


@pytest.mark.parametrize(
    ("comment", "above", "expected"),
    [
        ("// ❌ old form", "", "counter_example"),
        ("// Wrong: no data", "", "counter_example"),
        ("", "**Don't do this:**", "counter_example"),
        ("", "### 错误 2：忘记导入", "counter_example"),
        ("// ✅ this works", "### Mistake 2: no import", "complete"),
        ("", "### Mistake 2: no import\n\nCorrect:", "complete"),
        ("", "### Bad requests and retries", "complete"),
    ],
)
def test_the_nearest_label_tells_a_counter_example(comment, above, expected):
    assert kind(f"{comment}\n{IMPORT}", above=above) == expected


def test_an_authors_mark_outranks_every_guess():
    assert kind("draw();", "js ratchet:run") == "complete"
    assert kind(IMPORT, above="<!-- ratchet: wrong -->") == "counter_example"
    assert kind(IMPORT, above="<!-- ratchet: skip -->\n\nAnother paragraph.") == "complete"
    assert kind(IMPORT, "js,no_run") == "fragment"


def test_a_tab_may_follow_a_closing_fence():
    found = find_examples("```js\na\n``` \t\r\n\nProse\n\n```py\nb\n```\t")
    assert [(e.line, e.code, e.closed) for e in found] == [(1, "a\n", True), (7, "b\n", True)]


def test_fences_are_found_in_lists_with_their_language_and_their_end():
    text = "1. Step\n\n   ```JS{1} title=a\n   a\n   ```\n\n~~~{.py}\n~~~\n\n```sh\nb"

    found = [(e.line, e.language, e.code, e.closed) for e in find_examples(text)]

    assert found == [
        (3, "javascript", "a\n", True),
        (7, "python", "", True),
        (10, "bash", "b", False),
    ]
