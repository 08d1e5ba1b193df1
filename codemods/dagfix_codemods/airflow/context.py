"""The names by which Airflow hands DAGs and tasks to the user's code and templates."""

from __future__ import annotations

#: The keys of a task's context that lead to a task or a DAG.
OBJECT_KEYS = frozenset({"task", "ti", "task_instance", "dag", "dag_run"})
#: The keys that every supported Airflow gives to a `@task` function which names them.
CONTEXT_KEYS = OBJECT_KEYS | {
    *("ds", "ds_nodash", "ts", "ts_nodash", "logical_date", "data_interval_start", "data_interval_end"),
    *("run_id", "params", "var", "conn", "macros", "inlets", "outlets", "templates_dict"),
}
#: Attributes, methods and context keys that give the user's own data, whatever they are taken from.
DATA_MEMBERS = frozenset({"conf", "params", "xcom_pull", "var", "conn", "templates_dict", "macros"})
#: The ways from a DagBag to its DAGs.
BAG_CONTENTS = ("dags", "dag_ids", "get_dag", "process_file")
#: The ways from a DAG or a task to other tasks.
TASK_FINDERS = ("tasks", "task_dict", "get_task", "roots", "leaves", "upstream_list", "downstream_list")
#: The ways to tasks whose names are too common to mean that on any object outside a test.
TASK_LISTERS = (
    *("task", "children", "topological_sort", "get_child_by_label", "get_roots", "get_leaves", "iter_tasks"),
    *("get_direct_relatives", "get_flat_relatives", "task_group", "task_group_dict", "get_task_group_dict"),
)
#: The attributes of a task or a task group that hold no template field.
STRUCTURE_ATTRIBUTES = frozenset(
    """
    task_id node_id label dag dag_id group_id task_type operator_name operator_class __class__
    upstream_task_ids downstream_task_ids upstream_group_ids downstream_group_ids is_setup is_teardown
    is_mapped task_display_name
    owner email email_on_failure email_on_retry retries retry_delay retry_exponential_backoff max_retry_delay
    start_date end_date depends_on_past wait_for_downstream trigger_rule execution_timeout sla timeout mode
    poke_interval soft_fail deferrable pool pool_slots queue priority_weight priority_weight_total weight_rule
    max_active_tis_per_dag max_active_tis_per_dagrun executor executor_config resources run_as_user params
    do_xcom_push multiple_outputs inlets outlets doc doc_md tooltip ui_color template_ext python_callable
    on_failure_callback on_success_callback on_retry_callback on_execute_callback on_skipped_callback
    """.split()  # noqa: SIM905
)
#: The members of a context, a task instance or a DAG run that give no task or DAG.
RUN_DETAILS = frozenset(
    """
    run_id run_type state try_number max_tries map_index duration hostname operator log log_url
    mark_success_url execution_date logical_date data_interval_start data_interval_end external_trigger note
    description tags fileloc keys xcom_push
    """.split()  # noqa: SIM905
)
#: The methods of a DagBag, a DAG, a task group or a task that run none of a task's code.
INSPECTING_METHODS = frozenset(
    {
        *("get_dag", "process_file", "collect_dags", "bag_dag", "size", "dagbag_report", "sync_to_db"),
        *("get_task", "has_task", "has_task_group", "topological_sort", "validate", "check_cycle"),
        *("test_cycle", "get_task_group_dict", "get_child_by_label", "get_roots", "get_leaves"),
        *("get_direct_relatives", "get_direct_relative_ids", "get_flat_relatives", "get_flat_relative_ids"),
    }
)
#: The attributes of a task that hold the user's function.
CALLABLE_ATTRIBUTES = ("python_callable", "function", "__wrapped__")
#: The methods that do a task's work. Called by hand, they see its fields unrendered.
WORK_METHODS = ("execute", "poke")
