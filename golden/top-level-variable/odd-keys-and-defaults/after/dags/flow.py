from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    BashOperator(
        task_id="show",
        bash_command='echo "$A|$B|$C|$D|$E|$F"',
        env={
            "A": "{{ var.value['report-owner'] }}",
            "B": "{{ var.value.get('get') }}",
            "C": "{{ var.value.get('var') }}",
            "D": "{{ var.value.get('unset', 'it\\'s \"quoted\" \\\\ }} é') }}",
            "E": "{{ var.value.get('it\\'s unset', 'two\\nlines.') }}",
            "F": "{{ var.value.items }}",
        },
    )
