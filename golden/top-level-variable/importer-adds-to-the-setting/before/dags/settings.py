from airflow.models import Variable

COUNT = int(Variable.get("count"))
