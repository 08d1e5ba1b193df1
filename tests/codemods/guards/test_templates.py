"""When a look-up may become a Jinja template."""

import pytest

from dagfix_codemods.settings import Settings, Version
from tests.support import golden
from tests.support.one_task import causes, outcome

BASH = "from airflow.operators.bash import BashOperator\n"
POD = "from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator\n"
CONNECTION = "from airflow.hooks.base import BaseHook\nDB = BaseHook.get_connection('db')\n"


def test_an_old_airflow_gets_only_what_holds_there():
    top = "from airflow.hooks.base import BaseHook\nHOST = BaseHook.get_connection('db').host\n"
    top += "from airflow.operators.bash import BashOperator\n"
    top += "BashOperator(task_id='a', bash_command=f'ping {HOST} .')"
    assert "old-airflow" in causes(outcome(top, "pass", airflow=(Version(2, 1),)))
    assert "old-airflow" not in causes(outcome(top, "pass", airflow=(Version(2, 7),)))


def in_env(value, others=None, top="", **settings):
    task = f"BashOperator(task_id='a', bash_command='true', do_xcom_push=False, env={{'A': {value}}})"
    return outcome(f"{BASH}{top}\n{task}", "pass", others, **settings)


def is_templated(result):
    return "{{ " in result.changes.get("dags/flow.py", "")


@pytest.mark.parametrize(
    "key",
    [
        "foo",
        "subscription_id",
        "sql_host",
        "mysql",
        "env",
        "api_url",
        "bq_location",
        "export_bucket",
        "status",
        "retention_days",
        "s3_bucket_name",
        "s3_endpoint_url",
        "staging_url",
        "aws_profile",
        "aws",
    ],
)
def test_an_ordinary_key_gets_the_plain_template(key):
    assert f"{{{{ var.value.{key} }}}}" in in_env(f"Variable.get('{key}')").changes["dags/flow.py"]


@pytest.mark.parametrize(
    "key",
    [
        "mailTemplate",
        "LOAD_SQL",
        "datadir",
        "s3_prefix",
        "s3_key",
        "output_location",
        "run_date",
        "slack_message",
        "sftp_hosts",
        "allowlist",
        "account_ids",
        "app_config",
        "setup_sh",
    ],
)
def test_a_key_that_suggests_a_value_that_rendering_changes_needs_evidence(key):
    lookup = f"Variable.get('{key}')"
    assert causes(in_env(lookup)) == {"value-unknown"}
    assert is_templated(in_env(lookup, variables={key: "plain"}))


FILES = {
    ".env": "AIRFLOW_VAR_{KEY}={value}\r\n",
    "deploy/env.example": "export AIRFLOW_VAR_{KEY}='{value}'\n",
    "Dockerfile": 'ENV AIRFLOW_VAR_{KEY} "{value}"\n',
    "seed.sh": 'airflow variables set {key} "{value}"\n',
    "compose.yaml": "x: &x\n  AIRFLOW_VAR_{KEY}: >-\n    {value}\ny: *x\n",
    "chart/values.yaml": "env:\n- name: AIRFLOW_VAR_{KEY}\n  value: {value}\n",
    "chart/broken.yaml": "{{{{- if .Values.x }}}}\n  AIRFLOW_VAR_{KEY}: {value}\n]",
    "airflow_settings.yaml": "airflow:\n variables:\n - variable_value: {value}\n   variable_name: {key}\n",
    "config/prod_variables.json": '{{"{key}": {{"value": "{value}", "description": "d"}}}}',
}


@pytest.mark.parametrize("path", FILES)
def test_a_value_in_the_projects_files_is_evidence_either_way_and_is_never_shown(path):
    def given(key, value):
        return in_env(
            f"Variable.get('{key}')", {path: FILES[path].format(key=key, KEY=key.upper(), value=value)}
        )

    assert is_templated(given("drop_folder", "hidden/in"))
    refused = given("stage", "hidden_{{ ds }}")
    assert causes(refused) == {"value-is-template"}
    assert "hidden" not in repr(refused.findings)


@pytest.mark.parametrize("value", ["", "${DROP_FOLDER}", "<your folder>"])
def test_a_placeholder_is_no_evidence(value):
    assert not is_templated(
        in_env("Variable.get('drop_folder')", {".env": f"AIRFLOW_VAR_DROP_FOLDER={value}"})
    )


