"""A user's folder in which the real command is run, and small scenarios to put in it."""

import html
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import baserate

COMMAND = (sys.executable, "-m", "baserate")
REPORT_FILES = ("index.html", "report.pdf", "audit.json")

SCORED = """\
data: {path: cases.csv, label: fraud}
detectors: [{name: Model, score: score, threshold: 0.5}]
"""
CASES = {
    "fraud": [int(row % 10 == 0) for row in range(200)],
    "score": [(row * 37 % 60 + 40 * (row % 10 == 0)) / 100 for row in range(200)],
}


def rates(*lines, base_rate="0.1%", sensitivity="95%"):
    """With the defaults, 48.7% of alerts are real."""
    detector = f"{{name: Model, sensitivity: {sensitivity}, false_positive_rate: 0.1%}}"
    return "\n".join([f"base_rate: {base_rate}", f"detectors: [{detector}]", *lines, ""])


def counts(*lines, false_positives=210):
    cells = (
        f"true_positives: 840, false_negatives: 360, false_positives: {false_positives}, "
        "true_negatives: 96700"
    )
    return "\n".join([f"detectors: [{{name: Model, counts: {{{cells}}}}}]", *lines, ""])


def csv(columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def text_of(page):
    """The words a reader sees in some HTML."""
    body = re.sub(r"<(style|head)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def page_of(audit):
    return text_of(baserate.to_html(audit))


def snapshot(folder):
    """Every file's content and time, to show that nothing was touched."""
    return {
        path.relative_to(folder).as_posix(): (path.read_bytes(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.is_file()
    }


def report_files(folder):
    """Without the history, which also records failures."""
    return {name: file for name, file in snapshot(folder).items() if "history" not in name}


def contents(folder):
    return {name: content for name, (content, _) in snapshot(folder).items()}


def follow_links(start):
    """Every local file that links lead to from a page. A dead link fails the test."""
    seen, waiting = set(), [start.resolve()]
    while waiting:
        file = waiting.pop()
        if file in seen:
            continue
        assert file.is_file(), f"a link leads to the missing {file}"
        seen.add(file)
        if file.suffix == ".html":
            for href in re.findall(r'<a\b[^>]*?href="([^"]*)"', file.read_text("utf-8")):
                link = urlsplit(html.unescape(href))
                if link.path and not link.scheme:
                    target = (file.parent / unquote(link.path)).resolve()
                    waiting.append(target / "index.html" if target.is_dir() else target)
    return seen


@dataclass
class Project:
    root: Path
    environ: dict[str, str]

    @classmethod
    def at(cls, root):
        """Cut off from the developer's own mail server and git settings."""
        root.mkdir(exist_ok=True)
        theirs = ("BASERATE_", "GIT_", "PYTHONPATH")
        environ = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
        environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environ |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.org"}
        return cls(root, environ)

    @property
    def out(self):
        return self.root / "output"

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def scenario(self, text, name="cards"):
        return self.write(f"scenarios/{name}.yaml", text)

    def at_start_up(self, code):
        """Run this first in every Python process from now on, workers included."""
        self.environ["PYTHONPATH"] = str(self.write("start-up/sitecustomize.py", code).parent)

    def call(self, *command, status=0, cwd=None, environ=()):
        done = subprocess.run(
            command,
            cwd=cwd or self.root,
            env=self.environ | dict(environ),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=600,
        )
        said = done.stdout + done.stderr
        assert done.returncode == status, said
        assert "Traceback" not in said and "internal error" not in said, said
        return done

    def run(self, *arguments, **options):
        return self.call(*COMMAND, *arguments, **options)

    def build(self, *arguments, formats="json", **options):
        """Only JSON unless more is asked for, since that is ten times quicker."""
        return self.run("build", "--format", formats, *arguments, **options)

    def start(self, *arguments, **options):
        """In a process group of its own, whose id is the process's."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
        return subprocess.Popen(
            [*COMMAND, *arguments],
            cwd=self.root,
            env=self.environ,
            start_new_session=True,
            **options,
        )

    def figures(self, slug="cards"):
        return json.loads((self.out / slug / "audit.json").read_bytes())

    def editions(self, slug="cards"):
        """Newest first."""
        return json.loads((self.out / slug / "baserate-history.json").read_bytes())["editions"]

    def page(self, slug="cards"):
        return (self.out / slug / "index.html").read_text("utf-8")

    def page_one(self, slug="cards"):
        after_start = self.page(slug).partition('id="summary"')[2].partition(">")[2]
        return text_of(after_start.partition("<section")[0])
