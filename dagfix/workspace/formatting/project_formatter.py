"""The formatter that the engine is handed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from dagfix.workspace.conventions import SETTINGS_FILES, Conventions
from dagfix_codemods.source import Source


class ProjectFormatter:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._by_folder: dict[Path, Conventions] = {}
        #: The modules that fixes have made, in this round or an earlier one. They may not be on disk yet.
        self._created: set[Path] = set()

    def __call__(self, versions: Sequence[tuple[Source, Source]]) -> list[str]:
        """Takes each file before and after its fixes, and gives its final text."""
        # A check needs none of these.
        from dagfix.workspace.formatting.import_blocks import sort_imports
        from dagfix.workspace.formatting.linter_comments import excuse_to_linters
        from dagfix.workspace.formatting.long_lines import excuse_long_lines
        from dagfix.workspace.formatting.snippets import ChangedFile
        from dagfix.workspace.formatting.statements import format_statements

        files = [
            ChangedFile(old, new, self._root / new.path, self._conventions((self._root / new.path).parent))
            for old, new in versions
        ]
        format_statements(files)
        self._created.update(file.location for file in files if not file.old.text)
        sort_imports(files, tuple(sorted(self._created)))
        for file in files:
            excuse_to_linters(file)
            excuse_long_lines(file)
        return [file.new.text for file in files]

    def _conventions(self, folder: Path) -> Conventions:
        """The tools' settings for a folder.

        Folders that have no settings of their own share one object, and so one run of each tool.
        """
        if folder not in self._by_folder:
            has_own = folder == self._root or any((folder / name).is_file() for name in SETTINGS_FILES)
            is_top = has_own or not folder.is_relative_to(self._root)
            self._by_folder[folder] = (
                Conventions(folder, self._root) if is_top else self._conventions(folder.parent)
            )
        return self._by_folder[folder]
