"""Plain text as HTML, and the templates that it goes into."""

import re
from html import escape

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def inline(text: str) -> str:
    """Text as HTML, with `backticks` as code. MathJax leaves the boxes that hold it alone."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text, quote=False))


def templates_of(package: str) -> Environment:
    """A package's ``templates/``. They escape every value, so that users' text stays text."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("mlcourse")]),  # for base.html
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["inline"] = lambda text: Markup(inline(text))
    return templates
