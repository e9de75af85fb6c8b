"""What a secret looks like in text. RE2, so each search is linear in time."""

from typing import Any

import re2

MARK = "[redacted]"

_KEYS = "|".join(
    (
        r"sk-[\w*-]{16,}",  # Anthropic, OpenAI, DeepSeek, OpenRouter; also as they mask them
        r"(?:[sr]k_(?:live|test)|gsk|hf|r8|npm|gh[pousr]|whsec|nvapi|xai|pplx|ntn|shpat|lin_api"
        r"|dop_v1|sbp)[_-][A-Za-z0-9]{20,}",
        r"(?:github_pat_|glpat-|xox[abeprs]-|xapp-|tvly-|lsv2_|pypi-AgE|GOCSPX-|ya29\.|hvs\.CA"
        r"|pcsk_|ATATT3|dckr_pat_)[\w-]{16,}",
        r"AIza[\w-]{30,}",
        r"(?:AKIA|ASIA)[A-Z0-9]{16}",
        r"SG\.[\w-]{16,}\.[\w-]{16,}",
        r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/[\w/-]+",
        r"(?:bot)?\d{8,10}:AA[\w-]{30,}",  # Telegram
    )
)
_PASSWORD = r"(?i:passw(?:or)?d|passphrase)"
NAME = (
    r"(?i:api[_ -]?key|secret(?:_key_base|string)?"
    r"|(?:access|secret|private|account|subscription|signing|encryption|master|license"
    r"|application|functions)[_-]?key"
    r"|(?:access|refresh|auth|session|security|bearer|api|id|bot|private|github|gitlab|hf"
    r"|csrf|xsrf|user|app|client|admin|slack|npm|vault)[_-]?token"
    rf"|{_PASSWORD}(?:_confirmation)?|db_?pass|authorization|cookie|密码)"
)
VARIABLE = r"_(?:TOKEN|KEY|PASS|PWD)"
_VALUE = r"""[^\s"'`\\&,;<>(){}\[\]]"""
_WORD = r"""[^\s"'`\\]"""
_QUOTE = r"""\\*["']"""
_START = r"(?:^|\n|\\n)"
# Where prose or a name may stand as well ("password: required"), a secret has digits or is long.
_RANDOM = rf"(?:{_VALUE}{{5,}}\d{_VALUE}*|{_VALUE}{{0,4}}\d{_VALUE}{{7,}}|[A-Za-z]{{24,}})"
_SET_TO = rf"(?:{_QUOTE})?\]?(?:: str)?\s*(?:=>|:=|[:=])\s*"
_BEFORE_QUOTES = (
    rf"(?:{NAME}(?:{_SET_TO}b?|{_QUOTE}, b)|(?i:\bwith password|identified by) "
    rf"|--(?:{NAME}|token) |\bauth=\({_QUOTE}[^\s,]+, ?)"
)
_COMMAND = r"(?:[^\n|;&]|\\\n)*?"
_COOKIE = r"(?i:(?:set-)?cookie): "

# The secret is what follows the first group, up to the second if there is one.
FORMS = (
    r"(://[^\s:/\"]*:)(?:[^\s/\"]+|[^\s/\"\d][^\s\"@]*)(@)",
    r"(https?://)[\w-]{16,}(@)",
    r"(jdbc:oracle:\w+:\w+/)[^\s\"@]+(@)",
    r"(\w:)[^\s:\"]+(@tcp\()",
    r"()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\w+/=\s\\:,]|-\w)*(?:-----END [A-Z ]*-----)?",
    rf"(^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{{2}})(?:{_KEYS})",
    r"(\b[Bb]earer\s+)(?:[\w.~+/=-]{20,}|[\w.~+/=-]{5,}\d[\w.~+/=-]*)",
    rf"((?i:authorization){_SET_TO}(?:b?{_QUOTE})?\w+ ){_VALUE}{{8,}}",
    rf"(\bcurl (?:[^\n]|\\\n)*?(?:-u|--user) (?:{_QUOTE})?[^\s:]+:){_VALUE}+",
    rf"(\b(?:mysql\w*{_COMMAND} -p|(?:sshpass|docker login){_COMMAND} -p |redis-cli{_COMMAND} -a )"
    rf"(?:{_QUOTE})?|--password |_secret_access_key ){_WORD}{{6,}}",
    rf"((?:^|\n)(?:[<>] )?{_COOKIE})(?:[^\r\n\\]|\\+[\"'])+",
    rf"(\\n(?:[<>] )?{_COOKIE})(?:[^\r\n\\\"]|\\+[\"'])+",
    rf"(-H \\*\"{_COOKIE})[^\r\n\\\"]+",
    rf"(-H \\*'{_COOKIE})[^\r\n\\']+",
    r"((?:[?&]|\\u0026)(?i:key|token|auth|appid|sig|(?:x-amz-|x-goog-)?signature"
    rf"|x-amz-credential)=|{NAME}%3D){_VALUE}{{8,}}",
    rf"({_BEFORE_QUOTES}\")(?:[^\"\\\n]|\\.){{4,}}",
    rf"({_BEFORE_QUOTES}')(?:[^'\\\n]|\\.){{4,}}",
    rf"""({_BEFORE_QUOTES}\\+["'])[^"\\\n]{{4,}}""",
    rf"(<\w*{NAME}>)[^<\n]{{4,}}",
    rf"(; ?(?:{_PASSWORD}|(?i:pwd))=\{{)[^}}\n]+",
    # A line of a settings file.
    rf"({_START}(?:export )?[A-Z_]*(?:PASSWORD|SECRET)=){_WORD}{{4,}}",
    rf"((?:\n +[\w.]*{_PASSWORD}|PASSWORD): +)[^\s\"'`\\\[\](){{}}|,;.]{{10,}}(,?)",
    rf"((?:{NAME}|{VARIABLE}|; ?(?i:pwd))=){_VALUE}{{4,}}",
    rf"((?:{NAME}|{VARIABLE}|(?:\b|[a-z]*_)[Tt]oken)(?: provided| is|{_QUOTE})?"
    rf"(?::(?:\*\*)? *|：| = |=)(?:{_QUOTE}|`)?|--(?:{NAME}|token) "
    rf"|(?:(?i:api key|invalid token)|{_PASSWORD})(?: is)? (?:{_QUOTE})?){_RANDOM}",
)
# Matches that are no secret: a port's variable, a git address, a tokenizer's setting, code, prose.
_HARMLESS = re2.compile(
    r"://[\w.]+:\$\{?\w+\}?/@$|://git@[\w.-]+:[\w.-]+/|(?:max|min|num|pad|[be]os|unk|sep|mask)_token"
    r"|\n +\w*[Pp]assword: +[a-z]+(?:[A-Z][a-z]+)+,$"
    r"|--password (?:argument|option|parameter|switch|instead)\W?$"
)
_RULES = [re2.compile(form) for form in FORMS]


def without_secrets(text: str) -> str:
    for rule in _RULES:
        text = rule.sub(_hidden, text)
    return text


def _hidden(found: Any) -> str:
    before, *after = found.groups()
    return str(found[0]) if _HARMLESS.match(found[0]) else "".join((before, MARK, *after))
