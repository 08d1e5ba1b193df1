"""Every rule, in the order in which the docs list them."""

from dagfix_codemods.rules import (
    duplicate_dag_id,
    heavy_import,
    hidden_dag_file,
    missing_doc,
    missing_tags,
    missing_timeout,
    moving_date,
    mutable_default_args,
    repeated_variable,
    skipped_join,
    top_level_io,
    top_level_variable,
    uncalled_dag,
    unregistered_dag,
)

RULES = (
    heavy_import.RULE,
    top_level_io.RULE,
    top_level_variable.RULE,
    repeated_variable.RULE,
    mutable_default_args.RULE,
    uncalled_dag.RULE,
    unregistered_dag.RULE,
    duplicate_dag_id.RULE,
    hidden_dag_file.RULE,
    moving_date.RULE,
    skipped_join.RULE,
    missing_timeout.RULE,
    missing_tags.RULE,
    missing_doc.RULE,
)
