from airflow.models import Variable
from airflow.operators.bash import BashOperator


def export(table, bucket, **extra):
    options = {"BUCKET": bucket, "TABLE": table}
    options["PROJECT"] = Variable.get("project")
    return BashOperator(task_id=table, bash_command='echo "$PROJECT/$BUCKET/$TABLE"', env=options, **extra)
