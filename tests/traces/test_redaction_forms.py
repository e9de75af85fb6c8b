import json

import pytest

from ratchet.traces.ingest.redaction import redact

WORDS, KEY = "opensesame", "Zq7opensesame9mW4"


@pytest.mark.parametrize(
    "value",
    [
        f"curl -s -u deploy:{WORDS} https://example.com",
        f'curl \\\n --user "deploy:{WORDS}" https://example.com',
        f"curl -H 'Cookie: sid={WORDS}' https://example.com",
        f"mysql -u root -p{WORDS} shop",
        f"deploy --api-key '{WORDS}'",
        ["deploy", "--password", WORDS],
        {"csrf_token": WORDS},
        f"csrf_token={WORDS}&page=2",
        {"notionToken": KEY},
        {"headers": [["x-api-key", KEY]]},
        {"env": [{"name": "DB_PASSWORD", "value": WORDS}]},
        f"[(b'x-api-key', b'{WORDS}')]",
        json.dumps(json.dumps({"password": f'a"{WORDS}'})),
        f'got {{"password": "it\'s {WORDS}"}}',
        f"db:\n  password: {WORDS}\n",
        f"DB_PASSWORD=a(b&{WORDS}",
        f"smtp://me@example.com:{WORDS}@example.com:587",
        f"postgres://app:a/{WORDS}@db/shop",
        f"app:{WORDS}@tcp(db:3306)/shop",
        f"https://{KEY}@example.com/a/b.git",
        f"/login?next=%2F%3Fapi_key%3D{KEY}",
        f"CREATE USER app WITH PASSWORD '{WORDS}'",
        f"<password>{WORDS}</password>",
        f"os.environ['API_KEY'] = '{WORDS}'",
        f"Invalid API key '{KEY}'",
        json.dumps({"keys": {f"sk-ant-api03-{KEY}": "live"}}),
        {f"postgres://app:{WORDS}@db/prod": "ok"},
        f'GET /\nCookie: name=O\'Brien; theme="dark"; session={WORDS}\nHost: a',
        f'curl -H "Cookie: name=O\'Brien; session={WORDS}" https://example.com',
        f"a:\n  password: first-of-two\n  old_password: {WORDS}",
        f"deploy --password {WORDS}",
        f"{{POSTGRES_PASSWORD: {WORDS}, POSTGRES_USER: app}}",
        f"db:\n  password: {WORDS}(a",
        {"pwd": f"/{WORDS}9Z/a+b=="},
    ],
)
def test_credentials_are_hidden(value):
    assert WORDS not in str(redact(value))


def test_json_in_a_string_stays_json():
    arguments = json.dumps({"password": 20240817, "token": 123456789012, "path": "a"})
    assert json.loads(redact(arguments)) == {"password": 0, "token": 123456789012, "path": "a"}


def test_a_token_that_is_a_uuid_or_a_number_is_hidden():
    uuid = "3f2b8c1e-9d4a-4e7b-a6c5-0123456789ab"
    sent = json.dumps({"X-Shopify-Token": uuid, "access_token": 1234567890, "row_key": uuid})
    hidden = {"X-Shopify-Token": "[redacted]", "access_token": 0, "row_key": uuid}
    assert json.loads(redact(sent)) == hidden


def test_a_quoted_cookie_ends_with_its_quote():
    assert redact(r'said "GET /\nCookie: s=abc123", status=500').endswith('[redacted]", status=500')


def test_two_hidden_names_keep_their_values():
    once = redact({f"sk-ant-{KEY}": 1, f"sk-proj-{KEY}": 2})
    assert (list(once.values()), redact(once)) == ([1, 2], once)


@pytest.mark.parametrize(
    "value",
    [
        "create({\n  password: hashedPassword,\n})",
        "pad_token=gpt2_tokenizer.eos_token and max_token: 100000",
        "http://localhost:${PORT}/@vite/client",
        "pip install git+ssh://git@github.com:org/repo.git@v1.2",
        "Leave out the --password argument.",
        {"pwd": "/srv/shop", "pass": "true"},
        ["pg_dump", "--no-password", "shop"],
        {"properties": {"password": {"type": "string"}}, "required": ["password", "line1_of_2"]},
        {"next_page_token": KEY, "issue_key": "PROJECT-1234", "auth": "none"},
        "def login(\n    password: str,\n):\n    password: SecretStr = form.password",
        "mysql --protocol=tcp --port=3306",
        "http://localhost:3000/@vite/client",
        "Unexpected token u in JSON at position 0",
    ],
)
def test_what_only_resembles_one_is_kept(value):
    assert redact(value) == value
