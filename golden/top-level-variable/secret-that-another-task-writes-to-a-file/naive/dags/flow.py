import os

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@task
def check():
    password = Variable.get("db_password")
    assert password


@task
def write_profile():
    with open("profile.yml", "w") as file:
        file.write("password: " + Variable.get("db_password"))


@task
def show_profile():
    with open("profile.yml") as file:
        print(file.read())
    os.remove("profile.yml")


with DAG("flow", schedule=None):
    check() >> write_profile() >> show_profile()
