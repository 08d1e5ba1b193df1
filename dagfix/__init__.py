"""The command and everything else that touches disk, git, a terminal or Airflow."""
