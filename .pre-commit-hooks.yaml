- id: accord
  name: accord
  description: Installs accord's git hooks in each clone, with the accord that the project has.
  entry: hooks/pre-commit-framework.sh
  language: script
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
