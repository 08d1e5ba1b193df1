x-airflow-common:
  environment:
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
