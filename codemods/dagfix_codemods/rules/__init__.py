"""Every rule, in the order in which the docs list them."""

from dagfix_codemods.rules import (
    heavy_import,
    mutable_default_args,
    repeated_variable,
    top_level_io,
    top_level_variable,
    uncalled_dag,
)

RULES = (
    heavy_import.RULE,
    top_level_io.RULE,
    top_level_variable.RULE,
    repeated_variable.RULE,
    mutable_default_args.RULE,
    uncalled_dag.RULE,
)
