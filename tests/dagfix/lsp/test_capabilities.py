"""Editors that declare other things than VS Code does."""

import subprocess

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities

from tests.support.command import DAGFIX, FAST, SLOW, STUCK, make
from tests.support.editor import SPANNING, editor

WIDE = SLOW.replace("import pandas as pd", 'mood = "é😀"; import pandas as pd')


@pytest.mark.asyncio
@pytest.mark.parametrize(
    ("offered", "agreed"), [(None, "utf-16"), (["utf-8", "utf-16"], "utf-8"), (["utf-32"], "utf-32")]
)
async def test_columns_are_counted_as_agreed(tmp_path, offered, agreed):
    capabilities = client_capabilities("neovim@v0.11.0")
    capabilities.general = types.GeneralClientCapabilities(position_encodings=offered)
    path = make(tmp_path, {"dags/sales.py": WIDE}) / "dags/sales.py"
    async with editor(capabilities) as started:
        assert started.encoding == agreed
        (found,) = await started.open(path)
        assert started.covered(path, found.range).removeprefix("import ") == "pandas as pd"
        assert await started.hover(path, found.range.start)


@pytest.mark.asyncio
async def test_an_editor_of_few_means_gets_commands_plain_edits_and_plain_text(tmp_path):
    path = make(tmp_path, {"dags/sales.py": SLOW}) / "dags/sales.py"
    few = types.ClientCapabilities(workspace=types.WorkspaceClientCapabilities(apply_edit=True))
    async with editor(few) as started:
        applied = []

        @started.client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply(params):
            applied.append(params.edit)
            return types.ApplyWorkspaceEditResult(True)

        (found,) = await started.open(path)
        fix, *_ = await started.actions(path, found.range)
        run = types.ExecuteCommandParams(fix.command, fix.arguments)
        await started.client.workspace_execute_command_async(run)
        (edit,) = applied
        assert edit.document_changes is None
        assert started.result(edit) == {path: FAST}
        await started.change(path, STUCK)
        assert (await started.hover(path, found.range.start)).contents.kind == "plaintext"
        assert started.client.registrations == []


@pytest.mark.asyncio
async def test_the_open_folder_is_the_project_where_nothing_else_marks_one(tmp_path):
    user = SPANNING["dags/sales.py"].replace("from settings", "from lib.settings")
    root = make(tmp_path, {"lib/settings.py": SPANNING["dags/settings.py"], "sales.py": user})
    settings, folders = root / "lib/settings.py", [types.WorkspaceFolder(root.as_uri(), "project")]
    async with editor(workspace_folders=folders) as started:
        (found,) = await started.open(settings)
        fix, _ = await started.actions(settings, found.range)
        assert set(started.result(fix.edit)) == {settings, root / "sales.py"}
        closed = types.DidChangeWorkspaceFoldersParams(types.WorkspaceFoldersChangeEvent([], folders))
        started.client.workspace_did_change_workspace_folders(closed)
        assert await started.actions(settings, found.range, only=["quickfix"]) != [fix, _]


@pytest.mark.asyncio
async def test_flags_reach_the_engine(tmp_path):
    async with editor(None, "--stdio", "--ignore", "heavy-import") as started:
        assert await started.open(make(tmp_path, {"dags/sales.py": SLOW}) / "dags/sales.py") == []


def test_the_server_ends_with_its_editor():
    done = subprocess.run([*DAGFIX, "lsp"], input=b"", capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (1, b"", b"")
