from datetime import timedelta

DEFAULT_ARGS = {
    "owner": "roads",  # the rota is on the wiki

    "retry_delay": timedelta(minutes=5),
    "doc": """Call the depot
first.""",
}
