from airflow.models import Variable

if __name__ == "__main__":
    Variable.set("cursor", "100")
