"""How the pieces of a context are marked off from each other: as Markdown or as XML."""

import posixpath
import re
from unicodedata import normalize

from gitmem.text.hidden import visible
from gitmem.text.secrets import mask

_NOT_XML = "[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
_TITLES = {
    "memories": "Related memories",
    "episodes": "Recent logs",
    "pointers": "Open when needed",
    "unapproved_proposals": "Your proposals: NOT approved memory",
}


def clean(text: str) -> str:
    """Text as it may be shown. It is measured after this, so that nothing can grow once it is counted."""
    return mask(visible(text.removeprefix("\ufeff").replace("\r\n", "\n")))


def one_line(text: str, width: int) -> str:
    line = " ".join(clean(text).split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


class Markdown:
    cuts_blocks = True
    root = ("", "")

    def section(self, name: str) -> tuple[str, str]:
        if name not in _TITLES:
            return "", ""
        return f"=== {_TITLES[name]} ===\n", "=== End of proposals ===\n" if name == "unapproved_proposals" else "\n"

    def block(self, path: str, text: str) -> str:
        return f"=== {clean(path)} ===\n{text}\n\n"

    def item(self, tag: str, path: str, text: str) -> str:
        return f"--- {clean(path)} ---\n{text}\n"

    def line(self, text: str) -> str:
        return f"{text}\n"


class Xml(Markdown):
    cuts_blocks = False
    root = ("<memory>\n", "</memory>\n")

    def section(self, name: str) -> tuple[str, str]:
        return (f"<{_tag(name)}>\n", f"</{_tag(name)}>\n") if name else ("", "")

    def block(self, path: str, text: str) -> str:
        tag = _tag(clean(posixpath.splitext(posixpath.basename(path))[0]))
        if text.startswith(f"<{tag}>") and text.endswith(f"</{tag}>"):
            text = text[len(tag) + 2 : -len(tag) - 3].strip()
        return f"<{tag}>\n{_escape(text)}\n</{tag}>\n"

    def item(self, tag: str, path: str, text: str) -> str:
        name = _escape(clean(path)).replace('"', "&quot;")
        return f'<{tag} path="{name}">\n{_escape(text)}\n</{tag}>\n'

    def line(self, text: str) -> str:
        return f"{_escape(text)}\n"


def framing(name: str) -> Markdown:
    return Xml() if name == "xml" else Markdown()


def _escape(text: str) -> str:
    if not text.replace("\n", "").isprintable():
        text = re.sub(_NOT_XML, "\ufffd", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _tag(name: str) -> str:
    """A name that every XML parser takes."""
    if not (name.isascii() and name.isidentifier()):
        name = re.sub("[^A-Za-z0-9_\\-À-ÖØ-öø-ÿА-яぁ-んァ-ヶ一-龥가-힣]", "_", normalize("NFC", name))
    return name if name[:1].isalpha() or name[:1] == "_" else f"_{name}"
