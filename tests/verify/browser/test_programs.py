# ruff: noqa: E501
"""What a program may do, and what it is told when it fails."""

import asyncio
import io

import pytest
from PIL import Image
from playwright.async_api import CDPSession

from benchmarks.rendering.programs import twins
from ratchet.errors import BadInputError
from ratchet.verify.browser.runner import BrowserRunner
from ratchet.verify.settings import Verification

DRAW = "document.getElementById('container').append('42')"
WORKER = "new Worker(URL.createObjectURL(new Blob([`{}`])))"
PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
CHART_JS = ("chart.js@4.6.4",)

SOUND = {
    "timer": f"setTimeout(() => {DRAW}, 2500)",
    "very late timer": f"await new Promise((go) => setTimeout(go, 6000)); {DRAW}",
    "counted ticks": f"let n = 0; setInterval(() => ++n === 50 && {DRAW}, 20)",
    "counted frames": f"let n = 0; (function f() {{ ++n < 150 ? requestAnimationFrame(f) : {DRAW} }})()",
    "endless frames": f"(function f() {{ {DRAW}; requestAnimationFrame(f) }})()",
    "endless timers": f"{DRAW}; (function f() {{ setTimeout(f) }})()",
    "waits for the clock": f"const end = Date.now() + 300; while (Date.now() < end); {DRAW}",
    "worker": WORKER.format("setTimeout(() => postMessage(1), 300)") + f".onmessage = () => {DRAW}",
    "silent worker": f"{WORKER.format('')}; {DRAW}",
    "image": f"const image = new Image(); image.onload = () => {DRAW}; image.src = '{PIXEL}'",
    "observer": f"new ResizeObserver(() => {DRAW}).observe(document.body)",
    "waits for the page": f"addEventListener('DOMContentLoaded', () => (onload = () => {DRAW}))",
    "replaces fetch": f"window.fetch = async () => ({{}}); {DRAW}",
    "dialogs": f"alert(1); confirm(1); prompt(1); {DRAW}",
    "far outside the container": "document.body.insertAdjacentHTML('beforeend', '<p style=margin-top:900px>42')",
    "fades in": f"{DRAW}; container.animate({{ opacity: [0, 0, 1] }}, {{ duration: 9000 }})",
    "shadow tree": "container.attachShadow({ mode: 'open' }).innerHTML = '<b>42</b>'",
    "closing tag in a string": f"const tag = '</script>'; {DRAW}",
    "import in a comment": f"// import 'nothing';\nconst text = \"from 'nowhere'\"; {DRAW}",
    "byte-order mark": f"\ufeff{DRAW};\r\n",
    "request that it can do without": f"await fetch('missing.json').catch(() => {{}}); {DRAW}",
}


@pytest.mark.parametrize("code", SOUND.values(), ids=SOUND)
async def test_a_sound_program_passes(run, code):
    result = await run(code)
    assert (result.verdict, result.error, result.screenshot) == ("pass", None, None)


TYPED = "interface Row {\n  name: string;\n}\n\ntype Rows = Row[];\nconst rows: Rows = [];\n"
FAULTY = {
    "throws": ("javascript", "\n\nnull.x", "TypeError: Cannot read", 3),
    "rejects": ("javascript", "\nPromise.reject(new Error('no'))", "Error: no", 2),
    "throws a string": ("javascript", "\nthrow 'no'", "no", None),
    "throws later": ("javascript", f"{DRAW};\nsetTimeout(() => late(), 2000)", "late is not", 2),
    "does not parse": ("", "\n\nconst = 1", "SyntaxError", 3),
    "unknown package": ("javascript", "\nimport 'left-pad'", 'resolve "left-pad"', 2),
    "unknown file": ("javascript", "\nimport './data.js'", "/data.js was blocked", None),
    "typescript": ("typescript", f"{TYPED}rows[0].name;", "TypeError", 7),
    "unnamed typescript": ("", f"{TYPED}rows[0].name;", "TypeError", 7),
    "typescript named javascript": ("javascript", TYPED, "SyntaxError", 1),
    "broken typescript": ("typescript", f"{TYPED}let x: = 1", "SyntaxError", 7),
    "page": ("", "<!doctype html>\n<p>Hi</p>\n<script>\nnope()</script>", "nope is not", 4),
    "rewrites the page": (
        "javascript",
        "document.open(); document.write('Hi');\nnope()",
        "nope",
        2,
    ),
    "empty": ("", " \n", "empty", None),
}


