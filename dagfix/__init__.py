"""The command and everything else that touches disk, git, a terminal or Airflow."""

__version__ = "0.1.0"
