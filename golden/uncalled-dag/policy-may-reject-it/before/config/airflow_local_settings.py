from airflow.exceptions import AirflowClusterPolicyViolation


def dag_policy(dag):
    if not dag.tags:
        raise AirflowClusterPolicyViolation("a DAG needs tags")
