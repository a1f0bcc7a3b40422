// The tests start thousands of processes. None should read certificates, compile anew or load unused plugins.

export const QUICK_START_VARIABLES = {
  NODE_EXTRA_CA_CERTS: '',
  PYTHONDONTWRITEBYTECODE: '',
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
};
