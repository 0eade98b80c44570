"""The report as one self-contained HTML page, which is also what the PDF prints."""

import base64
import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from baserate.core.audit import Audit
from baserate.report.environment import audit_context, fill
from baserate.report.figures import chart
from baserate.report.fonts import with_fonts
from baserate.report.sources import file_hashes


def report_html(
    audit: Audit,
    templates: Path | None = None,
    files: Sequence[tuple[str, str]] | None = None,
    earlier: Sequence[tuple[date, Mapping[str, str]]] = (),
    downloads: Mapping[str, str] | None = None,
    index: str | None = None,
) -> str:
    """`files` are the data's hashes, if known; the rest are files to link to."""
    look = audit.scenario.look
    logo = (
        look.logo
        and f"data:{look.logo.media_type};base64,{base64.b64encode(look.logo.content).decode()}"
    )
    context = audit_context(audit, templates) | {
        "chart": chart,
        "files": file_hashes(audit.files) if files is None else files,
        "logo": logo,
        "earlier": earlier,
        "index": index,
        "downloads": downloads or {},
        "contents": [],
        "tables": [],
    }
    page = re.sub(r"\n\s+", "\n", fill("report.html", templates, context))
    # A space after a paragraph's last word can make WeasyPrint break that line far too early.
    return with_fonts(re.sub(r"\s+(?=</p>|</td>|<br>)", "", page).strip() + "\n")
