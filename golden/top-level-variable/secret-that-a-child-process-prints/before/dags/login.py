from airflow.models import Variable

if __name__ == "__main__":
    print("logging in with " + Variable.get("db_password"))
