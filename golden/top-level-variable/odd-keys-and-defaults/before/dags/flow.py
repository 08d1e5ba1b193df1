from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    BashOperator(
        task_id="show",
        bash_command='echo "$A|$B|$C|$D|$E|$F"',
        env={
            "A": Variable.get("report-owner"),
            "B": Variable.get("get"),
            "C": Variable.get("var"),
            "D": Variable.get("unset", "it's \"quoted\" \\ }} é"),
            "E": Variable.get("it's unset", default_var="two\nlines."),
            "F": Variable.get("items"),
        },
    )