def test_a_value_of_several_lines_may_be_saved_with_crlf_in_production():
    assert causes(in_env("Variable.get('stage')", {"variables.json": '{"stage": "a\\nb"}'})) == {
        "value-unknown"
    }


def test_the_export_outweighs_the_projects_files():
    others = {"variables.json": '{"stage": "{{ ds }}"}'}
    assert is_templated(in_env("Variable.get('stage')", others, variables={"stage": "live"}))


def test_evidence_is_followed_into_json():
    others = {"variables.json": '{"etl": {"day": "{{ ds }}", "folder": "in"}}'}
    leaf = "str(Variable.get('etl', deserialize_json=True)['%s'])"
    assert causes(in_env(leaf % "day", others)) == {"value-is-template"}
    assert is_templated(in_env(leaf % "folder", others))
    assert not is_templated(in_env(leaf % "folder"))


@pytest.mark.parametrize("text", ["{", "[1]", "[" * 5000, '{"stage": 1}'])
def test_a_file_that_is_no_export_stops_nothing(text):
    others = {"variables.json": text, "compose.yaml": f"AIRFLOW_VAR_X: {text[:200]}"}
    assert is_templated(in_env("Variable.get('stage')", others))


@pytest.mark.parametrize(
    ("key", "use", "clears"),
    [
        ("drop_folder", "open(Variable.get('drop_folder'))", True),
        ("drop_folder", "Variable.get('drop_folder').replace('{{ ds }}', 'today')", False),
        ("drop_folder", "self.render_template(Variable.get('drop_folder'), {})", False),
        ("mirrors", "Variable.get('mirrors').split()", False),
    ],
)
def test_a_use_that_is_never_rendered_shows_only_that_there_is_no_jinja(key, use, clears):
    assert (
        is_templated(in_env(f"Variable.get('{key}')", top=f"@task\ndef other(self):\n    return {use}"))
        == clears
    )


def test_a_secret_that_the_export_shows_needs_no_filter():
    fixed = in_env("Variable.get('api_token')", variables={"api_token": "abc"}).changes["dags/flow.py"]
    assert "{{ var.value.api_token }}" in fixed


@pytest.mark.parametrize("part", ["host", "login", "schema"])
def test_a_field_that_a_connection_may_lack_must_be_made_text(part):
    pod = POD + CONNECTION + "KubernetesPodOperator(task_id='a', image='i', env_vars={'A': %s})"
    assert causes(outcome(pod % f"DB.{part}", "pass")) == {"type-would-change"}
    assert is_templated(outcome(pod % f"str(DB.{part})", "pass"))
    assert is_templated(outcome(pod % f"f'{{DB.{part}}}'", "pass"))


def test_a_mapped_task_gets_no_template_before_2_7():
    top = (
        BASH
        + "BashOperator.partial(task_id='a', env={'A': Variable.get('foo')}).expand(bash_command=['env'])"
    )
    assert causes(outcome(top, "pass", airflow=(Version(2, 4),))) == {"old-airflow"}
    assert is_templated(outcome(top, "pass", airflow=(Version(2, 7),)))


@pytest.mark.parametrize(
    ("others", "top"),
    [
        (
            {"airflow_local_settings.py": "def dag_policy(d):\n    d.render_template_as_native_obj = True"},
            "",
        ),
        ({}, "MACROS = {\n    'var': {},\n}\nDAG('b', user_defined_macros=MACROS)"),
        ({}, "import jinja2\nDAG('b', template_undefined=jinja2.Undefined)"),
        ({}, "DAG('b', default_args={'start_from_trigger': True})"),
    ],
)
def test_an_option_that_changes_rendering_is_found_wherever_it_is_set(others, top):
    assert not is_templated(in_env("Variable.get('foo')", others, top))


def test_a_dag_from_an_installed_package_may_render_in_its_own_way():
    text = f"import acme\nfrom airflow.models import Variable\n{BASH}FOO = Variable.get('foo')\n"
    text += "with acme.standard_dag('a'):\n"
    text += "    BashOperator(task_id='a', bash_command='env', env={'A': FOO})\n"
    assert causes(golden.fix({"dags/flow.py": text}, Settings())) == {"other-jinja"}


