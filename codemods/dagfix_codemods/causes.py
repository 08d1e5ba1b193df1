"""Every cause for which a fix is refused. scripts/generate_refusals.py writes docs/refusals.md from it."""

from __future__ import annotations

from enum import StrEnum


class Cause(StrEnum):
    """The cause of a refusal. Its string is what reports and the JSON output show, so it never changes."""

    meaning: str

    def __new__(cls, text: str, meaning: str) -> Cause:
        member = str.__new__(cls, text)
        member._value_, member.meaning = text, meaning
        return member

    ADDRESS_UNKNOWN = "address-unknown", "Source does not show that each item of `email` is one address."
    AMBIGUOUS_IMPORT = "ambiguous-import", "An import may mean this module or another of the same name."
    ANNOTATION_IS_READ = "annotation-is-read", "Airflow or a library reads the annotation that names it."
    ASYNC_USER = "async-user", "A coroutine needs the value, and must not block."
    CALLBACK_LIST = "callback-list", "Airflow 2 never calls a tuple of callbacks."
    CALLED_WHILE_PARSING = (
        "called-while-parsing",
        "The function is called where it should be passed to the task.",
    )
    CATCHUP = "catchup", "Catchup may be on, so the fix could start a backfill."
    CAUGHT = "caught", "The code catches an error that the file of values would not raise."
    CHANGED = "changed", "Other code changes the object."
    CLASS_DEFINITION = "class-definition", "A class body needs it, and that runs on import."
    COMMENTED_OUT = "commented-out", "The call is commented out, perhaps on purpose."
    COMPUTED = "computed", "Source does not show which date and time zone are meant."
    COMPUTED_ARGUMENT = "computed-argument", "A task's argument is computed from it while parsing."
    COMPUTED_DEFAULT = "computed-default", "A template cannot give the look-up's default."
    COMPUTED_KEY = "computed-key", "The key is computed."
    CONDITIONAL_IMPORT = "conditional-import", "The import depends on the code around it."
    DAG_ARGUMENT = "dag-argument", "The DAG itself takes it, so Airflow needs it while parsing."
    DAGFIX_BUG = "dagfix-bug", "dagfix checked its own rewrite, and dropped it."
    DECLARED = "declared", "The name is annotated, or bound more than once."
    DECORATOR = "decorator", "A decorator or signature uses it, and those run on import."
    DEFAULT_VALUE = "default-value", "It is a parameter's default, which is evaluated on import."
    DOES_MORE = "does-more", "The function does more than build a DAG."
    DONE_FOR_EFFECT = "done-for-effect", "The code may be there for what it does, not for its result."
    DYNAMIC_ACCESS = "dynamic-access", "Code can reach the name without spelling it out."
    EDITOR = "editor", "The editor cannot create a file that the fix needs."
    ERROR_IS_HANDLED = "error-is-handled", "A handler catches a failure that would now fail a task."
    EXCEPTION_DIFFERS = (
        "exception-differs",
        "The code expects an error that a task on Airflow 3 does not get.",
    )
    F_STRING = "f-string", "It stands in an f-string in a way that dagfix cannot rewrite."
    ID_TAKEN = "id-taken", "Another DAG already has the id."
    IMPORT_HAS_EFFECT = (
        "import-has-effect",
        "A file would stop importing a module that does more than define names.",
    )
    IMPORTED = "imported", "Another file imports this one, and would register the DAG too."
    IMPORTER_DOES_NOT_PARSE = "importer-does-not-parse", "A file that may use the name does not parse."
    INDENTED = "indented", "The call is inside the function's own body."
    INPUT_CHANGES = "input-changes", "What it is computed from may change before the task reads it."
    INSIDE_JINJA = "inside-jinja", "The template would land inside or against other Jinja."
    ISOLATED_TASK = "isolated-task", "A virtualenv, Docker or Kubernetes task sees no module global."
    LAMBDA = "lambda", "A lambda uses it, and cannot hold a statement."
    LEAK = "leak", "One DAG changes defaults that another uses."
    LINEAGE_LIST = "lineage-list", "With a tuple of inlets or outlets, Airflow 2 loses the dependency."
    MAIN_ONLY = "main-only", "It runs only under `__main__`."
    MASKS_SECRET = "masks-secret", "Fetching the secret makes every task mask it."
    MEASURED_SLOWER = "measured-slower", "`--verify` found that the fix slows a sweep or a task's start."
    MISSING_KEY = "missing-key", "The export of Variables lacks the key."
    NAME_TAKEN = "name-taken", "There is no free name for the code to add."
    NAMES_A_FILE = "names-a-file", "Airflow would take the docstring for a file's name."
    NATIVE_RENDERING = "native-rendering", "Native rendering would convert the template's text."
    NEEDS_A_GLOBAL = "needs-a-global", "The DAG must also end up in a global."
    NESTED = "nested", "The place for the call is not plain."
    NESTED_DICT = "nested-dict", "Airflow does not render a read-only mapping."
    NO_DOCSTRING = "no-docstring", "There is no docstring to use."
    NO_FIX = "no-fix", "The choice is the author's."
    NO_PLACE = "no-place", "There is no clear place for a new module."
    NOT_A_START_DATE = "not-a-start-date", "A fixed date would not do the same job."
    NOT_CONFIGURED = "not-configured", "The configuration gives no value to write."
    NOT_JSON = "not-json", "The code decodes JSON, and the exported value is not JSON."
    NOT_RENDERED = "not-rendered", "The value ends in a field that Airflow does not render."
    NOT_VERIFIED = "not-verified", "`--verify` could not load the changed code."
    OLD_AIRFLOW = "old-airflow", "The rewrite needs a newer Airflow."
    ONE_LINE = "one-line", "The `def`, its docstring and its code share a line."
    OPERATOR_ARGUMENT = "operator-argument", "An operator may need the value's own type."
    OTHER_JINJA = "other-jinja", "The project changes how templates render."
    OTHER_PROCESS = "other-process", "The function may be sent to a process that cannot fetch the value."
    OUTSIDE_DAG_FOLDER = "outside-dag-folder", "Airflow does not load the file, which may be an example."
    OUTSIDE_PATHS = "outside-paths", "The fix needs a file that dagfix was not given."
    PATCHED = "patched", "A test or other code replaces or supplies it."
    PLUGIN = "plugin", "A plugin cannot count on importing from the DAG folder."
    PUBLIC_MODULE = "public-module", "The module is listed in `public-modules`."
    RE_EXPORTED = "re-exported", "Other code takes the name from this module."
    READ_ELSEWHERE = "read-elsewhere", "Other code reads the value, and may need its type."
    READ_UNRENDERED = "read-unrendered", "Something reads the field before Airflow renders it."
    REBOUND = "rebound", "The name is bound more than once."
    REFERENCED = "referenced", "Code names the function without calling it."
    REQUIRED_PARAMETERS = "required-parameters", "The function has parameters with no default."
    RUN_TIME = "run-time", "The look-up is made in a task, so it keeps asking Airflow."
    RUNS_IN_SERVICE = "runs-in-service", "The code runs in the scheduler, triggerer or web server."
    SCRIPT_FILE = "script-file", "Airflow would take the text for a script's file name."
    SECRET_TO_XCOM = "secret-to-xcom", "A secret could reach a task that does not mask it."
    SENSOR = "sensor", "Only the author knows how long a sensor should wait."
    SEVERAL_NAMES = "several-names", "One statement sets several names that helpers share."
    SHAPES_GRAPH = "shapes-graph", "The value decides which tasks exist."
    SHARED_FILE = "shared-file", "Other files load this one, so its docstring may not be about the DAG."
    SHARED_FUNCTION = "shared-function", "Another task made from the function has its own timeout."
    SHORT_TIMEOUT = "short-timeout", "The time of its I/O would count against a short timeout of a task."
    SIDE_EFFECT = "side-effect", "The import is made for what it does."
    SILENCED = "silenced", "The fix would move a line for which the rule is off."
    STAR_IMPORT = "star-import", "A function cannot hold `import *`."
    STARTS_UNPAUSED = "starts-unpaused", "The DAG could run as soon as it appears."
    STORED_IN_OBJECT = "stored-in-object", "Parse-time code stores the value in an object."
    TEXT_LOST = "text-lost", "The value is read as text, which an export does not keep exactly."
    THREADS_OR_SESSION = (
        "threads-or-session",
        "It could first be needed in a thread or an open database session.",
    )
    TYPE_WOULD_CHANGE = "type-would-change", "The code needs the value's own type, and a template gives text."
    UNCLEAR = "unclear", "The DAG may have been put out of use on purpose."
    UNCOMMITTED = "uncommitted", "A file with uncommitted changes depends on the code as it is."
    UNKNOWN_CALL = "unknown-call", "dagfix does not know that the call changes nothing outside."
    UNKNOWN_OPERATOR = "unknown-operator", "dagfix does not know how the operator renders the field."
    UNKNOWN_TIMING = "unknown-timing", "The function may run both while parsing and later."
    USED_ELSEWHERE = "used-elsewhere", "Other code uses the date too."
    USED_IN_PYTHON = "used-in-python", "A task uses the value in Python, where a template would stay text."
    UNREAD_FILE = "unread-file", "A file or folder that may use the name cannot be read."
    USED_WHILE_PARSING = "used-while-parsing", "Parse-time code needs the value."
    VALUE_HAS_NEWLINES = "value-has-newlines", "The Variable's value has line endings that rendering changes."
    VALUE_IS_TEMPLATE = "value-is-template", "The Variable's value holds Jinja."
    VALUE_UNKNOWN = "value-unknown", "Nothing shows that the Variable's value is plain text."
    VARIABLE_IS_SET = "variable-is-set", "The project sets the Variable."
    VERIFY_FAILED = "verify-failed", "`--verify` found a difference in real Airflow."
    WOULD_FAIL = "would-fail", "The added call would raise."
    WRAPPER = "wrapper", "The look-up goes through a function that does more than pass it on."
    WRAPPER_DOES_MORE = (
        "wrapper-does-more",
        "The function around the look-up does something that a template would not.",
    )
    WRAPPER_REPEATS = (
        "wrapper-repeats",
        "A wrapper for the task's callable would repeat its defaults, or many others.",
    )
