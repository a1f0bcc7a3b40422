// Replaces a language model in tests. It answers from answers.json beside the project, and records each request there.
const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');

const findFile = (name) => path.join(vscode.workspace.workspaceFolders[0].uri.fsPath, '..', name);

const MODEL = {
  id: 'fixed',
  name: 'Fixed Answers',
  family: 'fixed',
  version: '1',
  maxInputTokens: 100_000,
  maxOutputTokens: 1000,
  capabilities: {},
};

exports.activate = () => {
  const requests = [];
  vscode.lm.registerLanguageModelChatProvider('stand-in', {
    provideLanguageModelChatInformation: async () => [MODEL],
    provideTokenCount: async () => 1,
    async provideLanguageModelChatResponse(_model, messages, _options, progress) {
      const answer = JSON.parse(fs.readFileSync(findFile('answers.json'), 'utf8'))[requests.length];
      requests.push(messages.map(({ content }) => content.map(({ value }) => value).join('')));
      fs.writeFileSync(findFile('requests.json'), JSON.stringify(requests));
      progress.report(new vscode.LanguageModelTextPart(answer));
    },
  });
};