@pytest.mark.parametrize(
    ("member", "step", "is_fixed"),
    [
        ("def note(self):\n        self.log.info(self.task_id)", "self.note()", True),
        ("def note(me):\n        me.title = me.table.upper()", "self.note()", False),
        ("pass", "self.title = self.__dict__['table']", False),
        ("pass", "self.title = self.inherited_property", False),
        ("pass", "self.table += '.sql'", False),
        ("def _do_render_template_fields(self, *args):\n        pass", "pass", False),
        ("def __getattribute__(self, name):\n        pass", "pass", False),
    ],
)
def test_an_own_operator_takes_a_template_only_if_all_that_builds_it_is_understood(member, step, is_fixed):
    top = f"""from airflow.models import BaseOperator
class Export(BaseOperator):
    template_fields = ("table",)
    def __init__(self, table, **kwargs):
        super().__init__(**kwargs)
        self.table = table
        {step}
    {member}
Export(task_id="a", table=Variable.get("foo"))"""
    assert is_templated(outcome(top, "pass")) == is_fixed


def test_rendering_a_field_does_not_hide_it_from_the_scheduler():
    top = """from airflow.models import BaseOperator
class Export(BaseOperator):
    template_fields = ("queue",)
    def __init__(self, lane, **kwargs):
        super().__init__(**kwargs)
        self.queue = lane
Export(task_id="a", lane=Variable.get("foo"))"""
    assert "read-unrendered" in causes(outcome(top, "pass"))


@pytest.mark.parametrize(("parameters", "is_copied"), [("", True), ("made=object()", False)])
def test_a_helper_is_copied_under_its_whole_name_and_only_with_constant_defaults(parameters, is_copied):
    top = f"{BASH}def e({parameters}):\n    return {{'A': Variable.get('foo')}}\n"
    top += "BashOperator(task_id='a', bash_command='true', env=e())"
    assert ("def e_templates(" in outcome(top, "return e()").changes.get("dags/flow.py", "")) == is_copied


MODELS = f"{POD}from kubernetes.client import models as k8s\n"
MODELS += "from airflow.operators.python import PythonOperator\n"
LIMITS = "k8s.V1ResourceRequirements(limits={'memory': Variable.get('foo')})"
ENV_VAR = "k8s.V1EnvVar(name='A', value=Variable.get('foo'))"


@pytest.mark.parametrize(
    ("task", "is_fixed"),
    [
        (f"KubernetesPodOperator(env_vars=[{ENV_VAR}])", True),
        (f"KubernetesPodOperator(container_resources={LIMITS})", True),
        (f"KubernetesPodOperator(init_containers=[k8s.V1Container(name='c', env=[{ENV_VAR}])])", False),
        (f"KubernetesPodOperator(image={ENV_VAR}.value)", False),
        (f"PythonOperator(python_callable=print, op_args=[{ENV_VAR}])", False),
    ],
)
def test_a_kubernetes_object_is_rendered_only_in_its_own_field_of_a_pod(task, is_fixed):
    assert is_templated(outcome(MODELS + task, "pass")) == is_fixed


@pytest.mark.parametrize(
    ("more", "is_fixed"),
    [
        ("BashOperator(task_id='b', bash_command='true')", True),
        ("import acme; acme.add_checks()", False),
        ("from acme import AuditOperator; AuditOperator(task_id='b')", False),
        ("from shared import add_checks; add_checks()", False),
        ("import shared; shared.checks.update()", False),
        ("PLACE = dag.default_args['namespace']", False),
        ("task.kubernetes(image='i')(print)()", False),
    ],
)
def test_default_args_take_a_template_only_if_every_task_is_known(more, is_fixed):
    top = f"{POD}{BASH}with DAG('a', default_args={{'namespace': Variable.get('foo')}}) as dag:\n"
    top += f"    KubernetesPodOperator(task_id='a', image='i')\n    {more}\n"
    others = {"dags/shared.py": "import acme\nchecks = acme.Checks()\ndef add_checks():\n    pass\n"}
    assert is_templated(outcome(top, "pass", others)) == is_fixed


@pytest.mark.parametrize("line", ["logging.info(f'stage {STAGE}')", "log.debug('%s', STAGE)", "print(STAGE)"])
def test_a_value_that_is_also_logged_has_an_unsafe_fix_that_names_the_line(line):
    top = f"import logging\nlog = logging.getLogger('a')\nSTAGE = Variable.get('foo')\n{line}"
    (finding,) = in_env("STAGE", top=top).findings
    assert finding.fix.unsafe
    assert "line 8 then logs the template" in finding.fix.title
    assert is_templated(in_env("STAGE", top=top, unsafe_fixes=True))


