- id: dagfix
  name: dagfix
  description: Reports work that Airflow DAG files do on every parse.
  entry: dagfix check
  language: python
  types: [python]
  files: \.py$
  # One process sees all the files, so a fix that spans them stays whole.
  require_serial: true
- id: dagfix-fix
  name: dagfix --fix
  description: Moves parse-time work in Airflow DAG files into tasks and templates.
  entry: dagfix check --fix
  language: python
  types: [python]
  files: \.py$
  require_serial: true
