// Starts `dagfix lsp`. Everything else is the server's work.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("dagfix");
  const command = settings.get("path");
  client = new LanguageClient(
    "dagfix",
    { command, args: ["lsp", ...settings.get("args")] },
    { documentSelector: [{ scheme: "file", language: "python" }] },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage("dagfix did not start. Install it, or set dagfix.path; see its Output panel.");
  }
}

async function stop() {
  if (client?.isRunning()) {
    await client.dispose();
  }
}

exports.activate = (context) => {
  let running = start();
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("dagfix")) {
        running = running.then(stop).finally(start);
      }
    }),
  );
  return running;
};

exports.deactivate = stop;
