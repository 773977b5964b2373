"""Reading a report as a browser would."""

from bs4 import BeautifulSoup


def parse(files):
    return BeautifulSoup(files["report.html"], "html.parser")


def text(page, selector="body"):
    return " ".join(page.select_one(selector).get_text().split())


def rows(page, selector):
    return [[cell.get_text() for cell in row.select("th, td")] for row in page.select(f"{selector} tbody tr")]


def addresses(page):
    """Whatever the page would load or link to, other than its own parts."""
    values = [tag[name] for name in ("src", "href", "srcset", "action", "data") for tag in page.select(f"[{name}]")]
    code = "".join(tag.string for tag in page.select("style, script"))
    outside = [value for value in values if not value.startswith(("#", "data:image/png;base64,"))]
    return outside + [word for word in ("url(", "@import", "http", "fetch(") if word in code]
