- id: verdict
  name: Verdict
  description: Runs your suite on the staged change. It blocks an UNSAFE commit, and with --fail-on=unproven an UNPROVEN one too.
  entry: verdict verify-diff --staged
  language: node
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: '3.2.0'
