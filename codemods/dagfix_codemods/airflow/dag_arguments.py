"""The keyword arguments that `DAG(...)` and `@dag(...)` take."""

from __future__ import annotations

#: With what takes its place, if anything does.
GONE_IN_3 = {
    **dict.fromkeys(("schedule_interval", "timetable"), "schedule"),
    "concurrency": "max_active_tasks",
    "fail_stop": "fail_fast",
    **dict.fromkeys(("default_view", "orientation", "full_filepath"), ""),
}
_NEW_IN_3 = (
    *("allowed_run_types", "deadline", "disable_bundle_versioning", "fail_fast", "rerun_with_latest_version"),
    "task_group",
)
_IN_BOTH = (
    *("access_control", "auto_register", "catchup", "dag_display_name", "dag_id", "dagrun_timeout"),
    *("default_args", "description", "doc_md", "end_date", "is_paused_upon_creation"),
    *("jinja_environment_kwargs", "max_active_runs", "max_active_tasks", "max_consecutive_failed_dag_runs"),
    *("on_failure_callback", "on_success_callback", "owner_links", "params", "render_template_as_native_obj"),
    *("schedule", "sla_miss_callback", "start_date", "tags", "template_searchpath", "template_undefined"),
    *("user_defined_filters", "user_defined_macros"),
)


def dag_arguments(major: int) -> frozenset[str]:
    return frozenset((*_IN_BOTH, *(_NEW_IN_3 if major >= 3 else GONE_IN_3)))