@pytest.mark.parametrize(("language", "code", "message", "line"), FAULTY.values(), ids=FAULTY)
async def test_an_error_has_its_message_and_line(run, language, code, message, line):
    result = await run(code, language)
    assert result.verdict == "error"
    assert message in result.error
    assert line is None or result.line == line


async def test_a_failure_has_the_console_and_a_screenshot(run):
    result = await run("container.style.background = 'red'; console.error('bad', {a: 1}); nope()")
    assert result.console == ('error: bad {"a":1}',)
    assert Image.open(io.BytesIO(result.screenshot)).convert("RGB").getpixel((9, 9)) == (255, 0, 0)


async def test_a_long_page_is_pictured_whole(run):
    page = "<body style='margin:0'><h1>标题</h1><div style='height:2000px'></div><p>End</p>"
    result = await run(page, "html", screenshot=True)
    width, height = Image.open(io.BytesIO(result.screenshot)).size
    assert (result.verdict, width) == ("pass", 1280)
    assert height > 2000


async def test_a_comment_before_the_doctype_leaves_the_page_in_standards_mode(run):
    script = "<script>if (document.compatMode === 'CSS1Compat') document.write(42)</script>"
    page = f"<!-- index.html -->\n<!DOCTYPE html><body>{script}<script type=module>import 'chart.js'</script>"
    assert (await run(page, "html", packages=CHART_JS)).verdict == "pass"


async def test_data_files_are_served_to_their_program_only(run):
    code = "container.append((await (await fetch('data/城市 1.json')).json()).name)"
    served = await run(code, files={"data/城市 1.json": b'{"name": "Oslo"}'})
    assert (served.verdict, (await run(code)).verdict) == ("pass", "error")


async def test_paths_inside_a_package_share_one_copy(run):
    code = f"""import Auto from 'chart.js/auto'; import {{ Chart }} from 'chart.js';
        const {{ color }} = await import('chart.js/helpers'); if (Auto === Chart && color) {DRAW}"""
    assert (await run(code, packages=CHART_JS)).verdict == "pass"


async def test_a_page_imports_packages(run):
    page = """<!DOCTYPE html><html><head><title>A</title></head><body><h1>Sales</h1><canvas></canvas>
        <script type="module">import Chart from 'chart.js/auto';
        new Chart(document.querySelector('canvas'),
          { type: 'bar', data: { labels: ['a'], datasets: [{ data: [ROWS] }] } });</script>"""
    results = [await run(page.replace("ROWS", rows), "", packages=CHART_JS) for rows in ("1", "")]
    assert [result.verdict for result in results] == ["pass", "blank"]


@pytest.mark.slow
async def test_commonjs_jsx_and_style_sheets(run):
    code = """import 'normalize.css'; import { useEffect, useState } from 'react';
        import { createRoot } from 'react-dom/client';
        function Margin() {
          const [text, setText] = useState<string>('');
          useEffect(() => setText(getComputedStyle(document.documentElement).lineHeight), []);
          return <p>{text === 'normal' ? '' : text}</p>;
        }
        createRoot(document.getElementById('container')!).render(<Margin />);"""
    packages = ("react@19.1.0", "react-dom@19.1.0", "normalize.css@8.0.1")
    assert (await run(code, "tsx", packages=packages)).verdict == "pass"


@pytest.mark.slow
@pytest.mark.parametrize("language", ["", "javascript"])
async def test_a_react_program_need_not_say_that_it_is_jsx(run, language):
    code = "import { createRoot } from 'react-dom/client'; createRoot(container).render(<p>42</p>)"
    packages = ("react@19.1.0", "react-dom@19.1.0", "normalize.css@8.0.1")
    assert (await run(code, language, packages=packages)).verdict == "pass"


async def test_a_library_that_we_are_slow_to_serve_is_waited_for(run, monkeypatch):
    send = CDPSession.send

    async def late(session, method, params=None):
        if method == "Fetch.fulfillRequest" and len(params["body"]) > 5000:
            await asyncio.sleep(3)
        return await send(session, method, params)

    monkeypatch.setattr(CDPSession, "send", late)
    page = "<script type=module>import 'chart.js/helpers'; document.body.append(42)</script>"
    script = f"import 'chart.js/helpers'; import 'chart.js'; {DRAW}"
    results = await asyncio.gather(
        run(page, "html", packages=CHART_JS), run(script, packages=CHART_JS)
    )
    assert [result.error for result in results] == [None, None]


