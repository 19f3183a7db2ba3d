"""Every relative link in the repository's Markdown leads to a file, and to a heading in it."""

import os
import re
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]

FENCED = re.compile(r"^ *(```+).*?^ *\1", re.M | re.S)
CODE_SPAN = re.compile(r"`[^`]+`")
# [text](target), [name]: target, and HTML's href and src.
LINK = re.compile(r"""(?<!\\)\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)|\b(?:href|src)="([^"]+)""",
                  re.M)


def pages_in(root):
    """It does not ask git, since a source tree may have no .git."""
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders
                         if not re.fullmatch(r"\.git|build|build-.*|node_modules", name)]
        yield from (Path(folder, name) for name in files if name.endswith(".md"))


def prose_of(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors_of(page):
    """As GitHub makes them. A heading that is repeated gets -1, -2 and so on."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.*?) *$", prose_of(page), re.M):
        text = re.sub(r"\]\([^)]*\)", "", heading)
        anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(root):
    pages = {page: set(anchors_of(page)) for page in pages_in(root)}
    for page in sorted(pages):
        for link in map("".join, LINK.findall(CODE_SPAN.sub("", prose_of(page)))):
            if re.match(r"[a-z]+:", link):
                continue
            path, _, anchor = unquote(link).partition("#")
            target = Path(os.path.normpath(page.parent / path)) if path else page
            if not target.is_relative_to(root) or not target.exists():
                yield f"{page.relative_to(root)}: {link}: no such file"
            elif anchor and target in pages and anchor not in pages[target]:
                yield f"{page.relative_to(root)}: {link}: no such heading"


class Links(unittest.TestCase):
    def test_every_link_resolves(self):
        self.assertIn(ROOT / "README.md", pages_in(ROOT))
        broken = list(broken_links(ROOT))
        if broken:
            self.fail("\n" + "\n".join(broken))

    def test_broken_links_are_found_and_code_is_passed_over(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a.md").write_text("# The `a` page\n## Twice\n## Twice\n```\n# Code\n```")
            Path(folder, "b.md").write_text(
                "[good](a.md#the-a-page) [good](a.md#twice-1) [web](https://example.com/x)\n"
                "`f[0](code)`\n```\nf[1](code)\n```\n"
                "[two\nlines](a.md#code) ![picture](gone.png) [here](#twice) [outside](..)\n")
            self.assertEqual(list(broken_links(Path(folder))),
                             ["b.md: a.md#code: no such heading", "b.md: gone.png: no such file",
                              "b.md: #twice: no such heading", "b.md: ..: no such file"])
