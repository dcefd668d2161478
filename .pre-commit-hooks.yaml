- id: gitmem
  name: gitmem memory rules
  description: One home for each fact, no copies, size limits and no secrets in agent memory.
  entry: gitmem check --staged
  language: python
  # The rules need the whole change, deleted files included.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