BOX = """const box = (style = '', parent = document.body) => {
    parent.insertAdjacentHTML('beforeend', `<div style="display:block;width:400px;height:300px;${style}"></div>`);
    return parent.lastChild;
  };
  const rows = [{ x: 'a', y: 1 }, { x: 'b', y: 2 }];"""
DRAWS = {
    CHART_JS[0]: """import Chart from 'chart.js/auto';
      const draw = (at, data, y) => new Chart(at.appendChild(document.createElement('canvas')),
        { type: 'bar', data: { datasets: [{ data }] }, options: { parsing: { yAxisKey: y } } });""",
    "echarts@6.1.0": """import { init } from 'echarts';
      const draw = (at, data, y) => init(at).setOption({ xAxis: { data: ['a', 'b'] }, yAxis: {},
        series: [{ type: 'bar', data: data.map((row) => row[y]) }] });""",
    "@antv/g2@5.4.8": """import { Chart } from '@antv/g2';
      const draw = (container, data, y) => new Chart({ container, autoFit: true })
        .options({ type: 'line', data, encode: { x: 'x', y: (row) => row[y] } }).render();""",
    "vega@6.4.0 vega-lite@6.4.3 vega-embed@7.5.0": """import embed from 'vega-embed';
      const draw = (at, values, y) => embed(at, { width: 300, height: 200, data: { values },
        mark: { type: 'bar', opacity: +(y === 'y') }, encoding: { x: { field: 'x' } } });""",
}
SECOND_CHARTS = {
    "draw(box(), rows, 'y')": "pass",
    "draw(box(), rows, 'total')": "blank",
    "draw(box(), [], 'y')": "pass",
    "draw(box('opacity:0'), rows, 'y')": "pass",
    "draw(box('margin-top:5000px'), rows, 'y')": "pass",
    "draw(box('margin-top:299px', box('overflow:auto')), rows, 'y')": "pass",
}


@pytest.mark.parametrize(
    "package",
    [pytest.param(p, marks=[] if p in CHART_JS else pytest.mark.slow) for p in DRAWS],
)
async def test_each_chart_on_show_that_has_rows_must_draw_them(run, package):
    first = f"{DRAWS[package]} {BOX} draw(box(), rows, 'y');"
    found = {
        code: (await run(first + code, packages=package.split())).verdict for code in SECOND_CHARTS
    }
    assert found == SECOND_CHARTS


AXES = (
    '<h1>Sales</h1><svg width=600 height=400><path d="M40.5 20V360.5H580" fill=none stroke=black />'
)
DASHED = AXES + "<line x1=40 x2=580 y1=200 y2=200 stroke=silver stroke-dasharray=3 />"
HAND_DRAWN = {
    "a level hairline": (AXES + '<path d="M40 200H580" stroke=steelblue />', "pass"),
    "a black dot on the axis": (AXES + "<circle cx=200 cy=360 r=3 />", "pass"),
    "a dot on a dashed grid": (DASHED + "<circle cx=200 cy=200 r=3 />", "pass"),
    "a dashed grid": (DASHED, "blank"),
    "a heading over a bare canvas": ("<h1>Sales</h1><canvas width=600 height=400>", "blank"),
    "one square": ("<svg width=300 height=300><rect width=300 height=300 fill=red />", "pass"),
}


@pytest.mark.parametrize(("page", "verdict"), HAND_DRAWN.values(), ids=HAND_DRAWN)
async def test_a_drawing_with_no_probe(run, page, verdict):
    assert (await run(page, "html")).verdict == verdict


@pytest.mark.slow
async def test_a_package_that_needs_node_is_our_fault():
    with pytest.raises(BadInputError, match="graceful-fs fails in the browser"):
        await BrowserRunner(Verification(packages=("graceful-fs@4.2.11",))).warm_up()


@pytest.mark.parametrize(
    "suite",
    [
        pytest.param(s, id=s.name, marks=[] if s.packages in ((), CHART_JS) else pytest.mark.slow)
        for s in twins()
    ],
)
async def test_blanks_are_told_from_their_sparse_twins(run, suite):
    found = {p.id: (await run(p.code, packages=suite.packages)).verdict for p in suite.programs}
    assert found == {program.id: program.expected for program in suite.programs}