@pytest.mark.parametrize("line", ["print(STAGE, file=report)", "audit.send(STAGE)", "print(STAGE.upper())"])
def test_other_calls_on_the_value_are_no_log_lines(line):
    assert not is_templated(in_env("STAGE", top=f"STAGE = Variable.get('foo')\n{line}", unsafe_fixes=True))


@pytest.mark.parametrize(
    ("command", "is_fixed"),
    [("echo {V}", True), ("{V} --now", True), ("{V} ", False), ("cd /tmp && {V}", False), ("{V}; ls", False)],
)
def test_a_whole_command_may_hold_jinja_and_a_word_of_one_is_data(command, is_fixed):
    top = f"{BASH}V = Variable.get('foo')\nBashOperator(task_id='a', bash_command=f'{command}')"
    assert is_templated(outcome(top, "pass")) == is_fixed


@pytest.mark.parametrize(
    ("calls", "is_fixed"),
    [
        ("make('orders')\nfor each in ('a', 'b'):\n    make(each)", True),
        ("make('orders')\nfor each in ('a', 'b.sh'):\n    make(each)", False),
        ("import os\nmake('orders')\nmake(os.getenv('NAME'))", False),
        ("make('orders')\nlist(map(make, ['b.sh']))", False),
    ],
)
def test_text_after_the_value_must_be_known_to_end_in_no_scripts_name(calls, is_fixed):
    top = f"{BASH}V = Variable.get('foo')\ndef make(name):\n"
    top += f"    BashOperator(task_id=name, bash_command='true', env={{'A': f'{{V}}/{{name}}'}})\n{calls}"
    assert is_templated(outcome(top, "pass")) == is_fixed


UPLOAD = """from airflow.models import BaseOperator
class Upload(BaseOperator):
    template_fields = ('zone',)
    def __init__(self, zone, **kwargs):
        super().__init__(**kwargs)
        self.zone = zone
    def address(self):
        return self.zone
    def execute(self, context):
        print(self.address())
Upload(task_id='upload', zone=Variable.get('zone'))
def report(dag):
    return dag.get_task('upload')."""


@pytest.mark.parametrize(
    ("use", "is_fixed"), [("task_id", True), ("address()", False), ("execute({})", False)]
)
def test_another_task_may_see_a_field_through_a_method(use, is_fixed):
    assert is_templated(outcome(UPLOAD + use, "pass")) is is_fixed


@pytest.mark.parametrize(
    ("use", "is_fixed"),
    [
        ("print(make().__dict__)", False),
        ("make().dry_run()", False),
        ("vendor.register(copy.copy(make()))", False),
        ("def each():\n    yield make()\nfor made in each():\n    vendor.register(made)", False),
        ("first, *rest = [make()]\nvendor.register(first)", False),
        ("vendor.register(make().as_setup())", False),
        ("class Holder:\n    made = make()\nvendor.register(Holder)", False),
        ("def give(*tasks):\n    vendor.register(tasks)\ngive(*[make()])", False),
        ("def each():\n    yield make()\nfor made in each():\n    made.set_downstream([])", True),
        ("print(make().task_id, len([make()]))", True),
    ],
)
def test_a_task_is_followed_to_whatever_may_read_any_field(use, is_fixed):
    top = f"{BASH}import copy, vendor\ndef make():\n"
    top += "    return BashOperator(task_id='a', bash_command='true', env={'A': Variable.get('zone')})\n"
    assert is_templated(outcome(top + use, "pass")) == is_fixed


@pytest.mark.parametrize(
    ("options", "is_fixed"),
    [
        ("vendor.dag_options()", False),
        ("vendor.OPTIONS", False),
        ("shared()", False),
        ("json.loads(Variable.get('options'))", False),
        ("own()", True),
    ],
)
def test_options_from_outside_may_change_how_a_dag_renders(options, is_fixed):
    top = "import json, vendor\ndef shared():\n    return {'tags': []} | vendor.OPTIONS\n"
    top += f"def own():\n    return dict(on_failure_callback=vendor.notifier())\nDAG('b', **{options})"
    assert is_templated(in_env("Variable.get('zone')", top=top)) == is_fixed


