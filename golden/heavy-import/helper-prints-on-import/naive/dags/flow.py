import io
from contextlib import redirect_stdout

from airflow import DAG
from airflow.decorators import task


def render(rows):
    from report import show

    show(rows)


@task
def mail_body():
    out = io.StringIO()
    with redirect_stdout(out):
        render([1, 2])
    return out.getvalue()


with DAG("flow", schedule=None):
    mail_body()
