from airflow.models import Variable

MODE = Variable.get("a")