def appended(first, last):
    return f"lines = [{first}]\nlines.append(f'echo {{ZONE}} .')\nlines += [{last}]\ntext = ' '.join(lines)"


@pytest.mark.parametrize(
    ("built", "is_fixed"),
    [
        (appended("'{% raw %}'", "'{% endraw %}'"), False),
        (appended("'{% for var in params.names %}'", "'{% endfor %}'"), False),
        (appended("'{{ macros.ds_add(ds,'", "') }}'"), False),
        (appended("open('head').read()", "'{% endfor %}'"), False),
        (appended("OPENING", "CLOSING"), False),
        ("text = open('head').read() + f'echo {ZONE} .' + '{% endraw %}'", False),
        ("text = open('head').read() + f'echo {ZONE} .'", True),
        (appended("'set -e'", "'echo {{ ds }}'"), True),
        (appended("'{{ ti.xcom_pull(' + repr(NAME) + ') }}'", "f'{{{{ params.{NAME} }}}}'"), True),
        (appended("'set -e'", "str('{{' in NAME)"), True),
    ],
)
def test_unknown_text_may_open_jinja_around_it(built, is_fixed):
    imports = "from pieces import CLOSING, OPENING\n" if "OPENING" in built else ""
    task = "BashOperator(task_id='a', bash_command=text + ' .', do_xcom_push=False)"
    pieces = {"dags/pieces.py": "OPENING, CLOSING = '{#', '#}'\n"}
    result = outcome(f"{BASH}{imports}ZONE = Variable.get('zone')\n{built}\n{task}", "pass", pieces)
    assert (is_templated(result), "inside-jinja" in causes(result)) == (is_fixed, not is_fixed)


OFF, ON = "default_args={'do_xcom_push': False}", "default_args={'do_xcom_push': True}"


@pytest.mark.parametrize(
    ("group", "arguments", "later", "is_fixed"),
    [
        ("", "", "", True),
        (ON, "do_xcom_push=False", "", True),
        (ON, "", "", False),
        ("", ON, "", False),
        ("", "do_xcom_push=False", "step.do_xcom_push = True", False),
    ],
)
def test_a_secret_gets_no_template_if_anything_may_turn_xcom_back_on(group, arguments, later, is_fixed):
    top = (
        f"{BASH}from airflow.utils.task_group import TaskGroup\nKEY = Variable.get('api_key')\n"
        f"with DAG('other', schedule=None, {OFF}), TaskGroup('g', {group}):\n"
        f"    step = BashOperator(task_id='a', bash_command='echo $K', env={{'K': KEY}}, {arguments})\n"
    )
    result = outcome(top + later, "pass")
    assert (is_templated(result), "secret-to-xcom" in causes(result)) == (is_fixed, not is_fixed)


@pytest.mark.parametrize("path", ["dags/steps.toml", "dags/steps"])
@pytest.mark.parametrize(("field", "is_fixed"), [("env", False), ("owner", True)])
def test_any_file_may_hold_a_template_that_reads_the_field(path, field, is_fixed):
    assert is_templated(in_env("Variable.get('foo')", {path: f"echo {{{{ task.{field} }}}}"})) is is_fixed


@pytest.mark.parametrize(
    ("member", "is_fixed"),
    [
        ("def __repr__(self): return f'<{self.title}>'", False),
        ("def __str__(self): return self.describe()", False),
        ("def __repr__(self): return str(vars(self))", False),
        ("def __format__(self, spec): return self.title", False),
        ("__repr__ = describe", False),
        ("@property\n    def operator_name(self): return self.title", False),
        ("def __repr__(self): return f'<{type(self).__name__} {self.task_id}>'", True),
        ("def __str__(self): return super().__repr__()", True),
        ("pass", True),
    ],
)
def test_an_operator_may_show_a_field_to_code_that_only_prints_it(member, is_fixed):
    top = f"""from airflow.models import BaseOperator
class Report(BaseOperator):
    template_fields = ("title",)
    def __init__(self, title, **options):
        super().__init__(**options)
        self.title = title
    def describe(self): return self.title
    {member}
Report(task_id="r", title=f"{{Variable.get('foo')}} sales")
"""
    assert is_templated(outcome(top, "pass")) is is_fixed
