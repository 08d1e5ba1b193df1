"""Reports for programs. Each module has `render(results) -> str`."""

#: The value of --output-format, and its module.
FORMATS = {"json": "dagfix.formats.json", "sarif": "dagfix.formats.sarif", "github": "dagfix.formats.github"}
