"""Tell a credential from what people write in its place: a name, a path, a placeholder, a remark."""

import re

_PLACEHOLDER = (
    r"(?i)^[<\[{(%]|^\$[{(a-z_][\w{}():-]*$|\.\.\.|…|\*\*\*|•|xxxx|\$\{|\{\{"
    r"|your|example|placeholder|redacted|change[-_]?(?:me|this)|dummy|sample|fake"
)
# Code, a file, a URL or an address: something that says where the credential is.
_REFERENCE = (
    r"^(?:~?/|\.\.?/|[A-Za-z]:\\)[\w.~-]*+(?:[/\\]|$)|://|^[A-Za-z_][\w.]*+[(\[]|^env:"
    r"|^[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++$|^[A-Za-z_]++(?:[./][A-Za-z_][A-Za-z_-]*+)++$"
    r"|\.(?:md|txt|json|ya?ml|toml|env|pem|key|py|[jt]s|sh|conf|ini|kdbx|gpg|com|org|net)$"
    r"|^0x[0-9a-fA-F]{40}$|^\d{4}-\d\d-\d\d"
)
# Defaults, stand-ins and remarks, compared without the digits and marks that follow.
_NOT_PASSWORDS = (
    r"(?i)(?:my|test|new|old|secure|strong|the|db)?[-_]?(?:p[a@]ss(?:w[o0]r?d)?|pwd|secret|test|token)[\d\W_]*+"
    r"|postgres|1password|bitwarden|keychain|lastpass|keepass\w*|argon2\w*|bcrypt|pbkdf2\S*|sha-?\d+|base64"
    r"|\d+[-+]\w*"
)
_ORDINARY_WORD = (
    r"(?i).*(?:ed|ing|ly|ble|ion|ment|al|ive|ory|less|word)"
    r"|unknown|default|boolean|varchar|whatever|forgotten|elsewhere|correct|incorrect|invalid|present"
)


def is_key(value: str) -> bool:
    """Whether `value` looks made by a random generator."""
    return len(value) >= 12 and _is_random(value) and not _is_stand_in(value)


def is_password(value: str, *, alone: bool) -> bool:
    """Whether `value` could be a password. A plain word counts only `alone`, with no sentence round it."""
    if len(value) < 6 or len(set(value)) < 3 or not any(map(str.isalnum, value)):
        return False
    if _is_stand_in(value) or re.fullmatch(_NOT_PASSWORDS, value):
        return False
    if re.search(r"[\d!@#$%^&*+]", value):
        return True
    if not alone or "_" in value:
        return _is_random(value)
    return len(value) >= 7 and not re.fullmatch(_ORDINARY_WORD, value)


def _is_stand_in(value: str) -> bool:
    return bool(re.search(_PLACEHOLDER, value) or re.search(_REFERENCE, value))


def _is_random(value: str) -> bool:
    """Random text keeps switching between digits, capitals and small letters; names rarely do."""
    value = value[:200]
    if len(set(value)) < 6 or "123456" in value or "abcdef" in value.lower():
        return False
    if re.search(r"(?i)[0-9a-f]{24}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}", value):
        return True
    for word in re.findall("[A-Za-z0-9]{10,}", value):
        pieces = len(re.findall(r"[A-Z][a-z]{3,}|[a-z]+|[A-Z]+|\d+", word))
        if pieces >= 4 and len(word) <= pieces * (3 if word.isalpha() else 5):
            return True
    return False
