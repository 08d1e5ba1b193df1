"""Every rule, in the order in which the docs list them."""

from dagfix_codemods.rules import heavy_import, repeated_variable, top_level_io, top_level_variable

RULES = (
    heavy_import.RULE,
    top_level_io.RULE,
    top_level_variable.RULE,
    repeated_variable.RULE,
)
