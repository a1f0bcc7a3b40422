const listeners = [];
// What the real one reports before anything is chosen or found.
let path = 'python';

exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: () => ({ id: path, path }),
    onDidChangeActiveEnvironmentPath(listener) {
      listeners.push(listener);
      return { dispose() {} };
    },
    async updateActiveEnvironmentPath(selected) {
      path = selected;
      for (const listener of listeners) listener({ id: path, path });
    },
  },
});
